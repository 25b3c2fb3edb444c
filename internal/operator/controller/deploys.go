package controller

import (
	"slices"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/target"
)

// Admit returns the amendment of someone else's update of a chosen object, or nil to let it pass as it is, for the
// leader to account for afterwards. It makes no request, and works on a standby too.
func (c *Controller) Admit(ref target.Ref, stored, proposed []byte, fieldManager string) (*target.Patch, []string) {
	s, record, o := c.lookAt(ref)
	if !c.isSynced() || o == nil || s.Blocked != "" || !slices.Contains(s.Objects(), o) {
		return nil, nil
	}
	deploy, err := o.Kind.ReadDeploy(stored, proposed, fieldManager)
	// The UID shows that the caller has read the object. Nobody else learns even that it exists.
	if err != nil || deploy == nil || deploy.Old.UID != o.UID || deploy.Old.Ref() != ref {
		return nil, nil
	}
	patch, warnings := ledger.Admit(s, record, deploy, c.clock.Now().UTC())
	return &patch, warnings
}

// lookAt returns an object, or nil, with the situation and the record of its target.
func (c *Controller) lookAt(ref target.Ref) (s ledger.Situation, record *v1alpha1.ScheduledTarget, o *target.Object) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if o = c.inventory.Object(ref); o == nil {
		return s, nil, nil
	}
	spec := &v1alpha1.ScheduledTargetSpec{}
	if t := c.targets[o.Key()]; t != nil && t.record != nil {
		record, spec = t.record, &t.record.Spec
	}
	return ledger.Look(c.inventory, o.Key(), spec), record, o
}
