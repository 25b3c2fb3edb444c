package spanner

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"cloud.google.com/go/longrunning/autogen/longrunningpb"
	"cloud.google.com/go/spanner/admin/instance/apiv1/instancepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/sizing"
	"tidetable.dev/tidetable/test/framework"
)

// reconciling is a reconciliation at noon that has read an instance of a size, or none if the size is 0.
// It has no client, so it can only decide.
func reconciling(a autoscaler, size int32, resize *v1alpha1.SpannerResize) *reconciliation {
	r := newReconciler(nil, nil, nil, nil, Options{Insecure: true})
	r.events = events.NewFakeRecorder(10)
	rc := &reconciliation{reconciler: r, object: a.Obj(), stored: a.Obj(), now: noon}
	rc.object.Status.Resize = resize
	rc.policy, rc.problems = sizing.Compile(&rc.object.Spec, nil)
	if size > 0 {
		rc.instance = &instancepb.Instance{ProcessingUnits: size}
	}
	return rc
}

func named(size int32) *v1alpha1.SpannerResize {
	return &v1alpha1.SpannerResize{ProcessingUnits: size, Operation: "operations/1"}
}

func unnamed(size int32) *v1alpha1.SpannerResize {
	return &v1alpha1.SpannerResize{ProcessingUnits: size}
}

func failedCall(code codes.Code) *conditionError {
	return callError(status.Error(code, "no"), permissionGet)
}

// conditionsOf lists an object's conditions in their stored order, such as "Ready=True/Steady".
func conditionsOf(rc *reconciliation) string {
	var texts []string
	for _, c := range rc.object.Status.Conditions {
		texts = append(texts, fmt.Sprintf("%s=%s/%s", c.Type, c.Status, c.Reason))
	}
	return strings.Join(texts, " ")
}

func TestWhenItReconcilesNext(t *testing.T) {
	outage := failedCall(codes.Unavailable)
	for name, c := range map[string]struct {
		size   int32
		resize *v1alpha1.SpannerResize
		sent   bool
		until  time.Time
		err    error
		// Two failures came before, so the next retry waits 40s. It waits 10s once they are forgotten.
		want, nextRetry time.Duration
	}{
		"steady":                 {size: 4000, want: time.Minute, nextRetry: 10 * time.Second},
		"below min":              {size: 1000, want: 10 * time.Second, nextRetry: 10 * time.Second},
		"a wait that ends soon":  {size: 5000, until: noon.Add(25 * time.Second), want: 25 * time.Second, nextRetry: 10 * time.Second},
		"a wait that ends later": {size: 5000, until: noon.Add(time.Hour), want: time.Minute, nextRetry: 10 * time.Second},
		"resizing":               {size: 4000, resize: named(5000), want: 10 * time.Second, nextRetry: 40 * time.Second},
		"an error":               {err: outage, want: 40 * time.Second, nextRetry: 80 * time.Second},
		"a failed poll":          {resize: named(5000), err: outage, want: 40 * time.Second, nextRetry: 80 * time.Second},
		"a refused update":       {sent: true, err: outage, want: 40 * time.Second, nextRetry: 80 * time.Second},
		"a lost answer":          {resize: unnamed(5000), sent: true, err: outage, want: 10 * time.Second, nextRetry: 40 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			rc, request := reconciling(floor4k(), c.size, c.resize), reconcile.Request{}
			rc.sent, rc.decision.Until = c.sent, c.until
			rc.backoff.When(request)
			rc.backoff.When(request)
			framework.Equal(t, "the wait", rc.requeueAt(request, c.err).Sub(noon), c.want)
			framework.Equal(t, "the next retry", rc.backoff.When(request), c.nextRetry)
		})
	}
}

