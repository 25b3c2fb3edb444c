package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

const overlapping = 100

func overlappingSchedule(i int) *build.ClusterScheduleBuilder {
	zone := zones[i%len(zones)]
	return build.ClusterSchedule(fmt.Sprint("s", i)).Select("Deployment").InNamespacesLabelled("tier", "team").TimeZone(zone.String()).
		Rule("everyday", everyday(i, zone), build.Min(10+i))
}

// overlappingManifest gives the first targets a ClusterSchedule each, and their Namespaces.
func overlappingManifest(l layout, i int) (string, error) {
	var objects []build.Builder
	if i < l.namespaces() {
		objects = append(objects, build.Namespace(l.meta(i).Namespace).Label("tier", "team"))
	}
	if i < overlapping {
		objects = append(objects, overlappingSchedule(i))
	}
	return framework.Text(objects...), nil
}

// measureOverlap creates many ClusterSchedules over the same targets under a running operator, and counts its CPU time until it is quiet.
func (b *bench) measureOverlap(ctx context.Context) error {
	f, err := b.startFleet(ctx, layout{targets: 2 * b.small, clusterSchedule: true}, controlplane.Options{})
	if err != nil {
		return err
	}
	defer f.Stop()
	o := &operator{profiler: controlplane.FreeAddress()}
	if o.traffic, err = f.watchTraffic(f.account.Name); err != nil {
		return err
	}
	if o.Operator, err = f.StartOperatorWithWebhooks(ctx, append(b.replicaArgs(), "--profile-bind-address="+o.profiler)...); err != nil {
		return err
	}
	var profile errgroup.Group
	profile.Go(func() error { return b.profileCPU(ctx, o, "overlap", 30*time.Second) })
	begun := time.Now()
	for i := range overlapping {
		if err := f.Client.Create(ctx, overlappingSchedule(i).Obj()); err != nil {
			return err
		}
	}
	settled, err := o.settle(ctx, begun, overlapping)
	if err != nil {
		return err
	}
	seconds, err := o.cpuSeconds(ctx)
	subject := fmt.Sprintf("%d ClusterSchedules over the same %d Deployments", overlapping, f.targets)
	b.add(subject, "The operator's CPU time, from its start", fmt.Sprintf("%.1f s", seconds), "10 s")
	b.add(subject, "Quiet after", showTime(settled.Sub(begun)), "")
	b.add(subject, "Requests", fmt.Sprint(o.between(begun, settled).kinds()), "")
	return errors.Join(err, profile.Wait(), o.Stop())
}

func (o *operator) cpuSeconds(ctx context.Context) (float64, error) {
	page, err := controlplane.Fetch(ctx, o.MetricsURL)
	match := regexp.MustCompile(`(?m)^process_cpu_seconds_total (.*)$`).FindStringSubmatch(page)
	if match == nil {
		return 0, errors.Join(err, errors.New("the metrics have no CPU time"))
	}
	return strconv.ParseFloat(match[1], 64)
}
