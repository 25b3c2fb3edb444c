//go:build unix

package chaos

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
)

// converge holds the users back until each target has passed a check. The operator is not restarted, which would hide a stuck one.
func (r *run) converge(check func(*target) error) {
	r.users.Lock()
	defer r.users.Unlock()
	r.awaitTargets(check)
}

func (r *run) awaitTargets(check func(*target) error) {
	ctx, cancel := context.WithTimeout(r.ctx, *patience)
	defer cancel()
	r.eachTarget(func(tg *target) {
		err := controlplane.Until(ctx, func() error {
			tg.mu.Lock()
			defer tg.mu.Unlock()
			if tg.failed {
				return nil
			}
			return check(tg)
		})
		tg.mu.Lock()
		defer tg.mu.Unlock()
		if r.counters.add("checked: convergences"); err != nil {
			tg.fail(notConverged, "%v", err)
		}
	})
}

func (r *run) eachTarget(do func(*target)) {
	var group sync.WaitGroup
	for _, tg := range r.targets {
		group.Go(func() { do(tg) })
	}
	group.Wait()
}

// settled says why the target, its record or its Schedule's status is not what the model says now.
func (tg *target) settled() error {
	d := tg.demand(tg.viewAt(time.Now()), tg.clock.now())
	matches := func(original values) bool { return tg.kind.answer(d, original) == tg.live.values }
	count := demand(number(tg.workload.values[0]))
	switch {
	case !slices.ContainsFunc(tg.originals.UnsortedList(), matches):
		return fmt.Errorf("it is at %v; the demand is %v (-1 is none), and the originals %v", tg.live.values, d, tg.originals.UnsortedList())
	case tg.record.exists && !tg.originals.Has(tg.record.original):
		return fmt.Errorf("the record has the original %v, want one of %v", tg.record.original, tg.originals.UnsortedList())
	case tg.record.held != (d != free) && (d != asleep || tg.kind != hpa):
		return fmt.Errorf("the record says held=%t, and the demand is %v (-1 is none)", tg.record.held, d)
	case tg.kind.autoscaler && (count < d || d == asleep && count != 0):
		return fmt.Errorf("the workload is at %d, and the demand is %v", count, d)
	case tg.kind == hpa && d == free && count == 0:
		return errors.New("the workload was left at zero, where its HPA is off")
	}
	return tg.reported()
}

func (tg *target) reported() error {
	o := tg.fetch(tg.scheduleKind())
	if o == nil {
		return nil
	}
	var s v1alpha1.Schedule
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &s); err != nil {
		return err
	}
	if s.Status.ObservedGeneration != s.Generation || !s.Spec.Suspend && !meta.IsStatusConditionTrue(s.Status.Conditions, "Ready") {
		return fmt.Errorf("generation %d of the Schedule has the status of %d: %v", s.Generation, s.Status.ObservedGeneration, s.Status.Conditions)
	}
	return nil
}

// givenBack is settled for a target without sources. It reads the cluster, in case a write went unheard.
func (tg *target) givenBack() error {
	tg.observe(tg.kind, tg.fetch(tg.kind.GroupVersionKind))
	if tg.kind == nodePool && tg.live.budgets != ownBudgets {
		return fmt.Errorf("its budgets are %s", tg.live.budgets)
	}
	if tg.fetch(recordKind) != nil {
		return errors.New("its record is still there")
	}
	for _, s := range []*kind{tg.kind, tg.main()} {
		if metadata := fmt.Sprint(tg.fetch(s.GroupVersionKind).Object["metadata"]); strings.Contains(metadata, v1alpha1.FieldManager) {
			return fmt.Errorf("its %s is left with %s", s.Kind, metadata)
		}
	}
	return tg.settled()
}