func TestTheConditionsThatAnErrorGives(t *testing.T) {
	for _, c := range []struct {
		size int32
		err  error
		want string
	}{
		{0, errors.New("unforeseen"), "Ready=False/Unavailable"},
		{0, failedCall(codes.DeadlineExceeded), "Ready=False/Unavailable"},
		{0, failedCall(codes.ResourceExhausted), "Ready=False/QuotaExceeded"},
		{0, failedCall(codes.NotFound), "Ready=False/InstanceNotFound Stalled=True/InstanceNotFound Authorized=False/InstanceNotFound"},
		{0, failedCall(codes.Unauthenticated), "Ready=False/CredentialsRejected Stalled=True/CredentialsRejected Authorized=False/CredentialsRejected"},
		{4000, failedCall(codes.PermissionDenied), "Ready=False/PermissionDenied Stalled=True/PermissionDenied Authorized=False/PermissionDenied"},
		{4000, failedCall(codes.PermissionDenied).keepAuthorized(), "Ready=False/PermissionDenied Stalled=True/PermissionDenied Authorized=True/Accepted"},
		{4000, failedCall(codes.Unavailable).keepAuthorized(), "Ready=False/Unavailable Authorized=True/Accepted"},
		{4000, fmt.Errorf("wrapped: %w", failedCall(codes.FailedPrecondition)), "Ready=False/Rejected Authorized=True/Accepted"},
	} {
		rc := reconciling(floor4k(), c.size, nil)
		rc.setConditions(c.err)
		framework.Equal(t, c.err.Error(), conditionsOf(rc), c.want)
	}
}

func TestReadyNeedsMinAndAHealthyDecision(t *testing.T) {
	for name, c := range map[string]struct {
		size   int32
		resize *v1alpha1.SpannerResize
		reason sizing.Reason
		ready  bool
	}{
		"steady":              {4000, nil, sizing.Steady, true},
		"no metrics":          {4000, nil, sizing.MetricsUnknown, false},
		"growing to min":      {1000, named(4000), sizing.Resizing, false},
		"growing past min":    {4000, named(6000), sizing.Resizing, true},
		"shrinking below min": {6000, named(3000), sizing.Resizing, false},
		"setting limits":      {4000, named(0), sizing.Resizing, true},
	} {
		rc := reconciling(floor4k(), c.size, c.resize)
		rc.decision.Reason = c.reason
		rc.setConditions(nil)
		framework.Equal(t, name, meta.IsStatusConditionTrue(rc.object.Status.Conditions, v1alpha1.ConditionReady), c.ready)
	}
}

func TestConditionsAndEventsOverSeveralReconciliations(t *testing.T) {
	rc := reconciling(floor4k(), 0, nil)
	rc.decision.Reason = sizing.Steady
	read := &instancepb.Instance{ProcessingUnits: 4000}
	for i, c := range []struct {
		instance *instancepb.Instance
		err      error
		want     string
		events   int
	}{
		{read, nil, "Ready=True/Steady Authorized=True/Accepted", 0},
		{nil, failedCall(codes.Unavailable), "Ready=False/Unavailable Authorized=True/Accepted", 1},
		{nil, failedCall(codes.Internal), "Ready=False/Unavailable Authorized=True/Accepted", 1},
		{nil, failedCall(codes.PermissionDenied), "Ready=False/PermissionDenied Authorized=False/PermissionDenied Stalled=True/PermissionDenied", 2},
		{nil, failedCall(codes.Unavailable), "Ready=False/Unavailable Authorized=False/PermissionDenied", 3},
		{read, nil, "Ready=True/Steady Authorized=True/Accepted", 3},
	} {
		rc.instance = c.instance
		rc.setConditions(c.err)
		framework.Equal(t, fmt.Sprint("conditions at step ", i), conditionsOf(rc), c.want)
		framework.Equal(t, fmt.Sprint("events by step ", i), len(rc.events.(*events.FakeRecorder).Events), c.events)
	}
}

func TestAWarningShowsUntilTheSpecIsMended(t *testing.T) {
	rc := reconciling(bounded(1500, 10000), 2000, nil)
	rc.decision.Reason = sizing.Steady
	rc.setConditions(nil)
	framework.Equal(t, "with a size that Spanner lacks", conditionsOf(rc), "Warning=True/Suspicious Ready=True/Steady Authorized=True/Accepted")
	rc.problems = nil
	rc.setConditions(nil)
	framework.Equal(t, "once it is mended", conditionsOf(rc), "Ready=True/Steady Authorized=True/Accepted")
}

func TestALongMessageIsCutBetweenCharacters(t *testing.T) {
	rc := reconciling(floor4k(), 0, nil)
	rc.setConditions(conditionErrorf(unauthorized, reasonRejected, "%s", strings.Repeat("€", 2000)))
	framework.Equal(t, "conditions", len(rc.object.Status.Conditions), 3)
	for _, c := range rc.object.Status.Conditions {
		framework.Equal(t, c.Type, c.Message, strings.Repeat("€", 1024/len("€")))
	}
}

