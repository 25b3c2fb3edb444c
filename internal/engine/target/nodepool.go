package target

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
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
)

const budgets, limitPrefix = "budgets", "limits."

// NodePool has its limits set at each edge, and its disruption budgets written ahead of time.
var NodePool = &Kind{
	GroupVersionKind: schema.GroupVersionKind{Group: "karpenter.sh", Version: "v1", Kind: "NodePool"},
	Resource:         "nodepools", ClusterScoped: true, Shape: plan.Pool,
	paths: func(field string) []string {
		if name, ok := strings.CutPrefix(field, limitPrefix); ok {
			return []string{"spec", "limits", name}
		}
		return []string{"spec", "disruption", field}
	},
	accepts: func(f Field) bool {
		if f.Name == budgets {
			return f.Value == "" || f.Value[0] == '['
		}
		return strings.HasPrefix(f.Name, limitPrefix) && (f.Value == "" || limitsOf(Fields{f}) != nil)
	},
	read: func(o *Object, raw Raw) {
		o.readFields(raw, budgets)
		limits, _, _ := unstructured.NestedMap(content(raw), "spec", "limits")
		for _, name := range slices.Sorted(maps.Keys(limits)) {
			o.readFields(raw, limitPrefix+name)
		}
		expiry, _, _ := unstructured.NestedString(content(raw), "spec", "template", "spec", "expireAfter")
		if expiry != "Never" {
			o.Caveat = cmp.Or(expiry, "720h")
		}
	},
	values: func(f Fields) plan.Values {
		return plan.Values{Disruption: budget.Parse(f.Get(budgets).Value).Unscheduled(), Limits: limitsOf(f)}
	},
	fields: func(v plan.Values, original Fields) Fields {
		var fields Fields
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
	ceilings: func(name string, original Fields) []*plan.Rule {
		return budget.Parse(original.Get(budgets).Value).Ceilings("NodePool/" + name)
	},
	ahead: func(p *plan.Plan, original Fields, from time.Time) Ahead {
		own := original.Get(budgets).Value
		written := budget.Write(p, budget.Parse(own), from)
		ahead := Ahead{Field: Field{Name: budgets, Value: own}, From: from, Horizon: written.Horizon, Refresh: written.Refresh, Dated: written.Dated}
		if written.List != nil {
			ahead.Value = written.List.String()
		}
		return ahead
	},
	standing: func(f Fields) plan.Values {
		return plan.Values{Disruption: budget.Parse(f.Get(budgets).Value).Strictest(), Limits: limitsOf(f)}
	},
	own: func(live string, account *v1alpha1.FieldRecord) string {
		if account.Name != budgets {
			return live
		}
		var written []budget.List // after a crash, any of these may be the one that was edited
		if account.Held {
			written = append(written, budget.Parse(account.Applied))
		}
		for _, announced := range account.Announced {
			written = append(written, budget.Parse(announced.Value))
		}
		if own, edited := budget.Parse(live).Without(written, budget.Parse(account.Original)); edited {
			return own.String()
		}
		return live
	},
	advise: func(o *Object, original Fields, source *plan.Source, problems *problem.List) {
		for _, b := range budget.Parse(original.Get(budgets).Value) {
			if err := b.Check(); err != nil {
				problems.Warn(field.NewPath("spec", "target"), "%s: %v", o.Ref(), err)
			}
		}
		if i := slices.IndexFunc(source.Rules, (*plan.Rule).Freezes); i >= 0 && o.Caveat != "" {
			problems.Warn(source.Rules[i].SetPath().Child("disruption"),
				"nodes of %s expire after %s, and expiry ignores budgets; for a full freeze the pool needs expireAfter: Never", o.Ref(), o.Caveat)
		}
	},
}

func limitsOf(fields Fields) corev1.ResourceList {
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
