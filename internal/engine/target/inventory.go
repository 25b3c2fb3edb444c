package target

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
)

// Inventory holds objects, namespaces and claims, and works out which claims are aimed at which target.
// A target's key is its workload, or the object that stands alone. It is not safe for concurrent writes.
type Inventory struct {
	operatorNamespace string
	namespaces        map[string]map[string]string
	objects           map[string]map[Ref]*Object // by namespace
	autoscalers       map[Ref][]*Object          // by workload
	claims            map[ClaimKey]*Claim
	naming            map[Ref][]*Claim
	selecting         map[string][]*Claim // by namespace; "" for ClusterSchedules
}

// NewInventory returns an empty inventory.
func NewInventory(operatorNamespace string) *Inventory {
	return &Inventory{
		operatorNamespace: operatorNamespace,
		namespaces:        map[string]map[string]string{},
		objects:           map[string]map[Ref]*Object{},
		autoscalers:       map[Ref][]*Object{},
		claims:            map[ClaimKey]*Claim{},
		naming:            map[Ref][]*Claim{},
		selecting:         map[string][]*Claim{},
	}
}

// PutNamespace stores a namespace's labels, and reports whether they are news.
// No selector reaches into a namespace that was not put, since it may be excluded.
func (inv *Inventory) PutNamespace(name string, labels map[string]string) bool {
	old, known := inv.namespaces[name]
	inv.namespaces[name] = labels
	return !known || !maps.Equal(old, labels)
}

// RemoveNamespace forgets a namespace's labels.
func (inv *Inventory) RemoveNamespace(name string) { delete(inv.namespaces, name) }

// Object returns an object, or nil.
func (inv *Inventory) Object(ref Ref) *Object { return inv.objects[ref.Namespace][ref] }

// Put adds or replaces an object.
func (inv *Inventory) Put(o *Object) {
	ref := o.Ref()
	if inv.objects[ref.Namespace] == nil {
		inv.objects[ref.Namespace] = map[Ref]*Object{}
	}
	inv.unpair(inv.objects[ref.Namespace][ref])
	inv.objects[ref.Namespace][ref] = o
	if o.Governs != nil {
		paired := append(slices.Clone(inv.autoscalers[o.Key()]), o)
		slices.SortFunc(paired, func(a, b *Object) int {
			return cmp.Or(slices.Index(Kinds, a.Kind)-slices.Index(Kinds, b.Kind), strings.Compare(a.Name, b.Name))
		})
		inv.autoscalers[o.Key()] = paired
	}
}

// Remove forgets an object.
func (inv *Inventory) Remove(ref Ref) {
	inv.unpair(inv.Object(ref))
	if delete(inv.objects[ref.Namespace], ref); len(inv.objects[ref.Namespace]) == 0 {
		delete(inv.objects, ref.Namespace)
	}
}

func (inv *Inventory) unpair(o *Object) {
	if o != nil && o.Governs != nil {
		unlist(inv.autoscalers, o.Key(), o)
	}
}

func unlist[K, V comparable](index map[K][]V, key K, value V) {
	index[key] = slices.DeleteFunc(slices.Clone(index[key]), func(v V) bool { return v == value })
	if len(index[key]) == 0 {
		delete(index, key)
	}
}

// Key names the target that the object is part of.
func (o *Object) Key() Ref {
	if o.Governs != nil {
		return Ref{RefTo(o.Namespace, *o.Governs).GroupKind, o.Namespace, o.Governs.Name}
	}
	return o.Ref()
}

// Claim returns a claim, or nil.
func (inv *Inventory) Claim(key ClaimKey) *Claim { return inv.claims[key] }

// PutClaim adds or replaces a claim. One that is absent or unknown has no say.
func (inv *Inventory) PutClaim(c *Claim) {
	inv.RemoveClaim(c.ClaimKey)
	inv.claims[c.ClaimKey] = c
	if c.Absent || !c.aimed {
		return
	}
	if ref, ok := c.Named(); ok {
		inv.naming[ref] = append(inv.naming[ref], c)
	} else {
		inv.selecting[c.Namespace] = append(inv.selecting[c.Namespace], c)
	}
}

// RemoveClaim forgets a claim.
func (inv *Inventory) RemoveClaim(key ClaimKey) {
	c := inv.claims[key]
	if c == nil {
		return
	}
	delete(inv.claims, key)
	if ref, ok := c.Named(); ok {
		unlist(inv.naming, ref, c)
	} else {
		unlist(inv.selecting, c.Namespace, c)
	}
}

// Home is the namespace of a target's record.
func (inv *Inventory) Home(key Ref) string { return cmp.Or(key.Namespace, inv.operatorNamespace) }