func TestWhichOfSeveralActs(t *testing.T) {
	type objects = []*v1alpha1.SpannerAutoscaler
	aged := func(namespace string, age time.Duration, conditions ...metav1.Condition) *v1alpha1.SpannerAutoscaler {
		object := floor4k().Namespace(namespace).Obj()
		object.CreationTimestamp, object.Status.Conditions = metav1.NewTime(noon.Add(-age)), conditions
		return object
	}
	accepted := metav1.Condition{Type: v1alpha1.ConditionAuthorized, Status: metav1.ConditionTrue}
	denied := metav1.Condition{Type: v1alpha1.ConditionAuthorized, Status: metav1.ConditionFalse}
	notReady := metav1.Condition{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse}
	deleted := aged("other", time.Hour, accepted)
	deleted.DeletionTimestamp = &metav1.Time{Time: noon}

	own := aged("own", time.Minute, denied) // its stored conditions are from before Google accepted it
	for name, c := range map[string]struct {
		duplicates objects
		want       string
	}{
		"a younger one":                 {objects{aged("other", 0, accepted)}, "own"},
		"an older one":                  {objects{aged("other", time.Hour, notReady, accepted)}, "other"},
		"older, and not reconciled yet": {objects{aged("other", time.Hour)}, "other"},
		"older, and refused":            {objects{aged("other", time.Hour, denied)}, "own"},
		"older, and never accepted":     {objects{aged("other", time.Hour, notReady)}, "own"},
		"older, and being deleted":      {objects{deleted}, "own"},
		"as old, and first by name":     {objects{aged("a", time.Minute)}, "a"},
		"as old, and last by name":      {objects{aged("z", time.Minute)}, "own"},
		"several":                       {objects{aged("a", 3*time.Hour, denied), aged("b", 2*time.Hour), aged("c", time.Hour)}, "b"},
	} {
		framework.Equal(t, name, oldestEligible(own, c.duplicates).Namespace, c.want)
	}

	wakesOthers := func(after metav1.Condition) bool {
		return eligibilityChanged.Update(event.UpdateEvent{ObjectOld: aged("a", 0), ObjectNew: aged("a", 0, after)})
	}
	framework.Equal(t, "a refusal wakes the others", wakesOthers(denied), true)
	framework.Equal(t, "an acceptance wakes the others", wakesOthers(accepted), false)
}

func TestWhenAResizeIsOver(t *testing.T) {
	for name, c := range map[string]struct {
		resize  *v1alpha1.SpannerResize
		ended   *resizeResult
		size    int32
		over    bool
		failure string
	}{
		"running":                       {resize: named(4000), size: 1000},
		"running, at the new size":      {resize: named(4000), size: 4000},
		"no name, at the old size":      {resize: unnamed(4000), size: 1000},
		"no name, at the new size":      {resize: unnamed(4000), size: 4000, over: true},
		"no name, and never found":      {resize: unnamed(4000), ended: &resizeResult{notFound: true}, size: 1000, over: true},
		"done":                          {resize: named(4000), ended: &resizeResult{}, size: 4000, over: true},
		"done with the limits":          {resize: named(0), ended: &resizeResult{}, size: 1000, over: true},
		"failed":                        {resize: named(4000), ended: &resizeResult{failure: "no room"}, size: 1000, over: true, failure: "no room"},
		"done with less than was asked": {resize: named(4000), ended: &resizeResult{}, size: 3000, over: true, failure: "3000 of the 4000"},
	} {
		t.Run(name, func(t *testing.T) {
			rc := reconciling(floor4k(), c.size, c.resize)
			err := rc.finishResize(c.ended)
			framework.Equal(t, "over", rc.object.Status.Resize == nil, c.over)
			framework.Equal(t, "failed", err != nil, c.failure != "")
			if err != nil {
				framework.Equal(t, "the reason", asConditionError(err).reason, reasonResizeFailed)
				framework.Contains(t, err.Error(), c.failure)
			}
		})
	}
}

