package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"tidetable.dev/tidetable/test/controlplane"
)

const (
	// silence is how long the operator must make no request for its bookkeeping to count as finished.
	silence = time.Second
	// stall is how long it may make none while something is still expected of it.
	stall = 45 * time.Second
	// longest is how long anything may take, however busy it is.
	longest = 10 * time.Minute
)

type (
	request  = controlplane.Request
	requests []request
)

func isTargetWrite(r *request) bool {
	return r.Wrote() && (r.Object.Subresource == "scale" || r.Object.Subresource == "" && (r.Object.Resource == "horizontalpodautoscalers" || r.Object.Resource == database.Kind.Resource))
}

func isScheduleStatus(r *request) bool {
	return r.Wrote() && r.Object.Subresource == "status" && strings.HasSuffix(r.Object.Resource, "schedules")
}

func (rs requests) where(keep func(*request) bool) requests {
	var kept requests
	for i := range rs {
		if keep(&rs[i]) {
			kept = append(kept, rs[i])
		}
	}
	return kept
}

// between keeps the requests that were received in [from, until).
func (rs requests) between(from, until time.Time) requests {
	return rs.where(func(r *request) bool { return !r.Received.Before(from) && r.Received.Before(until) })
}

func (rs requests) first() time.Time { return slices.MinFunc(rs, byFinish).Finished }

func (rs requests) last() time.Time { return slices.MaxFunc(rs, byFinish).Finished }

func byFinish(a, b request) int { return a.Finished.Compare(b.Finished) }

// kinds counts the requests by verb, resource and code.
func (rs requests) kinds() map[string]int {
	counts := map[string]int{}
	for _, r := range rs {
		counts[fmt.Sprint(r.Verb, " ", path.Join(r.Object.Resource, r.Object.Subresource), " ", r.Response.Code)]++
	}
	return counts
}

// traffic is one user's requests, leases and watches aside. It reads the audit log, since a watch would compete for the cores.
type traffic struct {
	requests
	audit *controlplane.Audit
	user  string
}

func (f *fleet) watchTraffic(user string) (*traffic, error) {
	audit, err := f.OpenAudit()
	return &traffic{audit: audit, user: user}, err
}

// read takes in what has happened since the last call.
func (t *traffic) read() error {
	fresh, err := t.audit.Read()
	t.requests = append(t.requests, requests(fresh).where(func(r *request) bool {
		return r.User.Username == t.user && r.Verb != "watch" && r.Object.Resource != "leases"
	})...)
	return err
}

func (t *traffic) pauseAndRead(ctx context.Context) error {
	return errors.Join(controlplane.SleepUntil(ctx, time.Now().Add(100*time.Millisecond)), t.read())
}

var errStalled = errors.New("gave up waiting")

// await waits until that many objects have had a matching request that finished after an instant. It returns each
// object's first, also when it gives up.
func (t *traffic) await(ctx context.Context, since time.Time, matches func(*request) bool, objects int) (requests, error) {
	var found requests
	seen, progress := map[string]bool{}, since
	for next := 0; ; {
		for ; next < len(t.requests); next++ {
			r := &t.requests[next]
			if r.Finished.Before(since) {
				continue
			}
			progress = time.Now()
			if key := r.Object.Resource + "/" + r.Object.Name; matches(r) && !seen[key] {
				seen[key], found = true, append(found, *r)
			}
		}
		if len(found) >= objects {
			return found, nil
		}
		err := t.pauseAndRead(ctx)
		if _, bounded := ctx.Deadline(); !bounded && (next == len(t.requests) && time.Since(progress) > stall || time.Since(since) > longest) {
			err = errStalled
		}
		if err != nil {
			return found, fmt.Errorf("%d of %d objects written: %w; the requests were %v", len(found), objects, err, t.between(since, time.Now()).kinds())
		}
	}
}

// awaitUntil is await with a deadline, in place of giving up when nothing happens.
func (t *traffic) awaitUntil(ctx context.Context, since, deadline time.Time, matches func(*request) bool, objects int) (requests, error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	return t.await(ctx, since, matches, objects)
}

// settle waits until that many Schedules have had their status written after an instant, and then for silence.
// It returns when the last request ended.
func (t *traffic) settle(ctx context.Context, since time.Time, schedules int) (time.Time, error) {
	if _, err := t.await(ctx, since, isScheduleStatus, schedules); err != nil {
		return time.Time{}, fmt.Errorf("status: %w", err)
	}
	for limit := time.Now().Add(controlplane.Patience); time.Since(t.last()) < silence; {
		if time.Now().After(limit) {
			return time.Time{}, fmt.Errorf("the operator does not fall silent: %v", t.between(limit.Add(-stall), limit).kinds())
		}
		if err := t.pauseAndRead(ctx); err != nil {
			return time.Time{}, err
		}
	}
	return t.last(), nil
}
