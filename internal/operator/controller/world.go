package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/target"
	"tidetable.dev/tidetable/internal/kube"
)

// world is the ledger's access to one target. Every answer of the API server goes into the picture, ahead of the watch.
type world struct {
	*Controller
	t *tracked
}

func (w world) Now() time.Time { return w.clock.Now().UTC() }

func (w world) Look(key target.Ref, record *v1alpha1.ScheduledTargetSpec) ledger.Situation {
	w.mu.RLock()
	defer w.mu.RUnlock()
	s := ledger.Look(w.inventory, key, record)
	if err := w.blindness(&s, record); err != nil {
		s.Blocked = err.Error()
	}
	return s
}

// blindness says why a part of the target cannot be seen. Unknown never releases, and never holds either.
func (c *Controller) blindness(s *ledger.Situation, record *v1alpha1.ScheduledTargetSpec) error {
	if len(s.Claims) == 0 && len(record.Objects) == 0 && !s.Marked() {
		return nil
	}
	var needed []schema.GroupKind
	for _, r := range record.Objects {
		needed = append(needed, schema.FromAPIVersionAndKind(r.APIVersion, r.Kind).GroupKind())
	}
	for _, o := range s.Objects() {
		needed = append(needed, o.Kind.GroupKind())
	}
	if s.Delegate != nil {
		needed = append(needed, target.ScaledObject.GroupKind())
	}
	for _, kind := range needed {
		if err := c.kinds.Need(kind); err != nil && !errors.Is(err, kube.ErrAbsent) {
			return err
		}
	}
	if s.Autoscaler == nil {
		return nil
	}
	// Bounds can be moved without seeing the workload, so only its first list is waited for.
	if err := c.kinds.Need(s.Key.GroupKind); errors.Is(err, kube.ErrPending) {
		return err
	}
	return nil
}

func (w world) Patch(ctx context.Context, patch target.Patch) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	w.t.writing.Store(&patch)
	defer w.t.writing.Store(nil)
	o, err := w.client.Write(ctx, patch)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if old := w.inventory.Object(o.Ref()); old != nil && old.UID == o.UID && !target.Older(o.ResourceVersion, old.ResourceVersion) && old.ResourceVersion != o.ResourceVersion {
		w.inventory.Put(o)
	} else if old != nil && old.ResourceVersion == patch.Object.ResourceVersion {
		return fmt.Errorf("writing %s: %w", o.Ref().Qualified(), ledger.ErrUndone)
	}
	return nil
}

func (w world) Reread(ctx context.Context, seen *target.Object) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	o, err := w.client.Object(ctx, seen.Kind, seen.Namespace, seen.Name)
	if err != nil {
		return fmt.Errorf("reading %s: %w", seen.Ref().Qualified(), err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	old := w.inventory.Object(seen.Ref())
	switch untouched := old != nil && old.ResourceVersion == seen.ResourceVersion; {
	case o == nil && untouched:
		w.inventory.Remove(seen.Ref())
	case o != nil && (untouched || old != nil && target.Older(old.ResourceVersion, o.ResourceVersion)):
		if w.inventory.Put(o); o.Key() != seen.Key() {
			w.touch(o.Key())
		}
	}
	return nil
}

func (w world) Store(ctx context.Context, record *v1alpha1.ScheduledTarget) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := kube.Records{Client: w.client}.Store(ctx, record)
	if err == nil {
		w.noteAnswer(record)
	}
	return err
}

func (w world) Delete(ctx context.Context, record *v1alpha1.ScheduledTarget) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := kube.Records{Client: w.client}.Delete(ctx, record)
	if err == nil {
		w.noteAnswer(nil)
	}
	return err
}

func (w world) Load(ctx context.Context, namespace, name string) (*v1alpha1.ScheduledTarget, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	record, err := kube.Records{Client: w.client}.Load(ctx, namespace, name)
	if err == nil {
		w.noteAnswer(record)
	}
	return record, err
}

func (w world) noteAnswer(record *v1alpha1.ScheduledTarget) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if record == nil || !target.Older(record.ResourceVersion, w.t.recordVersion) || w.t.record == w.t.entry.Stored() {
		w.t.noteRecord(record)
	}
}

// noteRecord keeps the latest that is known of a target's record. It needs mu.
func (t *tracked) noteRecord(record *v1alpha1.ScheduledTarget) {
	if t.record = record; record != nil {
		t.recordVersion = record.ResourceVersion
	}
}

// recordStream tells of the records that were there at the start, and of those that others write.
func (c *Controller) recordStream() *kube.Stream {
	keys := map[client.ObjectKey]target.Ref{}
	hear := func(key target.Ref, record *v1alpha1.ScheduledTarget, version string) {
		c.mu.Lock()
		defer c.mu.Unlock()
		t := c.track(key)
		if version == t.recordVersion && record != nil || target.Older(version, t.recordVersion) {
			return
		}
		t.noteRecord(record)
		t.recordVersion = version
		c.touch(key)
	}
	return &kube.Stream{
		List: &v1alpha1.ScheduledTargetList{},
		Put: func(o client.Object) {
			record := o.(*v1alpha1.ScheduledTarget)
			record.ManagedFields = nil
			if key, ok := ledger.KeyOf(record, c.namespace); ok {
				keys[client.ObjectKeyFromObject(o)] = key
				hear(key, record, record.ResourceVersion)
			}
		},
		Remove: func(name client.ObjectKey, version string) {
			if key, ok := keys[name]; ok {
				delete(keys, name)
				hear(key, nil, version)
			}
		},
	}
}
