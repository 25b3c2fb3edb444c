package cache

import (
	"slices"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
)

// Admit returns the amendment of someone else's update of a chosen object, and warnings for them. With nil the update
// passes as it is, and the leader records it afterwards. It makes no request, and works on a standby too.
func (c *Cache) Admit(ref object.Ref, stored, proposed []byte, fieldManager string) (*object.Patch, []string) {
	o, obs, record := c.observeObject(ref)
	if !c.sync.isDone() || obs.Blocked != "" || !slices.Contains(obs.Objects(), o) {
		return nil, nil
	}
	deploy, err := o.Kind.ReadDeploy(stored, proposed, fieldManager)
	// The UID shows that the caller has read the object. Nobody else learns even that it exists.
	if err != nil || deploy == nil || deploy.Old.UID != o.UID || deploy.Old.Ref() != ref {
		return nil, nil
	}
	patch, warnings := ledger.Admit(obs, record, deploy, c.clock.Now().UTC())
	return &patch, warnings
}

// observeObject returns an object, or nil, with its target and that target's record.
func (c *Cache) observeObject(ref object.Ref) (*object.Object, ledger.Observed, *v1alpha1.ScheduledTarget) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	o := c.inventory.Object(ref)
	if o == nil {
		return nil, ledger.Observed{}, nil
	}
	key := c.inventory.KeyOf(o)
	record, spec := c.records[key].stored, &v1alpha1.ScheduledTargetSpec{}
	if record != nil {
		spec = &record.Spec
	}
	return o, c.cluster().Observe(key, spec), record
}
