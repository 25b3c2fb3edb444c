package ui

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"

	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/savings"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/timeline"
	"tidetable.dev/tidetable/internal/operator/cache"
	"tidetable.dev/tidetable/internal/parallel"
	"tidetable.dev/tidetable/internal/render"
)

const (
	// planLength is how much is shown, from the start of the present hour.
	planLength = 7 * 24 * time.Hour
	// maxWork keeps one tenant's rules from slowing the page for all.
	maxWork    = 20_000
	maxNotices = 5
)

// namespacePlan is what the page gets of one namespace.
type namespacePlan struct {
	Name string `json:"name"`
	// Version is a hash of the rest, and so the same on every replica.
	Version string   `json:"version"`
	Notices []string `json:"notices"`
	// Wakes are in the order of their ends.
	Wakes []wake          `json:"wakes"`
	Plan  json.RawMessage `json:"plan"`

	pause *source.Pause
}

// wake is an Override that gives a whole namespace its originals. Instants are Unix seconds.
type wake struct {
	Name   string `json:"name"`
	Author string `json:"author,omitempty"`
	From   int64  `json:"from"`
	Until  int64  `json:"until,omitempty"`
}

// plans has the plan of each namespace, for all viewers. One is worked out again when it is asked for after a change.
type plans struct {
	cache  *cache.Cache
	clock  clock.PassiveClock
	prices savings.Prices

	changedMu  sync.Mutex
	changed    sets.Set[string]
	allChanged bool

	mu          sync.Mutex
	from        time.Time
	byNamespace map[string]*namespacePlan
}

// start needs a cache that has synced.
func (p *plans) start() {
	p.changed = sets.New[string]()
	p.cache.OnTargets.Add(func(keys []object.Ref) {
		for _, key := range keys {
			p.cache.ForgetDeletedRecord(key) // only a writer needs to remember one
			p.markChanged(key.Namespace, false)
		}
	})
	p.cache.OnReadiness.Add(func(key object.Ref) { p.markChanged(key.Namespace, false) })
	p.cache.OnSource.Add(func(key source.Key) { p.markChanged(key.Namespace, key.Namespace == "") })
	p.cache.OnRecheck.Add(func(matches func(object.Ref) bool) {
		for _, key := range p.cache.TargetKeys() {
			if matches(key) {
				p.markChanged(key.Namespace, false)
			}
		}
	})
	p.cache.OnKind.Add(func(schema.GroupKind) { p.markChanged("", true) })
	p.current()
}

func (p *plans) markChanged(namespace string, all bool) {
	p.changedMu.Lock()
	defer p.changedMu.Unlock()
	p.changed.Insert(namespace)
	p.allChanged = p.allChanged || all
}

func (p *plans) takeChanged() (changed sets.Set[string], all bool) {
	p.changedMu.Lock()
	defer p.changedMu.Unlock()
	changed, all, p.changed, p.allChanged = p.changed, p.allChanged, sets.New[string](), false
	return changed, all
}

// current returns the plans of the namespaces that have anything to show, and when they start. None may be modified.
func (p *plans) current() (map[string]*namespacePlan, time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := p.clock.Now()
	changed, all := p.takeChanged()
	if from := now.Truncate(time.Hour); !from.Equal(p.from) {
		p.from, all = from, true
	}
	for name, plan := range p.byNamespace {
		if all || plan.pause != nil && !plan.pause.LastsAt(now) {
			changed.Insert(name)
		}
	}
	if changed.Len() == 0 && !all {
		return p.byNamespace, p.from
	}
	keys := lo.GroupBy(p.cache.TargetKeys(), func(key object.Ref) string { return key.Namespace })
	if all {
		changed.Insert(lo.Keys(keys)...)
	}
	names := changed.UnsortedList()
	fresh := make([]*namespacePlan, len(names))
	parallel.For(len(names), func(i int) { fresh[i] = p.plan(names[i], keys[names[i]]) })
	p.byNamespace = lo.OmitByKeys(p.byNamespace, names)
	maps.Copy(p.byNamespace, lo.KeyBy(lo.Compact(fresh), func(plan *namespacePlan) string { return plan.Name }))
	return p.byNamespace, p.from
}

// plan returns nil for a namespace with nothing to show.
func (p *plans) plan(namespace string, keys []object.Ref) *namespacePlan {
	shown := render.Plan{From: p.from, Until: p.from.Add(planLength), Zone: time.UTC, Prices: p.prices}
	plan, notices, wakes := &namespacePlan{Name: namespace}, sets.New[string](), sets.New[*source.Source]()
	for _, t := range p.cache.Timelines(keys) {
		switch {
		case p.notPermitted(t):
		case t.Blocked != "":
			notices.Insert("Some targets cannot be shown: " + t.Blocked)
		case !t.Scheduled():
		case t.Work(shown.From, shown.Until) > maxWork:
			notices.Insert(t.String() + " changes too often to be drawn; tidetable plan shows a shorter time.")
		default:
			shown.Targets, plan.pause = append(shown.Targets, t), t.Pause
			wakes.Insert(lo.Filter(t.Sources, func(s *source.Source, _ int) bool { return s.WakesAll() })...)
		}
	}
	for _, p := range timeline.CheckRange(shown.Targets, shown.From, shown.Until) {
		notices.Insert(p.String() + ".")
	}
	if len(shown.Targets) == 0 && notices.Len() == 0 {
		return nil
	}
	slices.SortFunc(shown.Targets, func(a, b *timeline.Target) int { return a.Compare(b.Ref) })
	plan.Notices, plan.Wakes, plan.Plan = sets.List(notices)[:min(notices.Len(), maxNotices)], wakesOf(wakes), json.RawMessage(shown.LiveData())
	plan.Version = fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q %v %s", plan.Notices, plan.Wakes, plan.Plan)))
	return plan
}

// notPermitted reports whether the operator leaves a target alone for want of a right, which the server may have.
func (p *plans) notPermitted(t *timeline.Target) bool {
	return slices.ContainsFunc(t.Sources, func(s *source.Source) bool {
		stored, exists := p.cache.Source(s.Key)
		return exists && slices.Contains(source.NotPermitted(stored.Object), t.GroupKind.String())
	})
}

func wakesOf(overrides sets.Set[*source.Source]) []wake {
	wakes := lo.Map(overrides.UnsortedList(), func(s *source.Source, _ int) wake {
		return wake{s.Key.Name, s.Author, s.Lifetime.From.Unix(), max(0, s.Lifetime.Until.Unix())}
	})
	slices.SortFunc(wakes, func(a, b wake) int {
		return cmp.Or(cmp.Compare(cmp.Or(a.Until, math.MaxInt64), cmp.Or(b.Until, math.MaxInt64)), cmp.Compare(a.Name, b.Name))
	})
	return wakes
}
