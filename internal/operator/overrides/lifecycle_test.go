package overrides

import (
	"errors"
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/operator/cache"
	"tidetable.dev/tidetable/internal/operator/status"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

var errForbidden = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no role"))

func hold() *build.OverrideBuilder {
	return build.Override("hold", build.Min(5)).Target("Deployment", "web")
}

func cached(b build.Builder) cache.Source {
	return cache.Source{Source: fixture.Source(b), Object: fixture.Typed(b)}
}

func done(o *v1alpha1.Override) { o.Spec.Done = true }

func TestNextStep(t *testing.T) {
	nineToFive := func() *build.OverrideBuilder { return hold().From(fixture.Hour(9)).Until(fixture.Hour(17)) }
	whileJob := func() *build.OverrideBuilder { return hold().From(fixture.Hour(9)).WhileJob("reindex") }
	absentSinceTen := v1alpha1.OverrideStatus{JobAbsentSince: status.Time(fixture.Hour(10))}
	finishedAtTen := v1alpha1.OverrideStatus{Phase: v1alpha1.OverrideFinished, EndTime: status.Time(fixture.Hour(10))}
	for name, c := range map[string]struct {
		override build.Builder
		status   v1alpha1.OverrideStatus
		job      job
		hour     float64
		want     string
	}{
		"before its start":         {override: nineToFive(), hour: 8, want: "Pending until 09:00"},
		"at its start":             {override: nineToFive(), hour: 9, want: "Active until 17:00"},
		"at its end":               {override: nineToFive(), hour: 17, want: "set done"},
		"with no end":              {override: hold(), hour: 9, want: "Active"},
		"with a length":            {override: hold().For("2h"), hour: 1, want: "set from"},
		"invalid":                  {override: nineToFive().TTL("soon"), hour: 18, want: "Pending"},
		"ended early":              {override: nineToFive().TTL("1h").With(done), hour: 10, want: "Finished until 11:00"},
		"ended a while ago":        {override: nineToFive().TTL("1h").With(done), status: finishedAtTen, hour: 10.5, want: "Finished until 11:00"},
		"past its time to live":    {override: nineToFive().TTL("1h").With(done), status: finishedAtTen, hour: 11, want: "delete"},
		"its Job runs":             {override: whileJob(), status: absentSinceTen, job: job{running: true}, hour: 11, want: "Active"},
		"its Job finished":         {override: whileJob(), job: job{finished: fixture.Hour(10)}, hour: 10, want: "set done"},
		"an earlier run finished":  {override: whileJob(), job: job{finished: fixture.Hour(8)}, hour: 10, want: "Active until 10:05"},
		"its Job is not due yet":   {override: whileJob(), hour: 8, want: "Pending until 09:00"},
		"its Job stays absent":     {override: whileJob(), status: absentSinceTen, hour: 11, want: "set done"},
		"its Job cannot be listed": {override: whileJob(), status: absentSinceTen, job: job{err: errForbidden}, hour: 11, want: "Active"},
	} {
		s := cached(c.override)
		override := s.Object.(*v1alpha1.Override)
		override.Status = c.status
		var got string
		switch step := nextStep(override, s.Source, c.job, fixture.Hour(c.hour)); {
		case step.delete:
			got = "delete"
		case step.edited != nil && step.edited.Spec.Done:
			got = "set done"
		case step.edited != nil && step.edited.Spec.From.Time.Equal(fixture.Monday):
			got = "set from"
		case step.requeueAt.IsZero():
			got = string(step.status.Phase)
		default:
			got = fmt.Sprint(step.status.Phase, " until ", step.requeueAt.UTC().Format("15:04"))
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestReady(t *testing.T) {
	for _, c := range []struct {
		override       build.Builder
		phase          v1alpha1.OverridePhase
		job            job
		targets, ready int32
		want           string
	}{
		{hold(), v1alpha1.OverrideActive, job{}, 2, 2, "True CapacityReady"},
		{hold(), v1alpha1.OverrideActive, job{}, 2, 1, "False WaitingForCapacity"},
		{hold(), v1alpha1.OverridePending, job{}, 2, 2, "False Pending"},
		{hold().With(done), v1alpha1.OverrideFinished, job{}, 0, 0, "False Finished"},
		{hold().For("soon"), v1alpha1.OverridePending, job{}, 0, 0, "False Invalid"},
		{hold(), v1alpha1.OverrideActive, job{err: errForbidden}, 2, 2, "False JobUnreadable"},
		{hold().Select("Deployment"), v1alpha1.OverrideActive, job{}, 0, 0, "False TargetMissing"},
		{build.Override("wake", build.Original()).Select(), v1alpha1.OverrideActive, job{}, 0, 0, "True CapacityReady"},
	} {
		next := &v1alpha1.OverrideStatus{Phase: c.phase}
		addTargets(next, &status.Summary{Source: cached(c.override), Targets: c.targets, ReadyTargets: c.ready}, c.job, fixture.Monday)
		if got := fmt.Sprint(next.Conditions[0].Status, " ", next.Conditions[0].Reason); got != c.want {
			t.Errorf("%s: got %q, want %q", fixture.JSON(c.override), got, c.want)
		}
	}
}

func TestAJobThatIsDeletedAsItFinishesEndsItsOverride(t *testing.T) {
	s, enqueued := cached(hold().From(fixture.Hour(9)).WhileJob("reindex")), 0
	jobs := newJobs(clocktesting.NewFakePassiveClock(fixture.Hour(10)), func() []cache.Source { return []cache.Source{s} }, func(source.Key) { enqueued++ })
	name := client.ObjectKey{Namespace: fixture.Namespace, Name: "reindex"}
	jobs.set(name, job{running: true})
	jobs.listed(nil)
	jobs.set(client.ObjectKey{Namespace: "other", Name: "reindex"}, job{running: true})
	jobs.set(name, job{finished: fixture.Hour(8)}) // by a clock that is behind
	jobs.set(name, job{})
	if got := jobs.of(s); !got.finishedAfter(s.Lifetime.From) || enqueued != 3 {
		t.Errorf("got %+v after %d events", got, enqueued)
	}
	if s.Object.SetUID("recreated"); jobs.of(s) != (job{}) {
		t.Error("the Job also ends a new Override of the same name")
	}
}
