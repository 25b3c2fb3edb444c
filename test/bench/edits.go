package main

import (
	"context"
	"time"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

// onSale is a window that is closed until the Calendar is edited.
var onSale = build.OnDatesOf("sale")

// atRest measures the floor, then calls measure with an operator that has nothing to do.
func (b *bench) atRest(ctx context.Context, measure func(f *fleet, o *operator, floor time.Duration) error) error {
	f, err := b.startFleet(ctx, layout{targets: b.small}, controlplane.Options{})
	if err != nil {
		return err
	}
	defer f.Stop()
	floors, err := f.floors(ctx)
	if err != nil {
		return err
	}
	if err := f.setWindow(ctx, onSale); err != nil {
		return err
	}
	o, err := b.startOperator(ctx, f)
	if err != nil {
		return err
	}
	return measure(f, o, median(floors))
}

// measureOverrides times each from the sending of its creation to the end of its target's write.
func (b *bench) measureOverrides(ctx context.Context) error {
	return b.atRest(ctx, func(f *fleet, o *operator, _ time.Duration) error {
		var delays []time.Duration
		for i := range min(b.edges, f.targets) {
			override := build.Override(f.meta(i).Name, build.Min(heldReplicas)).Namespace(f.meta(i).Namespace).Target("Deployment", f.meta(i).Name).For("1h").Obj()
			sent := time.Now()
			if err := f.Client.Create(ctx, override); err != nil {
				return err
			}
			writes, err := o.await(ctx, sent, isTargetWrite, 1)
			if err != nil {
				return err
			}
			delays = append(delays, writes.last().Sub(sent))
			if _, err := o.settle(ctx, sent, 0); err != nil {
				return err
			}
		}
		b.add("An Override among "+f.String(), "Creation to write", spread(delays, showTime), "")
		return nil
	})
}

// measureCalendar puts today into a Calendar that every Schedule uses, and takes it out again.
func (b *bench) measureCalendar(ctx context.Context) error {
	return b.atRest(ctx, func(f *fleet, o *operator, floor time.Duration) error {
		today := time.Now().AddDate(0, 0, -2).Format(time.DateOnly) + ".." + time.Now().AddDate(0, 0, 2).Format(time.DateOnly) // in every zone
		var delays, busy []time.Duration
		for i := range 2 * b.edges {
			patch := framework.MergePatch(`{"spec":{"dates":[%q]}}`, []string{today, "2099-01-01"}[i%2])
			calendar := build.Calendar(onSale.Calendar).Obj()
			sent := time.Now()
			if err := f.Client.Patch(ctx, calendar, patch); err != nil {
				return err
			}
			writes, err := o.await(ctx, sent, isTargetWrite, f.targets)
			if err != nil {
				return err
			}
			settled, err := o.settle(ctx, sent, f.schedules())
			if err != nil {
				return err
			}
			delays, busy = append(delays, writes.last().Sub(sent)), append(busy, settled.Sub(sent))
		}
		subject := "A Calendar edit that changes " + f.String()
		for i, edit := range []string{"Opening the window", "Closing it"} {
			own := lo.Filter(delays, func(_ time.Duration, k int) bool { return k%2 == i })
			b.add(subject, edit+", from the edit to the last write", spread(own, showTime), "")
			b.add(subject, "Against the floor of "+showTime(floor), spread(own, showRatio(floor)), "1.8x")
		}
		b.add(subject, "Bookkeeping ends after", spread(busy, showTime), "")
		return nil
	})
}
