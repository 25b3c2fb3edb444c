package spanner

import (
	"testing"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/fakespanner"
	"tidetable.dev/tidetable/test/framework"
)

func TestGrowthGetsWhatTheQuotaAllowsAndTheRestLater(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 1000, Quota: 7000})
	e.Apply(bounded(10000, 10000))
	e.run(time.Minute)
	e.wantSizes(6000)
	framework.Equal(t, "wanted size", e.want(e.orders, false, "Resizing", "6000").DesiredProcessingUnits, 10000)
	e.wantCondition(v1alpha1.ConditionScalingLimited, "quota", "10000")

	e.run(9 * time.Minute)
	e.wantSizes(6000, 7000)
	framework.Equal(t, "size", e.want(e.orders, false, reasonQuotaExceeded, "10000").ProcessingUnits, 7000)
	e.wantCalls("UpdateInstance", 2+3+3) // 10 and 6 nodes; 10, 8 and 7; 10, 9 and 8

	e.restart()
	e.reconcile(e.orders)
	e.wantCalls("UpdateInstance", 8+2) // at the quota, only all or one more node is asked for

	e.google.Edit("orders", func(i *fakespanner.Instance) { i.Quota = 9000 })
	e.run(11 * time.Minute)
	e.wantSizes(6000, 7000, 8000, 9000)

	e.google.Edit("orders", func(i *fakespanner.Instance) { i.Quota = 0 })
	e.run(10 * time.Minute)
	e.wantSizes(6000, 7000, 8000, 9000, 10000)
	e.want(e.orders, true, "Steady")
	e.wantNoCondition(v1alpha1.ConditionScalingLimited)
}

func TestGrowthByCPUIsLimitedUntilTheLoadFalls(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 2000, Quota: 3000, Load: constant(2900, 0)})
	e.Apply(byCPU())
	e.run(6 * time.Minute)
	e.wantSizes(3000)
	e.want(e.orders, true, "WaitingForMetrics")
	e.wantCondition(v1alpha1.ConditionScalingLimited, "5000")

	e.google.Edit("orders", func(i *fakespanner.Instance) { i.Load = constant(1700, 0) })
	e.run(10 * time.Minute)
	e.want(e.orders, true, "Steady")
	e.wantNoCondition(v1alpha1.ConditionScalingLimited)
}

func TestAManagedMinGetsWhatTheQuotaAllows(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 1000, Quota: 3000, Autoscaling: managed(t, 1, 10, "")})
	e.Apply(bounded(8000, 50000))
	e.run(6 * time.Minute)
	e.wantLimits(3000, 30000)
	e.want(e.orders, false, reasonQuotaExceeded, "8000")

	e.google.Edit("orders", func(i *fakespanner.Instance) { i.Quota = 0 })
	e.run(10 * time.Minute)
	e.wantLimits(8000, 50000)
	e.wantNoCondition(v1alpha1.ConditionScalingLimited)
}

func TestTooManyRequestsAreNotAnsweredWithMore(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 1000})
	e.google.Intercept("UpdateInstance", fakespanner.RateLimited)
	e.Apply(floor4k())
	framework.Equal(t, "the wait", e.reconcile(e.orders), firstRetry)
	e.wantCalls("UpdateInstance", 1)
	e.want(e.orders, false, reasonQuotaExceeded, "too many requests")
	e.wantNoCondition(v1alpha1.ConditionScalingLimited)
}

func TestEachSmallerSizeIsStoredBeforeItIsSent(t *testing.T) {
	e := newEnv(t, fakespanner.Instance{Size: 1000, Quota: 3000})
	e.denyOperations() // so only the stored resize can tell
	e.google.Intercept("UpdateInstance", lostReply)
	e.Apply(floor4k())
	e.restartWith(e.dyingAfter(2, false), e.Operator().Client)
	e.reconcile(e.orders)
	e.restart()
	e.run(4 * time.Minute)
	framework.Equal(t, "the stored size", e.want(e.orders, false, "Resizing").Resize.ProcessingUnits, 3000)
	e.wantCalls("UpdateInstance", 2)
}
