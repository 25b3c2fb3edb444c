package controller

import (
	"cmp"
	"slices"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/target"
)

// advisedTargets bounds the work, and the warnings, for a wide selector.
const advisedTargets = 20

// advise returns the warnings that depend on a claim's targets.
func (c *Controller) advise(claim *target.Claim, keys []target.Ref) problem.List {
	slices.SortFunc(keys, func(a, b target.Ref) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	var problems problem.List
	advised := map[string]int{}
	for _, key := range keys {
		if advised[key.Kind]++; advised[key.Kind] > advisedTargets {
			continue
		}
		var record *v1alpha1.ScheduledTarget
		c.mu.RLock()
		if t := c.targets[key]; t != nil {
			record = t.record
		}
		p := ledger.Foresee(c.inventory, key, record, c.clock.Now())
		c.mu.RUnlock()
		if p.Plan != nil {
			problems = append(problems, p.Advise(claim, p.Accounts)...)
		}
	}
	return problems
}
