package main

import (
	"fmt"
	"log"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// fallTime is how long after a window's end a request counts towards its fall. Any other counts towards a raise.
const fallTime = 10 * time.Second

// outcome is how one Deployment met one window.
type outcome struct {
	raise
	start time.Time
}

func (o outcome) lateness() time.Duration { return o.ready.Sub(o.start) }

func (o outcome) startUp() time.Duration { return o.ready.Sub(o.written) }

func (o outcome) onTime() bool { return o.lateness() <= 0 }

func (o outcome) notTooEarly() bool { return -o.lateness() <= o.startUp()/4+10*time.Second }

func count[T any](items []T, matches func(T) bool) (n int) {
	for _, item := range items {
		if matches(item) {
			n++
		}
	}
	return n
}

// outcomes leaves out a Deployment unless it was raised exactly once for the window, and became ready before it fell.
func (t *trial) outcomes(namespace string, start time.Time) (outcomes []outcome) {
	for i := range t.workloads {
		key := types.NamespacedName{Namespace: namespace, Name: appName(i)}
		raises := slices.DeleteFunc(slices.Clone(t.seen.raises[key]), func(r raise) bool {
			return r.written.Before(start.Add(-t.gap())) || r.written.After(start.Add(windowLength))
		})
		if len(raises) != 1 || raises[0].ready.IsZero() {
			log.Printf("  %s missed the window at %s: raised at %v", key, start.Format(time.TimeOnly),
				each(raises, func(r raise) string { return r.written.Format(time.TimeOnly) }))
			continue
		}
		outcomes = append(outcomes, outcome{raises[0], start})
	}
	return outcomes
}

// podSeconds is how long the pods that were created for a window existed before its start, for each Deployment.
func (t *trial) podSeconds(namespace string, start time.Time) (seconds float64) {
	for _, created := range t.seen.pods[namespace] {
		if early := start.Sub(created); early > 0 && early < t.gap() {
			seconds += early.Seconds()
		}
	}
	return seconds / float64(t.workloads)
}

// nodesAtFirstRaise is how many nodes were left over when a window's first raise was written.
func (t *trial) nodesAtFirstRaise(pool string, outcomes []outcome) int {
	first := slices.MinFunc(outcomes, func(a, b outcome) int { return a.written.Compare(b.written) }).written
	return count(t.seen.nodesAdded[pool], first.After) - count(t.seen.nodesRemoved[pool], first.After)
}

func (t *trial) report(c contender, starts []time.Time) {
	t.seen.Lock()
	defer t.seen.Unlock()
	subject := fmt.Sprintf("%s, %d Deployments", c.name, t.workloads)
	if t.karpenter {
		subject += ", nodes from Karpenter"
	}
	var all []outcome
	leftOver := 0
	for _, start := range starts {
		if outcomes := t.outcomes(c.namespace, start); len(outcomes) > 0 {
			log.Printf("  %s at %s: ready %s", c.namespace, start.Format(time.TimeOnly), spread(each(outcomes, outcome.lateness), showTime))
			all, leftOver = append(all, outcomes...), leftOver+t.nodesAtFirstRaise(c.namespace, outcomes)
		}
	}
	windows := t.workloads * len(starts)
	share := func(n int) string {
		return fmt.Sprintf("%.1f%%: %d of %d windows", 100*float64(n)/float64(windows), n, windows)
	}
	if len(all) < windows {
		t.add(subject, "Not raised once, or never ready; left out of the times", share(windows-len(all)), "0")
	}
	if len(all) == 0 {
		return
	}
	t.add(subject, "Start-up, from the write to ready", spread(each(all, outcome.startUp), showTime), "")
	t.add(subject, "Ready time minus the window's start", spread(each(all, outcome.lateness), showTime), "")
	if c.namespace == autoLead.namespace {
		t.add(subject, "Ready by the edge", share(count(all, outcome.onTime)), "95%")
		t.add(subject, "Early by at most a quarter of the start-up, plus 10 s", share(count(all, outcome.notTooEarly)), "100%")
	} else {
		t.add(subject, "Ready by the edge", share(count(all, outcome.onTime)), "")
	}
	t.add(subject, "Pod-seconds before the window, for each Deployment",
		spread(each(starts, func(start time.Time) float64 { return t.podSeconds(c.namespace, start) }), showNumber), "")
	if t.karpenter {
		t.add(subject, "Nodes left over from the window before", fmt.Sprint(leftOver), "0")
	}
	if t.operator != nil {
		t.reportRequests(subject, c.namespace, starts)
	}
}

func (t *trial) reportRequests(subject, namespace string, starts []time.Time) {
	own := t.operator.where(func(r *request) bool { return r.Object.Namespace == namespace })
	add := func(edge string, from, until time.Duration) {
		var all requests
		perTarget := each(starts, func(start time.Time) float64 {
			made := own.between(start.Add(from), start.Add(until))
			all = append(all, made...)
			return float64(len(made)) / float64(t.workloads)
		})
		log.Printf("  for every %s together: %v", edge, all.kinds())
		t.add(subject, "Requests for a "+edge+", for each target", spread(perTarget, showNumber), "")
	}
	add("raise", fallTime-t.gap(), windowLength)
	add("fall", windowLength, windowLength+fallTime)
}
