package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/render"
)

const (
	defaultTimeout = 15 * time.Minute
	// spannerTimeout allows for a resize, which can take an hour.
	// silence is how long the operator may take to answer, or to find the target.
	silence = 10 * time.Second
)

// awaitCapacity shows progress until the Override is Ready. It polls, and so outlasts a restart of the API server.
func (d *demand) awaitCapacity(ctx context.Context, created *v1alpha1.Override) error {
	kind := kinds.Builtin.Named(created.Spec.Target.Kind)
	timeout := cmp.Or(d.timeout, defaultTimeout)
	if d.timeout == 0 && kind != nil {
		timeout = max(timeout, kind.ReadyTimeout)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	start, progress := d.clock.Now(), "no answer yet"
	show := func(text string) {
		if text != progress {
			progress = text
			d.say("waiting: %s", text)
		}
	}
	for pause := 50 * time.Millisecond; ; pause = min(pause*3/2, 2*time.Second) {
		override := &v1alpha1.Override{}
		err := d.client.Get(ctx, client.ObjectKeyFromObject(created), override)
		ready := meta.FindStatusCondition(override.Status.Conditions, v1alpha1.ConditionReady)
		stalled := meta.FindStatusCondition(override.Status.Conditions, v1alpha1.ConditionStalled)
		switch {
		case ctx.Err() != nil:
			return fmt.Errorf("the capacity was not ready within %s (%s); --timeout allows more", render.Length(timeout), progress)
		case apierrors.IsNotFound(err) || override.Spec.Done || override.Status.Phase == v1alpha1.OverrideFinished:
			return fmt.Errorf("%s ended before the capacity was ready", reference(created))
		case apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err):
			return err
		case err != nil:
			show(err.Error())
		case stalled != nil && stalled.Status == metav1.ConditionTrue:
			return fmt.Errorf("the capacity cannot come up: %s", stalled.Message)
		case ready != nil && ready.Status == metav1.ConditionTrue:
			d.say("ready: %s", ready.Message)
			return nil
		case ready != nil && ready.Reason == v1alpha1.ReasonTargetMissing && d.timeout == 0 && d.clock.Since(start) > silence:
			return invalidf("%s; check the name and -n, or wait for it with --timeout", ready.Message)
		case ready != nil:
			show(ready.Message)
		case d.clock.Since(start) > silence:
			show("no answer from the operator; is it running?")
		}
		select {
		case <-ctx.Done():
		case <-d.clock.After(pause):
		}
	}
}
