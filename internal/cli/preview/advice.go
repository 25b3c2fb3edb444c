package preview

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/timeline"
)

// maxPerField is how many targets are named in the warnings about one field.
const maxPerField = 5

// advise returns the warnings that depend on both a source and its target.
func (p *Preview) advise(planned ledger.Planned) []manifest.Finding {
	var all []manifest.Finding
	for _, s := range planned.SkippedBy {
		if s.TargetName != "" {
			var problems problem.List
			problems.Warn(source.TargetPath, "%s is skipped: %s", planned.Key.Qualified(), planned.Skip.Message)
			all = append(all, p.sources[s.Key].doc.Findings(problems)...)
		}
	}
	if len(planned.Sources) == 0 {
		return all
	}
	obstacles := p.obstacles(planned)
	for _, s := range planned.Sources {
		var problems problem.List
		if planned.Plan != nil {
			problems = planned.Advise(s, planned.Records)
		}
		for _, text := range obstacles {
			problems.Warn(source.TargetPath, "%s", text)
		}
		all = append(all, p.sources[s.Key].doc.Findings(problems)...)
	}
	return all
}

// obstacles lists what would keep the plan from taking effect, or undo it.
func (p *Preview) obstacles(planned ledger.Planned) []string {
	texts := []string{planned.Blocked}
	if planned.Plan != nil {
		t := planned.Target
		if t.Main == nil && !p.live { // the workload may exist, though it is not among the files
			t.Main = &object.Object{}
		}
		texts = append(append(texts, t.Obstacle(planned.Records), t.WhyGuarded(planned.Records)), p.gitOpsAdvice(planned)...)
	}
	return lo.Compact(texts)
}

// gitOpsAdvice says how to keep a GitOps controller from reverting each field that the coming steps write.
func (p *Preview) gitOpsAdvice(planned ledger.Planned) []string {
	const lookAhead = 32
	owned := func(o *object.Object) bool {
		return slices.ContainsFunc(o.Fields, func(f object.Field) bool { return f.GitOps != "" })
	}
	if !slices.ContainsFunc(planned.Objects(), owned) {
		return nil
	}
	var all []string
	steps, _ := planned.Plan.Upcoming(p.options.Now, lookAhead)
	ahead := planned.Ahead(planned.Plan, planned.Records, nil, p.options.Now)
	for _, step := range steps {
		for _, desired := range planned.Desired(step.Answer, ahead, planned.Records) {
			if advice := desired.Object.GitOpsAdvice(desired.Field, true); desired.Held && !slices.Contains(all, advice) {
				all = append(all, advice)
			}
		}
	}
	return all
}

// reportAdvice adds the advice, but does not repeat itself for each of a selector's thousand targets.
func (p *Preview) reportAdvice(all []manifest.Finding) {
	type documentField struct {
		doc   *manifest.Document
		field string
	}
	fieldOf := func(f manifest.Finding) documentField { return documentField{f.Document, f.Field} }
	totals, shown := lo.CountValuesBy(all, fieldOf), map[documentField]int{}
	for _, a := range all {
		at := fieldOf(a)
		if shown[at]++; shown[at] == maxPerField && totals[at] > maxPerField {
			a.Message += fmt.Sprintf(" (and %d more warnings about this field)", totals[at]-maxPerField)
		}
		if shown[at] <= maxPerField {
			p.Findings = append(p.Findings, a)
		}
	}
}

// MissingInputs reports the Calendars and targets that a plan needs and that were not found. They do not make the manifests
// invalid, since those may be applied separately. A refusal means that there is no plan.
func (p *Preview) MissingInputs() []manifest.Finding {
	selecting := map[*source.Source]bool{}
	missing := map[*source.Source]*timeline.Target{}
	for _, t := range p.Targets {
		for _, s := range t.Sources {
			selecting[s] = true
			if t.Missing {
				missing[s] = t
			}
		}
	}
	skipped := map[*source.Source]*timeline.Target{}
	for _, t := range p.unscheduled {
		for _, s := range t.SkippedBy {
			skipped[s] = t
		}
	}
	var findings []manifest.Finding
	for _, s := range p.sortedSources() {
		var problems problem.List
		switch {
		case s.State == source.Absent || s.Key.Namespace == "" && !p.inScope(""):
		case s.State == source.Unknown:
			for _, use := range s.Calendars {
				if use.Calendar == nil && !p.live {
					problems.Refuse(use.Path, "Calendar %q is not among the files; add its manifest with another -f (kubectl get calendar %s -o yaml prints it)", use.Name, use.Name)
				}
			}
		case missing[s.Source] != nil && p.live:
			problems.Warn(source.TargetPath, "%s does not exist; the plan is what it would get", missing[s.Source].Qualified())
		case selecting[s.Source] || skipped[s.Source] != nil && s.TargetName != "":
		case skipped[s.Source] != nil:
			problems.Warn(source.TargetPath, "it selects nothing, and skips %s: %s", skipped[s.Source].Qualified(), skipped[s.Source].Skip)
		case p.live:
			problems.Warn(source.TargetPath, "it selects nothing")
		case s.Key.Kind == v1alpha1.KindClusterSchedule:
			problems.Warn(source.TargetPath, "it selects nothing among the files; add the manifests of its targets and of their Namespaces with another -f")
		default:
			problems.Warn(source.TargetPath, "it selects nothing among the files; add the manifests of its targets with another -f")
		}
		findings = append(findings, s.doc.Findings(problems)...)
	}
	return findings
}
