package main

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/test/catalogue"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework/build"
)

const (
	workers = 32
	// heldReplicas is what the measured rule asks for: above any count that a pass of the floor leaves.
	heldReplicas = 1000
)

// layout says what is in a cluster.
type layout struct {
	targets         int
	autoscaled      int // the first targets have an HPA
	unrelated       int // Deployments that nothing schedules
	clusterSchedule bool
	// catalogue turns every kind on. With databases the targets are CloudNativePG's Clusters, and theirs is the only CRD installed.
	catalogue, databases bool
}

func (l layout) String() string {
	parts := []string{fmt.Sprintf("%d Schedules", l.targets)}
	switch {
	case l.clusterSchedule:
		parts[0] = fmt.Sprintf("One ClusterSchedule over %d Deployments", l.targets)
	case l.targets == 1:
		parts[0] = "One Schedule"
	}
	if l.databases {
		parts[0] += " of CloudNativePG Clusters"
	} else if l.catalogue {
		parts = append(parts, "the whole catalogue on")
	}
	if l.autoscaled > 0 {
		parts = append(parts, fmt.Sprintf("%d with an HPA", l.autoscaled))
	}
	if l.unrelated > 0 {
		parts = append(parts, fmt.Sprintf("%d unrelated Deployments", l.unrelated))
	}
	return strings.Join(parts, ", ")
}

func (l layout) schedules() int {
	if l.clusterSchedule {
		return 1
	}
	return l.targets
}

func (l layout) namespaces() int { return min(200, (l.targets+49)/50) }

// meta names the i-th Deployment, and whatever belongs to it. The unrelated ones follow the targets.
func (l layout) meta(i int) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: fmt.Sprint("team-", i%l.namespaces()), Name: fmt.Sprint("app-", i)}
}

// fleet is a control plane with a layout's workloads, each at one replica.
type fleet struct {
	*controlplane.ControlPlane
	layout
	account *controlplane.User // the operator's
	// replicas is the count that the last pass of the floor left.
	replicas int
	// scheduled is true once the Schedules exist.
	scheduled bool
}

func (b *bench) startFleet(ctx context.Context, l layout, o controlplane.Options) (*fleet, error) {
	if o.Audit = true; l.catalogue {
		o.Values = catalogue.AllOn()
	}
	c, err := controlplane.Start(ctx, o)
	if err != nil {
		return nil, err
	}
	f := &fleet{ControlPlane: c, layout: l, replicas: 1}
	version, err := c.Clientset.ServerVersion()
	if err == nil {
		b.kubernetes = version.GitVersion
		err = f.populate(ctx)
	}
	if err != nil {
		c.Stop()
		return nil, err
	}
	return f, nil
}

func (f *fleet) populate(ctx context.Context) (err error) {
	if f.account, err = f.OperatorUser(); err != nil {
		return err
	}
	if err := f.Apply(ctx, calendars); err != nil {
		return err
	}
	err = inParallel(ctx, f.namespaces(), func(ctx context.Context, i int) error {
		return f.Client.Create(ctx, build.Namespace(f.meta(i).Namespace).Label("tier", "team").Obj())
	})
	if err != nil {
		return err
	}
	if f.databases {
		return f.createDatabases(ctx)
	}
	return inParallel(ctx, f.targets+f.unrelated, func(ctx context.Context, i int) error {
		meta := f.meta(i)
		if err := f.Client.Create(ctx, build.Deployment(meta.Name).Namespace(meta.Namespace).Replicas(1).Obj()); err != nil || i >= f.autoscaled {
			return err
		}
		return f.Client.Create(ctx, build.HPA(meta.Name).Namespace(meta.Namespace).Max(2*heldReplicas).Obj())
	})
}

// inParallel calls do for each of 0 to n-1, from a fixed set of goroutines.
func inParallel(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(workers, n) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if err := do(ctx, i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
