package spanner

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"cloud.google.com/go/spanner/admin/instance/apiv1/instancepb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/sizing"
)

// pass is one look at one object and its instance.
type pass struct {
	*reconciler
	object *v1alpha1.SpannerAutoscaler // its status is worked on in place
	stored *v1alpha1.SpannerAutoscaler // as the API server has it
	now    time.Time

	policy   *sizing.Policy
	problems problem.List
	remote   *remote
	instance *instancepb.Instance // nil until it has been read
	decision sizing.Decision
	sent     bool // UpdateInstance was called
}

func (p *pass) run(ctx context.Context) error {
	status := &p.object.Status
	status.DesiredProcessingUnits, status.CPU = 0, v1alpha1.SpannerCPU{}
	if p.policy, p.problems = sizing.Compile(&p.object.Spec, p.calendars); p.policy == nil {
		return newFault(barred, reasonInvalid, "%v", p.problems.Err())
	}
	id, err := p.identify(ctx, p.object)
	if err != nil {
		return err
	}
	if p.remote, err = p.google.reach(ctx, client.ObjectKeyFromObject(p.object), p.object.Spec.Instance, id); err != nil {
		return err
	}
	if err := p.observe(ctx); err != nil {
		return err
	}
	if err := p.yield(ctx); err != nil {
		return err
	}
	switch {
	case status.Resize != nil:
		p.awaitResize()
		return nil
	case p.instance.GetAutoscalingConfig() != nil:
		return p.steerLimits(ctx)
	}
	return p.steerSize(ctx)
}

// observe polls the resize under way and only then reads the instance, so that the size is never older than
// the news that the resize has ended.
func (p *pass) observe(ctx context.Context) error {
	ended, pollErr := p.pollResize(ctx)
	instance, err := p.remote.instance(ctx)
	switch {
	case err != nil:
		return callFault(err, permissionGet)
	case instance.GetInstanceType() == instancepb.Instance_FREE_INSTANCE:
		return newFault(barred, reasonFreeInstance, "spec.instance: a free trial instance cannot be resized; upgrade it to a paid one")
	case instance.GetState() == instancepb.Instance_CREATING || sizeOf(instance) == 0:
		return newFault(passing, reasonCreating, "the instance is still being created")
	}
	p.instance = instance
	p.noteSize(ended)
	return cmp.Or(pollErr, p.settleResize(ended))
}

// noteSize keeps status.lastResize, from which scaleDown.interval and usable metrics count.
func (p *pass) noteSize(ended *outcome) {
	size, last := sizeOf(p.instance), p.object.Status.LastResize
	var since time.Time
	switch {
	case last == nil && p.instance.GetUpdateTime() != nil:
		since = p.instance.GetUpdateTime().AsTime() // the last change of any kind, so no earlier than the last resize
	case last == nil:
	case last.ProcessingUnits == size:
		return
	case ended != nil && size == p.object.Status.Resize.ProcessingUnits && !ended.at.IsZero():
		since = ended.at
	default:
		since = p.now
	}
	if since.After(p.now) {
		since = p.now
	}
	p.object.Status.LastResize = &v1alpha1.SpannerLastResize{ProcessingUnits: size, Time: metav1.NewTime(since).Rfc3339Copy()}
}

func (p *pass) steerSize(ctx context.Context) error {
	in := sizing.Instance{Size: sizeOf(p.instance), Resized: p.object.Status.LastResize.Time.Time}
	var metricsErr error
	read := func(m metric, needed bool) (reading sizing.Reading) {
		// A raised floor does not wait for Monitoring, which may be slow or down.
		if needed && metricsErr == nil && in.Size >= p.policy.Min {
			reading, metricsErr = p.remote.read(ctx, m, in.Resized, p.now)
		}
		return reading
	}
	in.HighPriority = read(highPriorityCPU, p.policy.HighPriority > 0)
	in.Total = read(totalCPU, p.policy.Total > 0)
	in.Storage = read(storage, p.policy.Decide(in, p.now).Wanted < in.Size)
	p.object.Status.CPU = v1alpha1.SpannerCPU{HighPriority: in.HighPriority.Percent(), Total: in.Total.Percent()}

	p.decide(p.policy.Decide(in, p.now))
	if size := p.decision.Size; size != in.Size {
		return p.startResize(ctx, size, setSize(size), fmt.Sprintf("Resizing from %d to %d processing units", in.Size, size))
	}
	if metricsErr != nil {
		// An object without metrics still enforces its floor, so it keeps its claim.
		f := callFault(metricsErr, permissionMetrics)
		f.severity = min(f.severity, stalled)
		return f
	}
	return nil
}

func (p *pass) steerLimits(ctx context.Context) error {
	present := p.instance.GetAutoscalingConfig().GetAutoscalingLimits()
	limits, decision := p.policy.DecideLimits(limitsOf(present), sizeOf(p.instance), p.now)
	p.decide(decision)
	if limits == limitsOf(present) {
		return nil
	}
	return p.startResize(ctx, 0, setLimits(present, limits),
		fmt.Sprintf("Setting the managed autoscaler's limits to %d-%d processing units", limits.Min, limits.Max))
}

func (p *pass) decide(decision sizing.Decision) {
	p.decision, p.object.Status.DesiredProcessingUnits = decision, decision.Wanted
}

// capacity is what the instance can be relied on to have; 0 if unknown. During a shrink Google still reports
// the old size, and an Override that was ready on that would start its job as the capacity went away.
func (p *pass) capacity() int32 {
	size := sizeOf(p.instance)
	if resize := p.object.Status.Resize; resize != nil && resize.ProcessingUnits > 0 {
		return min(size, resize.ProcessingUnits)
	}
	return size
}

func (p *pass) belowMin() bool { return p.capacity() < p.policy.Min }
