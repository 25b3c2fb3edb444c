package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
)

// floors times passes of one bare PATCH for each target, from the instant each was due to the end of its last write in the
// audit log, as lateness is timed. No operator may be running. It patches as the operator's account, so that both pay the
// same for authentication, authorization and fairness.
func (f *fleet) floors(ctx context.Context) ([]time.Duration, error) {
	passes := 1
	if f.targets <= 2000 {
		passes = 3 // short ones are cheap, and noisier
	}
	var floors []time.Duration
	for range passes {
		traffic, err := f.watchTraffic(f.account.Name)
		if err != nil {
			return nil, err
		}
		f.replicas++
		due := time.Now().Add(300 * time.Millisecond) // an edge also finds the server at rest
		if err := controlplane.SleepUntil(ctx, due); err != nil {
			return nil, err
		}
		if err := f.scaleAll(ctx, f.replicas); err != nil {
			return nil, err
		}
		writes, err := traffic.await(ctx, due, isTargetWrite, f.targets)
		if err != nil {
			return nil, err
		}
		floors = append(floors, writes.last().Sub(due))
	}
	log.Print("  floor: ", each(floors, showTime))
	return floors, nil
}

func (f *fleet) scaleAll(ctx context.Context, replicas int) error {
	if f.databases {
		return f.patchDatabases(ctx, replicas)
	}
	api, patch := f.account.Clientset.AppsV1().RESTClient(), fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas)
	return inParallel(ctx, f.targets, func(ctx context.Context, i int) error {
		meta := f.meta(i)
		return api.Patch(types.MergePatchType).Namespace(meta.Namespace).Resource("deployments").Name(meta.Name).SubResource("scale").
			Param("fieldManager", v1alpha1.FieldManager).SetHeader("Accept", runtime.ContentTypeProtobuf).Body(patch).Do(ctx).Error()
	})
}
