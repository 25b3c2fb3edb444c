package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/render"
)

const (
	defaultTimeout = 15 * time.Minute
	// statusTimeout is how long the operator may take to write a status, or to find the target.
	statusTimeout = 10 * time.Second
)

// awaitCapacity shows progress until the Override is Ready. It polls, so a restart of the API server does not end it.
func (o *overrideOptions) awaitCapacity(ctx context.Context, created *v1alpha1.Override) error {
	kind := kinds.Builtin.Named(created.Spec.Target.Kind)
	timeout := cmp.Or(o.timeout, defaultTimeout)
	if o.timeout == 0 && kind != nil {
		timeout = max(timeout, kind.ReadyTimeout)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	start, progress := o.clock.Now(), "no answer yet"
	show := func(text string) {
		if text != progress {
			progress = text
			o.logf("waiting: %s", text)
		}
	}
	backoff := wait.Backoff{Duration: 50 * time.Millisecond, Factor: 1.5, Cap: 2 * time.Second, Steps: math.MaxInt}
	err := backoff.DelayFunc().Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		override := &v1alpha1.Override{}
		err := o.client.Get(ctx, client.ObjectKeyFromObject(created), override)
		ready := meta.FindStatusCondition(override.Status.Conditions, v1alpha1.ConditionReady)
		stalled := meta.FindStatusCondition(override.Status.Conditions, v1alpha1.ConditionStalled)
		switch {
		case ctx.Err() != nil:
		case apierrors.IsNotFound(err) || override.Spec.Done || override.Status.Phase == v1alpha1.OverrideFinished:
			return false, fmt.Errorf("%s ended before the capacity was ready", overrideName(created))
		case apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err):
			return false, err
		case err != nil:
			show(err.Error())
		case stalled != nil && stalled.Status == metav1.ConditionTrue:
			return false, fmt.Errorf("the capacity cannot come up: %s", stalled.Message)
		case ready != nil && ready.Status == metav1.ConditionTrue:
			o.logf("ready: %s", ready.Message)
			return true, nil
		case ready != nil && ready.Reason == v1alpha1.ReasonTargetMissing && o.timeout == 0 && o.clock.Since(start) > statusTimeout:
			return false, invalidf("%s; check the name and -n, or wait for it with --timeout", ready.Message)
		case ready != nil:
			show(ready.Message)
		case o.clock.Since(start) > statusTimeout:
			show("no answer from the operator; is it running?")
		}
		return false, nil
	})
	if wait.Interrupted(err) {
		return fmt.Errorf("the capacity was not ready within %s (%s); --timeout allows more", render.Duration(timeout), progress)
	}
	return err
}
