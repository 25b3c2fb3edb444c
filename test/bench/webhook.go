package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	appsv1apply "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	metav1apply "k8s.io/client-go/applyconfigurations/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework/build"
)

const warmUp = 10

// measureWebhook times what the webhooks add: to the creation of a Schedule, and to a deploy among many held targets.
func (b *bench) measureWebhook(ctx context.Context) error {
	f, err := b.startFleet(ctx, layout{targets: b.small, unrelated: 1}, controlplane.Options{})
	if err != nil {
		return err
	}
	defer f.Stop()
	without, err := f.dryRuns(ctx, 40*b.edges)
	if err != nil {
		return err
	}
	if err := f.setWindow(ctx, build.Between(time.Now().Add(-time.Hour), time.Now().Add(time.Hour))); err != nil {
		return err
	}
	if _, err := b.startOperator(ctx, f); err != nil {
		return err
	}
	with, err := f.dryRuns(ctx, 40*b.edges)
	if err != nil {
		return err
	}
	b.addOverhead("A Schedule's dry run", without, with, "")

	for _, variables := range []int{0, 100} {
		if without, with, err = f.deploys(ctx, 40*b.edges, variables); err != nil {
			return err
		}
		b.addOverhead(fmt.Sprintf("A server-side apply of a Deployment with %d environment variables", variables), without, with, "2 ms more")
	}
	return nil
}

func (b *bench) addOverhead(subject string, without, with []time.Duration, goal string) {
	b.add(subject, "Without the webhook", spread(without, showTime), "")
	b.add(subject, fmt.Sprintf("With it, which adds %s", showTime(median(with)-median(without))), spread(with, showTime), goal)
}

func (f *fleet) dryRuns(ctx context.Context, count int) ([]time.Duration, error) {
	var times []time.Duration
	for i := range warmUp + count {
		schedule, sent := f.schedule(f.targets+i, onSale).Obj(), time.Now()
		if err := f.Client.Create(ctx, schedule, client.DryRunAll); err != nil {
			return nil, err
		}
		times = append(times, time.Since(sent))
	}
	return times[warmUp:], nil
}

// deploys takes turns to give a new image to a Deployment that nothing schedules, and to one that is held.
func (f *fleet) deploys(ctx context.Context, count, variables int) (unchosen, held []time.Duration, err error) {
	deploy := func(target, version int) (time.Duration, int32, error) {
		meta := f.meta(target)
		container := corev1apply.Container().WithName("app").WithImage(fmt.Sprint("example.invalid/app:", version))
		for i := range variables {
			container.WithEnv(corev1apply.EnvVar().WithName(fmt.Sprint("SETTING_", i)).WithValue("a value of an ordinary length"))
		}
		labels := map[string]string{"app": meta.Name}
		manifest := appsv1apply.Deployment(meta.Name, meta.Namespace).WithSpec(appsv1apply.DeploymentSpec().WithReplicas(2).
			WithSelector(metav1apply.LabelSelector().WithMatchLabels(labels)).
			WithTemplate(corev1apply.PodTemplateSpec().WithLabels(labels).WithSpec(corev1apply.PodSpec().WithContainers(container))))
		time.Sleep(5 * time.Millisecond) // the watches of the last one are not this one's cost
		sent := time.Now()
		err := f.Client.Apply(ctx, manifest, client.FieldOwner("helm"), client.ForceOwnership)
		return time.Since(sent), *manifest.Spec.Replicas, err
	}
	for version := range warmUp + count {
		without, _, errWithout := deploy(f.targets, version)
		with, replicas, errWith := deploy(0, version)
		if err := errors.Join(errWithout, errWith); err != nil {
			return nil, nil, err
		}
		if replicas != heldReplicas { // a webhook that is not called would look fast
			return nil, nil, fmt.Errorf("a deploy moved the held count to %d", replicas)
		}
		unchosen, held = append(unchosen, without), append(held, with)
	}
	return unchosen[warmUp:], held[warmUp:], nil
}
