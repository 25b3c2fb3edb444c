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

// converge holds the users back until each lane has passed a check. The operator is not restarted, which would hide a stuck one.
func (w *world) converge(check func(*lane) error) {
	w.users.Lock()
	defer w.users.Unlock()
	w.awaitLanes(check)
}

func (w *world) awaitLanes(check func(*lane) error) {
	ctx, cancel := context.WithTimeout(w.ctx, *patience)
	defer cancel()
	w.eachLane(func(l *lane) {
		err := controlplane.Until(ctx, func() error {
			l.mu.Lock()
			defer l.mu.Unlock()
			if l.failed {
				return nil
			}
			return check(l)
		})
		l.mu.Lock()
		defer l.mu.Unlock()
		if w.figures.add("checked: convergences"); err != nil {
			l.fail(notConverged, "%v", err)
		}
	})
}

func (w *world) eachLane(do func(*lane)) {
	var group sync.WaitGroup
	for _, l := range w.lanes {
		group.Go(func() { do(l) })
	}
	group.Wait()
}

// settled says why the target, its record or its Schedule's status is not what the model says now.
func (l *lane) settled() error {
	d := l.demand(l.viewAt(time.Now()), l.clock.now())
	matches := func(original values) bool { return l.shape.answer(d, original) == l.live.values }
	count := demand(number(l.workload.values[0]))
	switch {
	case !slices.ContainsFunc(l.originals.UnsortedList(), matches):
		return fmt.Errorf("it is at %v; the demand is %v (-1 is none), and the originals %v", l.live.values, d, l.originals.UnsortedList())
	case l.record.exists && !l.originals.Has(l.record.original):
		return fmt.Errorf("the record has the original %v, want one of %v", l.record.original, l.originals.UnsortedList())
	case l.record.held != (d != free) && (d != asleep || l.shape != hpa):
		return fmt.Errorf("the record says held=%t, and the demand is %v (-1 is none)", l.record.held, d)
	case l.shape.autoscaler && (count < d || d == asleep && count != 0):
		return fmt.Errorf("the workload is at %d, and the demand is %v", count, d)
	case l.shape == hpa && d == free && count == 0:
		return errors.New("the workload was left at zero, where its HPA is off")
	}
	return l.reported()
}

func (l *lane) reported() error {
	o := l.fetch(l.scheduleKind())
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
func (l *lane) givenBack() error {
	l.sight(l.shape, l.fetch(l.shape.GroupVersionKind))
	if l.shape == nodePool && l.live.budgets != ownBudgets {
		return fmt.Errorf("its budgets are %s", l.live.budgets)
	}
	if l.fetch(recordKind) != nil {
		return errors.New("its record is still there")
	}
	for _, s := range []*shape{l.shape, l.main()} {
		if metadata := fmt.Sprint(l.fetch(s.GroupVersionKind).Object["metadata"]); strings.Contains(metadata, v1alpha1.FieldManager) {
			return fmt.Errorf("its %s is left with %s", s.Kind, metadata)
		}
	}
	return l.settled()
}
