package plan

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// DisruptionReasons are why Karpenter disrupts a node, in the order of a Disruption's entries.
var DisruptionReasons = [...]string{"Drifted", "Empty", "Underutilized"}

// Disruption is the allowance for each of the DisruptionReasons.
type Disruption [len(DisruptionReasons)]Allowance

// Allowance is how many nodes may be disrupted at once. A count and a percentage cannot be compared without
// knowing the pool's size, so both are kept and both apply.
type Allowance struct{ Count, Percent int32 }

// Unlimited is the allowance where no budget applies. The zero Allowance is a freeze.
var Unlimited = Allowance{Count: math.MaxInt32, Percent: 100}

// NoBudget is a Disruption that limits nothing.
var NoBudget = Disruption{Unlimited, Unlimited, Unlimited}

// ParseAllowance reads "5" or "10%".
func ParseAllowance(nodes string) (Allowance, error) {
	digits, percent := strings.CutSuffix(strings.TrimSpace(nodes), "%")
	n, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 31)
	switch {
	case err != nil || percent && n > 100:
		return Allowance{}, fmt.Errorf(`%q is neither a number of nodes nor a percentage up to 100; write 0, 5 or "10%%"`, nodes)
	case n == 0:
		return Allowance{}, nil
	case percent:
		return Allowance{Unlimited.Count, int32(n)}, nil
	}
	return Allowance{int32(n), Unlimited.Percent}, nil
}

// Stricter is both allowances at once.
func (a Allowance) Stricter(b Allowance) Allowance {
	return Allowance{min(a.Count, b.Count), min(a.Percent, b.Percent)}
}

// Looser is the least allowance that permits whatever either does.
func (a Allowance) Looser(b Allowance) Allowance {
	return Allowance{max(a.Count, b.Count), max(a.Percent, b.Percent)}
}

func (a Allowance) String() string {
	switch {
	case a == Allowance{}:
		return "0"
	case a.Count == Unlimited.Count:
		return fmt.Sprintf("%d%%", a.Percent)
	case a.Percent == Unlimited.Percent:
		return strconv.Itoa(int(a.Count))
	}
	return fmt.Sprintf("%d,%d%%", a.Count, a.Percent)
}

// Restrict adds one budget. No reasons means all.
func (d Disruption) Restrict(allowance Allowance, reasons []string) Disruption {
	for i, reason := range DisruptionReasons {
		if reasons == nil || slices.Contains(reasons, reason) {
			d[i] = d[i].Stricter(allowance)
		}
	}
	return d
}

// Stricter is both at once.
func (d Disruption) Stricter(o Disruption) Disruption {
	for i := range d {
		d[i] = d[i].Stricter(o[i])
	}
	return d
}

func (d Disruption) String() string {
	if d[0] == d[1] && d[1] == d[2] {
		return "disruption=" + d[0].String()
	}
	parts := make([]string, len(d))
	for i, allowance := range d {
		parts[i] = DisruptionReasons[i] + "=" + allowance.String()
	}
	return strings.Join(parts, " ")
}
