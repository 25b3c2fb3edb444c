package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
	_ "time/tzdata"

	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/framework/build"
)

const calendars = `apiVersion: tidetable.dev/v1alpha1
kind: Calendar
metadata: {name: holidays}
spec: {holidays: [US, DE-BY]}
---
apiVersion: tidetable.dev/v1alpha1
kind: Calendar
metadata: {name: sale}
spec: {dates: ["2099-01-01"]}
---
`

var zones = func() (zones []*time.Location) {
	for _, name := range []string{"UTC", "America/Sao_Paulo", "America/New_York", "Europe/Berlin", "Asia/Kolkata", "Asia/Tokyo", "Australia/Lord_Howe"} {
		zone, err := time.LoadLocation(name)
		utilruntime.Must(err)
		zones = append(zones, zone)
	}
	return zones
}()

// started keeps a Schedule's everyday rule the same through a run.
var started = time.Now()

// everyday is the i-th of many different windows. Each opens at least four hours after the start, so none disturbs a measurement.
func everyday(i int, zone *time.Location) *v1alpha1.Window {
	start, minute := (started.In(zone).Hour()+5+i%11)%24, i%4*15
	end := (start + 3) % 24
	windows := []*v1alpha1.Window{
		build.When(v1alpha1.Span{During: fmt.Sprintf("Mon-Fri %02d:%02d-%02d:00", start, minute, end)}, v1alpha1.Span{Calendar: "holidays"}),
		build.During(fmt.Sprintf("%02d:%02d-%02d:30", start, minute, end)),
		build.Cron(fmt.Sprintf("%d %d * * sat-sun", minute, start), "3h"),
		build.When(v1alpha1.Span{Start: fmt.Sprintf("%d %d * * *", minute, start), End: fmt.Sprintf("0 %d * * *", end)}),
		build.Cron(fmt.Sprintf("%d %d L * *", minute, start), "90m"),
	}
	return windows[i%len(windows)]
}

// schedule is the i-th target's: an everyday rule, and the one that is measured.
func (l layout) schedule(i int, measured *v1alpha1.Window) *build.ScheduleBuilder {
	if l.databases {
		return l.databaseSchedule(i, measured)
	}
	zone, meta := zones[i%len(zones)], l.meta(i)
	return build.Schedule(meta.Name).Namespace(meta.Namespace).Target("Deployment", meta.Name).TimeZone(zone.String()).
		Rule("everyday", everyday(i, zone), build.Min(heldReplicas/2+i%13)).
		Rule("measured", measured, build.Min(heldReplicas))
}

// setWindow creates or edits every Schedule, giving it the window that is measured.
func (f *fleet) setWindow(ctx context.Context, measured *v1alpha1.Window) error {
	exist := f.scheduled
	f.scheduled = true
	return inParallel(ctx, f.schedules(), func(ctx context.Context, i int) error {
		schedule := f.schedule(i, measured).Obj()
		var object client.Object = schedule
		if f.clusterSchedule {
			object = build.ClusterSchedule("teams").With(func(s *v1alpha1.ClusterSchedule) { s.Spec = schedule.Spec }).
				Select("Deployment").InNamespacesLabelled("tier", "team").Obj()
		}
		if !exist {
			return f.Client.Create(ctx, object)
		}
		patch, err := json.Marshal(object)
		if err != nil {
			return err
		}
		return f.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch))
	})
}
