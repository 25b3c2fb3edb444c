// Package ledger keeps a target's originals safe while it is written.
//
// The rule is write-ahead: a field is held only once the object's annotation and an acknowledged record both have the
// original and the value that replaces it. Planned steps are announced long before they are due, so an edge costs one request.
// The package does no I/O of its own; it acts through a World.
package ledger

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/target"
)

// Situation is one look at a target.
type Situation struct {
	target.Target
	// Home is the namespace of the record.
	Home string
	// Former are autoscalers that were written before another took their place.
	Former []*target.Object
	// Unknown is a source in the record that cannot be evaluated now.
	Unknown *target.Claim
	// Blocked says why the target cannot be touched at all.
	Blocked string
}

// Look reads the situation of the target that a record, which may be empty, is about.
func Look(inv *target.Inventory, key target.Ref, record *v1alpha1.ScheduledTargetSpec) Situation {
	s := Situation{Target: inv.Target(key), Home: inv.Home(key)}
	if s.Main != nil && s.Main.Kind.Shape == plan.Count && s.Main.Fields[0].Value == "" {
		if s.Main = nil; s.Autoscaler == nil && len(s.Claims) > 0 {
			s.Blocked = key.Qualified() + " gives no count, and /scale could not make it absent again; set its replicas"
		}
	}
	for _, o := range append([]*target.Object{s.Delegate}, s.Rivals...) {
		if o != nil && (o.Marked() || target.Accounts(record.Objects).Of(o) != nil) {
			s.Former = append(s.Former, o)
		}
	}
	for _, id := range record.Sources {
		if c := inv.Claim(target.ClaimKeyOf(s.Home, id)); c != nil && !c.Absent && c.Unknown != "" {
			s.Unknown = c
		}
	}
	return s
}

// chosen reports whether a source is aimed at the target.
func (s *Situation) chosen() bool {
	return s.Settable() != nil && (len(s.Claims) > 0 || s.Unknown != nil)
}

func (s *Situation) overrides() []*target.Claim {
	return slices.DeleteFunc(slices.Clone(s.Claims), func(c *target.Claim) bool { return !c.Source.Override })
}

// RecordName is the name of a target's record.
func RecordName(key target.Ref) string {
	name := strings.ToLower(key.Kind) + "-" + key.Name
	if target.Known(key.GroupKind) != nil && len(validation.IsDNS1123Subdomain(name)) == 0 {
		return name
	}
	// Two groups may have a kind of the same name, and an autoscaler may refer to any text at all.
	sum := sha256.Sum256([]byte(key.Group + "/" + key.String()))
	if name = strings.TrimRight(name[:min(len(name), 200)], "-."); len(validation.IsDNS1123Subdomain(name)) > 0 {
		name = "target"
	}
	return fmt.Sprintf("%s-%x", name, sum[:5])
}

// KeyOf returns the target that a record is about, and whether the record is where that target's belongs.
// Any other record is ignored, so that no namespace can speak for a cluster-scoped object.
func KeyOf(record *v1alpha1.ScheduledTarget, operatorNamespace string) (target.Ref, bool) {
	key := target.RefTo(record.Namespace, record.Spec.Target)
	return key, record.Name == RecordName(key) && record.Namespace == cmp.Or(key.Namespace, operatorNamespace)
}
