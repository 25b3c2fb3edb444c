package render

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/timeline"
)

// JSON writes each target's changes of values, one on a line.
func (p Plan) JSON(w io.Writer) error {
	if _, err := io.WriteString(w, `{"targets": [`); err != nil {
		return err
	}
	err := p.stream(w, func(b []byte, i int) []byte {
		t := p.Targets[i]
		if i > 0 {
			b = append(b, ',')
		}
		b = fmt.Appendf(b, "\n  {\"kind\": %s, \"namespace\": %s, \"name\": %s, \"steps\": [", marshal(t.Kind), marshal(t.Namespace), marshal(t.Name))
		line := t.Timeline(p.From, p.Until)
		values := collect(line.States, func(s timeline.State) string { return valuesJSON(t.Plan.Shape, s) })
		because := collect(line.States, func(s timeline.State) string { return marshal(s.Reasons()) })
		for step := range line.Changes(values) {
			b = step.At.AppendFormat(append(b, "\n    {\"at\": \""...), time.RFC3339Nano)
			b = append(append(b, `", "values": `...), values[step.State]...)
			b = append(append(b, `, "because": `...), because[step.State]...)
			b = append(b, "},"...)
		}
		return append(b[:len(b)-1], "]}"...)
	})
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, "\n]}\n")
	return err
}

func valuesJSON(shape plan.Shape, s timeline.State) string {
	switch shape {
	case plan.Count:
		return fmt.Sprintf(`{"replicas": %s}`, marshal(certain(s.Least.Min, s.Most.Min)))
	case plan.Bounds:
		return fmt.Sprintf(`{"min": %s, "max": %s}`, marshal(certain(s.Least.Min, s.Most.Min)), marshal(certain(s.Least.Max, s.Most.Max)))
	case plan.Jobs:
		return fmt.Sprintf(`{"suspendJobs": %s}`, marshal(certain(s.Least.Suspended, s.Most.Suspended)))
	}
	disruption := map[string]*string{}
	for i, reason := range plan.DisruptionReasons {
		disruption[reason] = certain(s.Least.Disruption[i].String(), s.Most.Disruption[i].String())
	}
	if len(s.Least.Limits) == 0 {
		return fmt.Sprintf(`{"disruption": %s}`, marshal(disruption))
	}
	limits := map[corev1.ResourceName]*resource.Quantity{}
	for name := range s.Least.Limits {
		limits[name] = certainLimit(s, name)
	}
	return fmt.Sprintf(`{"disruption": %s, "limits": %s}`, marshal(disruption), marshal(limits))
}

// certain returns the value that every original gives, or nil.
func certain[T comparable](least, most T) *T {
	if least != most {
		return nil
	}
	return &least
}

func certainLimit(s timeline.State, name corev1.ResourceName) *resource.Quantity {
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
