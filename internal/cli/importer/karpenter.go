package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/budget"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
)

var nodePoolKind = kinds.Builtin.Named("NodePool").GroupVersionKind

type nodePoolSpec struct {
	Disruption struct {
		Budgets budget.List `json:"budgets"`
	} `json:"disruption"`
}

func scheduled(b budget.Budget) bool { return b.Schedule != "" }

func fromKarpenter(in *input) []*conversion {
	return convertEach(in, in.pending(nodePoolKind, `"schedule"`), (*conversion).karpenter)
}

func (c *conversion) karpenter(doc *manifest.Document) {
	var pool kubeObject[nodePoolSpec]
	problems := doc.Decode(&pool)
	budgets := pool.Spec.Disruption.Budgets
	if !slices.ContainsFunc(budgets, scheduled) || c.alreadySelected(doc, pool.Metadata.Labels) || writtenByTidetable(&pool.Metadata) {
		return
	}
	if c.findings = doc.Findings(problems); c.refused() {
		return
	}
	at := specOf(doc).child("disruption", "budgets")
	// The rest of the pool is printed as it is, so only a budget can lose a key.
	c.reportDecoding(doc, slices.DeleteFunc(doc.DecodeLenient(&pool), func(p problem.Problem) bool { return !strings.HasPrefix(p.Field, at.path.String()) }))
	allowances, base := make([]plan.Allowance, len(budgets)), plan.NoBudget
	for i, b := range budgets {
		var err error
		if allowances[i], err = plan.ParseAllowance(cmp.Or(b.Nodes, &karpenterDefaultNodes).String()); err != nil {
			c.refuse(at.index(i).child("nodes"), "%v", err)
		}
		for j, reason := range b.Reasons {
			if err := oneOf(reason, plan.DisruptionReasons[:]); err != nil {
				c.refuse(at.index(i).child("reasons").index(j), "%v", err)
			}
		}
		if scheduled(b) != (b.Duration != "") {
			c.refuse(at.index(i), `schedule and duration go together, as in {nodes: "0", schedule: "0 9 * * 1-5", duration: 8h}`)
		} else if !scheduled(b) {
			base = base.Restrict(allowances[i], b.Reasons)
		}
	}

	sb := newSchedule(doc, v1alpha1.Target{Kind: nodePoolKind.Kind, Name: doc.Name})
	for i, b := range budgets {
		if scheduled(b) {
			c.scheduledBudget(sb, at.index(i), b, allowances[i], base)
		}
	}
	unlimited := lo.Filter(plan.DisruptionReasons[:], func(_ string, i int) bool { return base[i] == plan.Unlimited })
	if len(unlimited) > 0 {
		c.warn(at, "outside its scheduled budgets Karpenter puts no limit on %s, and neither does the import; a scheduled budget only ever restricts. "+
			"To allow disruption only within the windows, add default: {disruption: [{nodes: 0}]}", strings.Join(unlimited, ", "))
	}
	if len(sb.Rules) > 0 {
		c.addSchedule(sb)
		c.edit(doc, keepUnscheduled)
	}
}

var karpenterDefaultNodes = intstr.FromString("10%")

// writtenByTidetable reports whether a pool's budgets may be Tidetable's. It owns the field only where it may not annotate.
func writtenByTidetable(pool *metav1.ObjectMeta) bool {
	return metav1.HasAnnotation(*pool, v1alpha1.OriginalsAnnotation) || slices.ContainsFunc(pool.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == v1alpha1.FieldManager && entry.FieldsV1 != nil && strings.Contains(string(mustJSON(entry.FieldsV1)), `"f:budgets"`)
	})
}

func (c *conversion) scheduledBudget(sb *scheduleBuilder, at fieldRef, b budget.Budget, allowance plan.Allowance, base plan.Disruption) {
	if b.Reasons != nil && len(b.Reasons) == 0 {
		c.warn(at.child("reasons"), "the budget is not imported: an empty list matches no reason; leave reasons out to mean all")
		return
	}
	if _, err := parseRobfigCron(b.Schedule); err != nil {
		c.checkCron(at.child("schedule"), b.Schedule)
		c.warn(at.child("schedule"), "Karpenter cannot parse %q, so today it blocks all disruption of this pool at all times; "+
			"the import does what was written, so disruption will resume", b.Schedule)
	}
	// A rule replaces the unscheduled budgets for its reasons, where Karpenter takes the smaller. So it repeats them.
	limited := base.Restrict(allowance, b.Reasons)
	if limited == base {
		c.warn(at.child("nodes"), "the budget changes nothing, since the smallest active one wins and an unscheduled one is no larger; "+
			"it is imported so. To allow more during its window, raise nodes in its rule")
	}
	covered := lo.Filter(plan.DisruptionReasons[:], func(reason string, _ int) bool { return b.Reasons == nil || slices.Contains(b.Reasons, reason) })
	allowanceOf := func(reason string) plan.Allowance { return limited[slices.Index(plan.DisruptionReasons[:], reason)] }
	var set v1alpha1.Settings
	for _, reasons := range lo.PartitionBy(covered, allowanceOf) {
		allowed := allowanceOf(reasons[0])
		if len(reasons) == len(plan.DisruptionReasons) {
			reasons = nil
		}
		for nodes := range strings.SplitSeq(allowed.String(), ",") {
			set.Disruption = append(set.Disruption, v1alpha1.Budget{Nodes: new(intstr.Parse(nodes)), Reasons: reasons})
		}
	}
	name := "budget"
	if allowance == (plan.Allowance{}) {
		name = "freeze"
	}
	span := c.simplify(v1alpha1.Span{Cron: b.Schedule, Duration: shortDuration(b.Duration), TimeZone: utc})
	sb.addRule(at, v1alpha1.Rule{Name: name, When: when(span), Set: set})
}

// shortDuration turns the "8h0m0s" that the API server returns into "8h".
func shortDuration(text string) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(text)
}

func keepUnscheduled(spec map[string]any) {
	written, _, _ := unstructured.NestedSlice(spec, "disruption", "budgets")
	kept := slices.DeleteFunc(written, func(entry any) bool { return textAt(entry, "schedule") != "" })
	if len(kept) == 0 { // no list would mean Karpenter's default of 10%
		kept = []any{map[string]any{"nodes": "100%"}}
	}
	_ = unstructured.SetNestedSlice(spec, kept, "disruption", "budgets")
}
