package preview

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/target"
)

// maxAlike is how many targets are named in the warnings about one field.
const maxAlike = 5

var targetPath = field.NewPath("spec", "target")

// advise returns the warnings that only show once a source meets its target.
func (p *Preview) advise(f ledger.Preview) []manifest.Finding {
	if len(f.Claims) == 0 {
		return nil
	}
	var all []manifest.Finding
	for _, o := range f.Objects() {
		if twice, ok := p.shadowed[o.Ref()]; ok {
			all = append(all, twice)
		}
	}
	hindrances := p.hindrances(f)
	for _, c := range f.Claims {
		var problems problem.List
		if f.Plan != nil {
			problems = f.Advise(c, f.Accounts)
		}
		for _, text := range hindrances {
			problems.Warn(targetPath, "%s", text)
		}
		all = append(all, p.sources[c.ClaimKey].doc.Findings(problems)...)
	}
	return all
}

// hindrances says what would defeat or undo the plan.
func (p *Preview) hindrances(f ledger.Preview) []string {
	texts := []string{f.Blocked}
	if f.Plan != nil {
		t := f.Target
		if t.Main == nil && !p.live { // the workload is only not among the files
			t.Main = &target.Object{}
		}
		texts = append(append(texts, t.Obstacle(f.Accounts), t.Guard()), p.cures(f)...)
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// cures names what a GitOps controller needs for each field that the coming steps write, beside the chart's webhook.
func (p *Preview) cures(f ledger.Preview) []string {
	const lookAhead = 32
	owned := func(o *target.Object) bool {
		return slices.ContainsFunc(o.Fields, func(f target.Field) bool { return f.GitOps != "" })
	}
	if !slices.ContainsFunc(f.Objects(), owned) {
		return nil
	}
	var cures []string
	steps, _ := f.Plan.Upcoming(p.options.Now, lookAhead)
	ahead := f.Ahead(f.Plan, f.Accounts, nil, p.options.Now)
	for _, step := range steps {
		for _, want := range f.Wants(step.Answer, ahead, f.Accounts) {
			if cure := want.Object.GitOpsCure(want.Field, true); want.Held && !slices.Contains(cures, cure) {
				cures = append(cures, cure)
			}
		}
	}
	return cures
}

// reportAdvice adds the advice, but does not repeat itself for each of a selector's thousand targets.
func (p *Preview) reportAdvice(all []manifest.Finding) {
	type place struct {
		doc   *manifest.Document
		field string
	}
	totals, said := map[place]int{}, map[place]int{}
	for _, a := range all {
		totals[place{a.Document, a.Field}]++
	}
	for _, a := range all {
		at := place{a.Document, a.Field}
		if said[at]++; said[at] == maxAlike && totals[at] > maxAlike {
			a.Message += fmt.Sprintf(" (and %d more warnings about this field)", totals[at]-maxAlike)
		}
		if said[at] <= maxAlike {
			p.Findings = append(p.Findings, a)
		}
	}
}

// Gaps are what a plan needs and the objects lack. They say nothing against the objects, which may be applied apart.
// A refusal means that there is no plan.
func (p *Preview) Gaps() []manifest.Finding {
	reached := map[*target.Claim]bool{}
	missing := map[*target.Claim]*Target{}
	for _, t := range p.Targets {
		for _, c := range t.Claims {
			if reached[c] = true; t.Missing {
				missing[c] = t
			}
		}
	}
	var gaps []manifest.Finding
	for _, s := range p.sortedSources() {
		var problems problem.List
		switch {
		case s.Absent || s.Namespace == "" && !p.shows(""):
		case s.Unknown != "":
			for _, use := range s.calendars {
				if _, given := p.calendars[use.name]; !given && !p.live {
					problems.Refuse(use.path, "Calendar %q is not among the files; add its manifest with another -f (kubectl get calendar %s -o yaml prints it)", use.name, use.name)
				}
			}
		case missing[s.Claim] != nil && p.live:
			problems.Warn(targetPath, "%s does not exist; the plan is what it would get", missing[s.Claim].Qualified())
		case reached[s.Claim]:
		case p.live:
			problems.Warn(targetPath, "it selects nothing")
		case s.Kind == v1alpha1.KindClusterSchedule:
			problems.Warn(targetPath, "it selects nothing among the files; add the manifests of its targets and of their Namespaces with another -f")
		default:
			problems.Warn(targetPath, "it selects nothing among the files; add the manifests of its targets with another -f")
		}
		gaps = append(gaps, s.doc.Findings(problems)...)
	}
	return gaps
}
