package kinds

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/budget"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
)

const budgets, limitPrefix = "budgets", "limits."

// nodePool has its limits set at each edge, and its disruption budgets written ahead of time.
var nodePool = &object.Kind{
	GroupVersionKind: schema.GroupVersionKind{Group: "karpenter.sh", Version: "v1", Kind: "NodePool"},
	Resource:         "nodepools", ClusterScoped: true, Shape: plan.Pool,
	Path: func(field string) []string {
		if name, ok := strings.CutPrefix(field, limitPrefix); ok {
			return []string{"spec", "limits", name}
		}
		return []string{"spec", "disruption", field}
	},
	Accepts: func(f object.Field) bool {
		if f.Name == budgets {
			return f.Value == "" || f.Value[0] == '['
		}
		return strings.HasPrefix(f.Name, limitPrefix) && (f.Value == "" || limitsOf(object.Fields{f}) != nil)
	},
	ReadFields: func(o *object.Object, raw object.Raw) {
		readFields(o, raw, budgets)
		limits, _, _ := unstructured.NestedMap(content(raw), "spec", "limits")
		for _, name := range slices.Sorted(maps.Keys(limits)) {
			readFields(o, raw, limitPrefix+name)
		}
		expiry, _, _ := unstructured.NestedString(content(raw), "spec", "template", "spec", "expireAfter")
		if expiry != "Never" {
			o.Detail = cmp.Or(expiry, "720h")
		}
	},
	Values: func(f object.Fields) plan.Values {
		return plan.Values{Disruption: budget.Parse(f.Get(budgets).Value).Unscheduled(), Limits: limitsOf(f)}
	},
	Fields: func(v plan.Values, original object.Fields) object.Fields {
		var fields object.Fields
		own := limitsOf(original)
		for _, name := range slices.Sorted(maps.Keys(v.Limits)) {
			field, limit := original.Get(limitPrefix+string(name)), v.Limits[name]
			if was, ok := own[name]; !ok || !was.Equal(limit) {
				field.Value = strconv.Quote(limit.String())
			}
			fields = append(fields, field)
		}
		return fields
	},
	Ahead: budgetWriter,
	Advise: func(o *object.Object, original object.Fields, rules []*plan.Rule, problems *problem.List) {
		for _, b := range budget.Parse(original.Get(budgets).Value) {
			if err := b.Check(); err != nil {
				problems.Warn(field.NewPath("spec", "target"), "%s: %v", o.Ref(), err)
			}
		}
		if i := slices.IndexFunc(rules, (*plan.Rule).Freezes); i >= 0 && o.Detail != "" {
			problems.Warn(rules[i].SetPath().Child("disruption"),
				"nodes of %s expire after %s, and expiry ignores budgets; for a full freeze the pool needs expireAfter: Never", o.Ref(), o.Detail)
		}
	},
}

var budgetWriter = &object.AheadWriter{
	Write: func(p *plan.Plan, original object.Fields, from time.Time) object.Ahead {
		field := object.Field{Name: budgets, Value: original.Get(budgets).Value}
		written := budget.Write(p, budget.Parse(field.Value), from)
		if written.List != nil {
			field.Value = written.List.String()
		}
		return object.Ahead{Field: field, From: from, Horizon: written.Horizon, Refresh: written.Refresh, Dated: written.Dated}
	},
	Ceilings: func(name string, original object.Fields) []*plan.Rule {
		return budget.Parse(original.Get(budgets).Value).Ceilings("NodePool/" + name)
	},
	Strictest: func(f object.Fields) plan.Values {
		return plan.Values{Disruption: budget.Parse(f.Get(budgets).Value).Strictest(), Limits: limitsOf(f)}
	},
	Strip: func(live string, record *v1alpha1.FieldRecord) string {
		if record.Name != budgets {
			return live
		}
		var written []budget.List // after a crash, any of these may be the one that was edited
		if record.Held {
			written = append(written, budget.Parse(record.Applied))
		}
		for _, announced := range record.Announced {
			written = append(written, budget.Parse(announced.Value))
		}
		if own, edited := budget.Parse(live).OwnAfterEdit(written, budget.Parse(record.Original)); edited {
			return own.String()
		}
		return live
	},
}

func limitsOf(fields object.Fields) corev1.ResourceList {
	var limits corev1.ResourceList
	for _, field := range fields {
		var limit resource.Quantity
		if name, ok := strings.CutPrefix(field.Name, limitPrefix); ok && json.Unmarshal([]byte(field.Value), &limit) == nil {
			if limits == nil {
				limits = corev1.ResourceList{}
			}
			limits[corev1.ResourceName(name)] = limit
		}
	}
	return limits
}
