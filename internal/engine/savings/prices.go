package savings

import (
	"fmt"
	"strconv"
	"strings"
)

// Prices are those of a core-hour, a GiB-hour and a GPU-hour. They are the value of a flag.
type Prices Resources

// DefaultPrices are OpenCost's, in US dollars.
var DefaultPrices = Prices{CPU: 0.031611, Memory: 0.004237, GPU: 0.95}

// PricesUsage describes the flag.
const PricesUsage = "The price of a core-hour, a GiB-hour and a GPU-hour; the defaults are OpenCost's, in US dollars"

// Of returns the cost of some hours of each resource.
func (p Prices) Of(hours Resources) float64 {
	return p.CPU*hours.CPU + p.Memory*hours.Memory + p.GPU*hours.GPU
}

func (p *Prices) String() string {
	return fmt.Sprintf("cpu=%g,memory=%g,gpu=%g", p.CPU, p.Memory, p.GPU)
}

// Type names the flag's value.
func (*Prices) Type() string { return "prices" }

// Set changes the prices that are named.
func (p *Prices) Set(text string) error {
	const example, highest = "write for example cpu=0.03,memory=0.004,gpu=0.95", 1e12
	next := *p
	prices := map[string]*float64{"cpu": &next.CPU, "memory": &next.Memory, "gpu": &next.GPU}
	for pair := range strings.SplitSeq(text, ",") {
		name, number, _ := strings.Cut(pair, "=")
		price := prices[strings.ToLower(strings.TrimSpace(name))]
		if price == nil {
			return fmt.Errorf("%q is none of cpu, memory and gpu; %s", name, example)
		}
		n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if inRange := n >= 0 && n <= highest; err != nil || !inRange {
			return fmt.Errorf("%q is no price; %s", number, example)
		}
		*price = n
	}
	*p = next
	return nil
}
