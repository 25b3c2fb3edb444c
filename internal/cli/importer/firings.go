package importer

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/robfig/cron/v3"
	"github.com/samber/lo"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
)

// firing is a rule of a tool that writes once each time that a cron fires, as Karmada and CronHPA do.
type firing struct {
	origin  fieldRef // the rule or job
	name    string
	when    v1alpha1.Window // with `at`
	parsed  *cron.SpecSchedule
	date    time.Time // on the controller's clock, if it fires only once
	set     v1alpha1.Settings
	suspend bool
}

// byTarget groups objects by their scaleTargetRef, since a firing of one ends those of the others.
func (in *input) byTarget(docs []*manifest.Document) [][]*manifest.Document {
	return lo.PartitionBy(docs, in.scaleTargetOf)
}

// scheduleFirings adds a Schedule in which the latest firing holds. Like the old tools, it does not undo a manual change.
func (c *conversion) scheduleFirings(sb scheduleBuilder, firings []firing) {
	if c.refused() {
		return
	}
	sb.OnDrift = v1alpha1.DriftKeep
	if len(firings) > maxRules {
		c.refuse(specOf(sb.importedFrom[0]), "%d rules for one target are more than the limit of %d; join some by listing their times in one cron", len(firings), maxRules)
		return
	}
	c.warnOfScale(specOf(sb.importedFrom[0]).child("scaleTargetRef"), sb.Target)
	tied := c.warnOfTies(firings)
	if tied || !c.asOneWindow(&sb, firings) {
		for _, f := range firings {
			sb.addRule(f.origin, v1alpha1.Rule{Name: f.name, When: &f.when, Set: f.set, Suspend: f.suspend})
		}
	}
	c.addSchedule(&sb)
}

func (c *conversion) warnOfTies(firings []firing) (tied bool) {
	for i := range firings {
		for j := range i {
			a, b := &firings[j], &firings[i]
			if !a.suspend && !b.suspend && slices.Equal(a.when.Dates, b.when.Dates) && !reflect.DeepEqual(a.set, b.set) && coincide(a, b) {
				c.warn(b.origin.child("schedule"), "fires in the same minute as %q, so the last to write won; now the larger value does", a.name)
				tied = true
				break
			}
		}
	}
	return tied
}

// asOneWindow writes a plain pair of firings as a default and one `during`, if that says the same.
func (c *conversion) asOneWindow(sb *scheduleBuilder, firings []firing) bool {
	special := func(f firing) bool { return f.suspend || len(f.when.Except)+len(f.when.Dates) > 0 }
	if len(firings) != 2 || slices.ContainsFunc(firings, special) || firings[0].when.TimeZone != firings[1].when.TimeZone {
		return false
	}
	size := func(f firing) int32 { return *cmp.Or(f.set.Replicas, f.set.Min, f.set.Max) }
	inside, usual := firings[0], firings[1]
	// A low default with only a max could push the min down, where it would stay during the window.
	if onlyMax := usual.set.Max != nil && usual.set.Min == nil; size(inside) < size(usual) != onlyMax {
		inside, usual = usual, inside
	}
	span := c.simplify(v1alpha1.Span{Start: inside.when.At, End: usual.when.At, TimeZone: inside.when.TimeZone})
	if span.During == "" {
		return false
	}
	sb.Default = &usual.set
	sb.addRule(inside.origin, v1alpha1.Rule{Name: inside.name, When: when(span), Set: inside.set})
	return true
}