// Target gathers what belongs to a key.
func (inv *Inventory) Target(key Ref) Target {
	t := Target{Key: key, Main: inv.Object(key)}
	if t.Main != nil && t.Main.Governs != nil { // part of another target
		return Target{Key: key}
	}
	t.Claims = slices.Clone(inv.naming[key])
	for _, o := range inv.autoscalers[key] {
		if t.Main != nil && t.Main.Kind.Shape != plan.Count {
			break // nothing that an autoscaler can scale
		}
		t.Claims = append(t.Claims, inv.naming[o.Ref()]...)
		switch {
		case o.Kind == HPA && o.Controller == ScaledObject.Kind:
			t.Delegate = o
		case t.Autoscaler == nil:
			t.Autoscaler = o
		default:
			t.Rivals = append(t.Rivals, o)
		}
	}
	selecting := slices.Concat(inv.selecting[""], inv.selecting[inv.Home(key)])
	if len(selecting) > 0 && !inv.excluded(t) {
		for _, c := range selecting {
			if inv.selects(c, t) {
				t.Claims = append(t.Claims, c)
			}
		}
	}
	// What a broken Schedule left asleep can be woken too.
	if slices.ContainsFunc(t.Claims, func(c *Claim) bool { return !c.Source.Override }) {
		for _, c := range inv.selecting[key.Namespace] {
			if len(c.Kinds) == 0 && t.Main != nil && c.selector.Matches(labels.Set(t.Main.Labels)) {
				t.Claims = append(t.Claims, c)
			}
		}
	}
	t.Claims = slices.DeleteFunc(t.Claims, func(c *Claim) bool { return c.Unknown != "" })
	slices.SortFunc(t.Claims, func(a, b *Claim) int { return strings.Compare(a.Source.ID, b.Source.ID) })
	return t
}

func (inv *Inventory) selects(c *Claim, t Target) bool {
	if c.namespaces != nil && t.Key.Namespace != "" && !c.namespaces.Matches(labels.Set(inv.namespaces[t.Key.Namespace])) {
		return false
	}
	if t.Key.Namespace != "" && c.Namespace == "" && c.namespaces == nil {
		return false
	}
	return t.Settable() != nil && t.Settable().Kind.takes(c) && slices.ContainsFunc(t.Objects(), c.selects)
}

func (k *Kind) takes(c *Claim) bool {
	for _, rule := range c.Source.Rules {
		if k.Shape.Takes(rule.Set) {
			return true
		}
	}
	return false
}

func (inv *Inventory) excluded(t Target) bool {
	if name := t.Key.Namespace; name != "" {
		labels, known := inv.namespaces[name]
		if !known || labels[v1alpha1.ExcludeLabel] == "true" || strings.HasPrefix(name, "kube-") {
			return true
		}
	}
	return slices.ContainsFunc(t.Objects(), func(o *Object) bool {
		itself := o.Namespace == inv.operatorNamespace && o.Kind == Deployment &&
			(o.Name == "tidetable" || o.Labels["app.kubernetes.io/name"] == "tidetable")
		return itself || o.Controller != "" || o.Labels[v1alpha1.ExcludeLabel] == "true"
	})
}

// KeysIn returns the keys of the targets that have an object in a namespace; "" is the cluster scope.
func (inv *Inventory) KeysIn(namespace string) []Ref {
	keys := make(map[Ref]struct{}, len(inv.objects[namespace]))
	for _, o := range inv.objects[namespace] {
		keys[o.Key()] = struct{}{}
	}
	return slices.Collect(maps.Keys(keys))
}

// Marked returns the keys of the targets that have an object which carries something of Tidetable's, in no order.
func (inv *Inventory) Marked() []Ref {
	keys := map[Ref]struct{}{}
	for _, objects := range inv.objects {
		for _, o := range objects {
			if o.Marked() {
				keys[o.Key()] = struct{}{}
			}
		}
	}
	return slices.Collect(maps.Keys(keys))
}

// Reach returns the keys of the targets that a claim is aimed at, in no order. A named one is there even if it is missing.
func (inv *Inventory) Reach(c *Claim) []Ref {
	if c == nil || c.Absent || c.Unknown != "" {
		return nil
	}
	if ref, ok := c.Named(); ok {
		if o := inv.Object(ref); o != nil {
			ref = o.Key()
		}
		return []Ref{ref}
	}
	namespaces := []string{c.Namespace}
	switch c.Namespace {
	case "":
		namespaces = slices.Collect(maps.Keys(inv.objects))
	case inv.operatorNamespace:
		namespaces = append(namespaces, "")
	}
	var keys []Ref
	for _, namespace := range namespaces {
		for _, key := range inv.KeysIn(namespace) {
			if t := inv.Target(key); len(c.Kinds) == 0 && slices.Contains(t.Claims, c) || !inv.excluded(t) && inv.selects(c, t) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}