func TestOnlyADefiniteRefusalAllowsAnotherUpdate(t *testing.T) {
	for code, want := range map[codes.Code]bool{
		codes.PermissionDenied: true, codes.FailedPrecondition: true, codes.ResourceExhausted: true, codes.Aborted: true,
		codes.Unavailable: false, codes.DeadlineExceeded: false, codes.Canceled: false, codes.Internal: false, codes.Unknown: false,
	} {
		framework.Equal(t, code.String(), refused(status.Error(code, "no")), want)
	}
}

func TestWhatIsReportedDuringAResize(t *testing.T) {
	for name, c := range map[string]struct {
		resize                *v1alpha1.SpannerResize
		decided, stored, want int32
		says                  string
	}{
		"just decided":         {resize: named(7000), decided: 4000, stored: 9000, want: 4000, says: "to 7000 processing units"},
		"decided earlier":      {resize: named(7000), stored: 5000, want: 5000, says: "to 7000 processing units"},
		"min has risen":        {resize: named(2000), stored: 2000, want: 4000, says: "to 2000 processing units"},
		"adopted, above max":   {resize: named(20000), want: 20000, says: "to 20000 processing units"},
		"not a change of size": {resize: named(0), want: 9000, says: "updating the instance"},
		"no name":              {resize: unnamed(7000), want: 7000, says: "answer is missing"},
	} {
		t.Run(name, func(t *testing.T) {
			rc := reconciling(floor4k(), 9000, c.resize)
			rc.decision.Wanted, rc.stored.Status.DesiredProcessingUnits = c.decided, c.stored
			rc.reportResize()
			framework.Equal(t, "the desired size", rc.object.Status.DesiredProcessingUnits, c.want)
			framework.Equal(t, "the reason", rc.decision.Reason, sizing.Resizing)
			framework.Contains(t, rc.decision.Message, c.says)
		})
	}
}

func TestAnAdoptedUpdateHasASizeUnlessGoogleManagesIt(t *testing.T) {
	for want, goal := range map[int32]*instancepb.Instance{
		500:  {ProcessingUnits: 500},
		3000: {NodeCount: 3},
		0:    {NodeCount: 3, AutoscalingConfig: &instancepb.AutoscalingConfig{}},
	} {
		rc := reconciling(floor4k(), 1000, unnamed(4000))
		metadata := framework.Must(anypb.New(&instancepb.UpdateInstanceMetadata{Instance: goal}))(t)
		rc.adopt(&longrunningpb.Operation{Name: "operations/2", Metadata: metadata})
		framework.Equal(t, "the size", rc.object.Status.Resize.ProcessingUnits, want)
		framework.Equal(t, "the operation", rc.object.Status.Resize.Operation, "operations/2")
	}
}

func TestSinceWhenTheInstanceHasItsSize(t *testing.T) {
	earlier, yesterday := noon.Add(-time.Minute), noon.Add(-24*time.Hour)
	had := func(size int32) *v1alpha1.SpannerLastResize {
		return &v1alpha1.SpannerLastResize{ProcessingUnits: size, Time: metav1.NewTime(yesterday)}
	}
	for name, c := range map[string]struct {
		last    *v1alpha1.SpannerLastResize
		updated *timestamppb.Timestamp
		resize  *v1alpha1.SpannerResize
		ended   *resizeResult
		want    time.Time
	}{
		"first seen":                   {updated: timestamppb.New(earlier), want: earlier},
		"first seen, with no time":     {},
		"Google's clock is ahead":      {updated: timestamppb.New(noon.Add(time.Hour)), want: noon},
		"unchanged":                    {last: had(4000), updated: timestamppb.New(earlier), want: yesterday},
		"resized by someone else":      {last: had(1000), want: noon},
		"its resize ended":             {last: had(1000), resize: named(4000), ended: &resizeResult{at: earlier}, want: earlier},
		"it ended at an unknown time":  {last: had(1000), resize: named(4000), ended: &resizeResult{}, want: noon},
		"it ended with another result": {last: had(1000), resize: named(5000), ended: &resizeResult{at: earlier}, want: noon},
	} {
		rc := reconciling(floor4k(), 4000, c.resize)
		rc.object.Status.LastResize, rc.instance.UpdateTime = c.last, c.updated
		rc.updateLastResize(c.ended)
		got := rc.object.Status.LastResize
		if got.ProcessingUnits != 4000 || !got.Time.Time.Equal(c.want) {
			t.Errorf("%s: got %+v, want 4000 since %v", name, got, c.want)
		}
	}
}
