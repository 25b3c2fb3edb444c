package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/target"
)

// reconcileStatus brings the status of a Schedule, a ClusterSchedule or a Calendar up to date, once no write is waiting.
func (c *Controller) reconcileStatus(ctx context.Context, key target.ClaimKey) error {
	c.mu.RLock()
	claim := c.inventory.Claim(key)
	c.mu.RUnlock()
	if claim != nil && claim.Unknown == "" && claim.Source.Dense() {
		c.denseStatuses.Add(key)
		return nil
	}
	return c.gate.pass(ctx, func() error { return c.updateStatus(ctx, key) })
}

func (c *Controller) updateStatus(ctx context.Context, key target.ClaimKey) error {
	if key.Kind == v1alpha1.KindCalendar {
		return c.updateCalendarStatus(ctx, key)
	}
	if v := c.survey(key, time.Time{}); v != nil {
		return c.updateScheduleStatus(ctx, v)
	}
	return nil
}

// saveStatus writes a source's status, and keeps the answer ahead of the watch. If it fails, the happenings wait for the next.
func saveStatus[S any](ctx context.Context, c *Controller, v *survey, before, status *S) error {
	var err error
	object := v.object
	if !equality.Semantic.DeepEqual(before, status) {
		object = object.DeepCopyObject().(client.Object)
		err = writeStatus(ctx, c.client, object, status)
		trim(object)
	}
	if err == nil {
		c.announce(v)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch s := c.sources[v.claim.ClaimKey]; {
	case s == nil || s.object.GetUID() != object.GetUID():
	case err != nil:
		s.happenings = append(v.happenings, s.happenings...)
	case s.object.GetGeneration() == object.GetGeneration() && target.Older(s.object.GetResourceVersion(), object.GetResourceVersion()):
		s.object = object
	}
	return err
}

// writeStatus replaces an object's status in one request.
func writeStatus[S any](ctx context.Context, c client.Client, object client.Object, status *S) error {
	text, err := json.Marshal(status)
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `[{"op":"test","path":"/metadata/uid","value":%q},{"op":"add","path":"/status","value":%s}]`, object.GetUID(), text)
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return client.IgnoreNotFound(c.Status().Patch(ctx, object, client.RawPatch(types.JSONPatchType, patch)))
}
