package kinds

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"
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

const poolCount, budgets, limitPrefix = "spec.replicas", "budgets", "limits."

const (
	expireAfter = "expireAfter"
	// autoMode is the group of EKS Auto Mode's NodeClasses.
	autoMode = "eks.amazonaws.com"
	// staticLimit is the one limit that a static pool takes.
	staticLimit corev1.ResourceName = "nodes"
)

var budgetsPath, limitsPath = object.PathOf("spec", "disruption", budgets), object.PathOf("spec", "limits")

// nodePool has its limits set at each edge, and its disruption budgets written ahead of time. A static one has a count too.
var nodePool = addition{
	kind: schema.GroupKind{Group: "karpenter.sh", Kind: "NodePool"}, fixed: true,
	complete: func(kind *object.Kind) {
		count := *kind
		kind.Shape, kind.Writes = kind.Shape|plan.Pool, append(kind.Writes, budgetsPath, limitsPath)
		kind.Ahead, kind.Advise, kind.Obstacles, kind.Constrain = budgetWriter, advisePool, poolObstacles, constrainPool
		kind.Path = func(name string) object.Path { return lo.Ternary(name == poolCount, count.Path(name), poolPath(name)) }
		kind.Accepts = func(f object.Field) bool { return count.Accepts(f) || poolAccepts(f) }
		alsoRead(kind, readPool)
		kind.Values = func(f object.Fields) plan.Values {
			v := count.Values(f)
			v.Disruption, v.Limits = budget.Parse(f.Get(budgets).Value).Unscheduled(), limitsOf(f)
			return v
		}
		kind.Fields = func(v plan.Values, original object.Fields) object.Fields {
			if original.Get(poolCount).Value == "" {
				return limitFields(v.Limits, original)
			}
			return append(limitFields(v.Limits, original), count.Fields(v, original)...)
		}
	},
}

func poolPath(name string) object.Path {
	if resourceName, ok := strings.CutPrefix(name, limitPrefix); ok {
		return object.PathOf("spec", "limits", resourceName)
	}
	return lo.Ternary(name == budgets, budgetsPath, nil)
}

func poolAccepts(f object.Field) bool {
	if f.Name == budgets {
		return f.Value == "" || f.Value[0] == '['
	}
	return strings.HasPrefix(f.Name, limitPrefix) && (f.Value == "" || limitsOf(object.Fields{f}) != nil)
}

func readPool(o *object.Object, raw object.Raw) {
	if o.Fields.Get(poolCount).Value == "" { // Karpenter lets nobody add a count to a pool
		o.Shape, o.Fields = plan.Pool, nil
	}
	content, fields := object.Content(raw), raw.(*unstructured.Unstructured).Object
	o.Fields = append(o.Fields, o.ReadField(budgets, content))
	limits, _, _ := unstructured.NestedMap(fields, "spec", "limits")
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		o.Fields = append(o.Fields, o.ReadField(limitPrefix+name, content))
	}
	if expiry, _, _ := unstructured.NestedString(fields, "spec", "template", "spec", "expireAfter"); expiry != "Never" {
		o.Details = append(o.Details, object.Field{Name: expireAfter, Value: cmp.Or(expiry, "720h")})
	}
	if group, _, _ := unstructured.NestedString(fields, "spec", "template", "spec", "nodeClassRef", "group"); group == autoMode {
		o.Details = append(o.Details, object.Field{Name: autoMode})
	}
}

// constrainPool drops the limits that a static pool refuses, since its budgets and its count would fail with them.
func constrainPool(o *object.Object, original object.Fields, v plan.Values) plan.Values {
	if o.Shape.Has(plan.Count) {
		v.Limits = lo.PickByKeys(v.Limits, append(lo.Keys(limitsOf(original)), staticLimit))
	}
	return v
}

func limitFields(limits corev1.ResourceList, original object.Fields) object.Fields {
	var fields object.Fields
	own := limitsOf(original)
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		field, limit := original.Get(limitPrefix+string(name)), limits[name]
		if was, ok := own[name]; !ok || !was.Equal(limit) {
			field.Value = strconv.Quote(limit.String())
		}
		fields = append(fields, field)
	}
	return fields
}

func advisePool(o *object.Object, original object.Fields, rules []*plan.Rule, problems *problem.List) {
	for _, b := range budget.Parse(original.Get(budgets).Value) {
		if err := b.Check(); err != nil {
			problems.Warn(field.NewPath("spec", "target"), "%s: %v", o.Ref(), err)
		}
	}
	for _, rule := range rules {
		for _, name := range slices.Sorted(maps.Keys(rule.Set.Limits)) {
			if o.Shape.Has(plan.Count) && name != staticLimit {
				problems.Warn(rule.SetPath().Child("limits", string(name)), "%s is static and takes no such limit, so it is skipped; set replicas, or limits.nodes", o.Ref())
			}
		}
	}
	switch i := slices.IndexFunc(rules, (*plan.Rule).Freezes); {
	case i < 0:
	case o.Details.Has(autoMode):
		problems.Warn(rules[i].SetPath().Child("disruption"),
			"EKS Auto Mode replaces the nodes of %s within 21 days, whatever expireAfter says, and expiry ignores budgets", o.Ref())
	case o.Details.Has(expireAfter):
		problems.Warn(rules[i].SetPath().Child("disruption"), "nodes of %s expire after %s, and expiry ignores budgets; "+
			"expireAfter: Never spares only new nodes, so set it early enough for the present ones to be replaced", o.Ref(), o.Details.Get(expireAfter).Value)
	}
}

func poolObstacles(o *object.Object, _ object.Fields) object.Obstacles {
	if o.Shape.Has(plan.Count) {
		return object.Obstacles{}
	}
	return object.Obstacles{Count: "only a static pool has replicas, and Karpenter lets nobody add them; set limits, or use a CapacityBuffer"}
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
	Strictest: func(f object.Fields) plan.Disruption { return budget.Parse(f.Get(budgets).Value).Strictest() },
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
