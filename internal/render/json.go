package render

import (
	"bufio"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/timeline"
)

// JSON writes each target's changes of values, one on a line, and the savings.
func (p Plan) JSON(w *bufio.Writer) error {
	fmt.Fprint(w, `{"targets": [`)
	usages := make([]usage, len(p.Targets))
	p.stream(w, func(b []byte, i int) []byte {
		t := p.Targets[i]
		if i > 0 {
			b = append(b, ',')
		}
		b = fmt.Appendf(b, "\n  {\"kind\": %s, \"namespace\": %s, \"name\": %s, \"steps\": [", marshal(t.Kind), marshal(t.Namespace), marshal(t.Name))
		line := t.Timeline(p.From, p.Until)
		values := mapSlice(line.States, func(s timeline.State) string { return valuesJSON(t.Plan.Shape, s) })
		because := mapSlice(line.States, func(s timeline.State) string { return marshal(s.Reasons()) })
		for step := range line.Changes(values) {
			b = step.At.AppendFormat(append(b, "\n    {\"at\": \""...), time.RFC3339Nano)
			b = append(append(b, `", "values": `...), values[step.State]...)
			b = append(append(b, `, "because": `...), because[step.State]...)
			b = append(b, "},"...)
		}
		usages[i].saved = t.Savings(line)
		return fmt.Appendf(b[:len(b)-1], "],\n    \"savings\": %s}", marshal(usages[i].savingsJSON(p.Prices)))
	})
	fmt.Fprintf(w, "\n], \"savings\": %s}\n", marshal(totalUsage(usages).savingsJSON(p.Prices)))
	return w.Flush()
}

func valuesJSON(shape plan.Shape, s timeline.State) string {
	var fields []string
	add := func(name, value string) { fields = append(fields, `"`+name+`": `+value) }
	switch {
	case shape.Has(plan.Count):
		add("replicas", marshal(ifKnown(s.Least.Min, s.Most.Min)))
	case shape.Has(plan.Bounds):
		add("min", marshal(ifKnown(s.Least.Min, s.Most.Min)))
		add("max", marshal(ifKnown(s.Least.Max, s.Most.Max)))
	case shape.Has(plan.Sleep):
		add("asleep", marshal(ifKnown(s.Least.Max == 0, s.Most.Max == 0)))
	}
	if shape.Has(plan.Jobs) {
		add("suspendJobs", marshal(ifKnown(s.Least.Suspended, s.Most.Suspended)))
	}
	if shape.Has(plan.Pool) {
		disruption := map[string]*string{}
		for i, reason := range plan.DisruptionReasons {
			disruption[reason] = ifKnown(s.Least.Disruption[i].String(), s.Most.Disruption[i].String())
		}
		add("disruption", marshal(disruption))
	}
	if len(s.Least.Limits) > 0 {
		add("limits", marshal(lo.MapValues(s.Least.Limits, func(_ resource.Quantity, name corev1.ResourceName) *resource.Quantity { return limitIfKnown(s, name) })))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// ifKnown returns the value that every original gives, or nil.
func ifKnown[T comparable](least, most T) *T {
	if least != most {
		return nil
	}
	return &least
}

func limitIfKnown(s timeline.State, name corev1.ResourceName) *resource.Quantity {
	if most, limited := s.Most.Limits[name]; limited && most.Equal(s.Least.Limits[name]) {
		return &most
	}
	return nil
}

// marshal encodes plain data, which cannot fail. The result is safe inside a <script>.
func marshal[T any](value T) string {
	text, _ := json.Marshal(value)
	return string(text)
}
