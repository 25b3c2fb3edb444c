// Package integration tests the operator against a real API server, under the shipped RBAC.
package integration

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/operator"
	"tidetable.dev/tidetable/internal/operator/webhook"
	"tidetable.dev/tidetable/test/controlplane"
)

func init() { log.SetLogger(logr.Discard()) }

// shiftedClock runs like the real one, from whichever instant it was set to.
type shiftedClock struct {
	clock.RealClock
	shift atomic.Int64
}

func (c *shiftedClock) Now() time.Time                  { return time.Now().Add(time.Duration(c.shift.Load())) }
func (c *shiftedClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

// rig is a control plane with an operator in this process, whose clock the test sets.
type rig struct {
	*controlplane.ControlPlane
	clock *shiftedClock
	stop  func()
	// webhook is off unless the rig was made with it.
	webhook webhook.Options
}

// monday is far enough ahead that nothing the API server stamps lies after it.
var monday = time.Date(2055, time.March, 1, 0, 0, 0, 0, time.UTC)

func newRig(t *testing.T, options controlplane.Options) *rig {
	t.Helper()
	r := &rig{ControlPlane: controlplane.New(t, options), clock: &shiftedClock{}}
	r.start(t)
	return r
}

// newRigWithWebhook is newRig with the chart's default, under which deploys go through the operator.
func newRigWithWebhook(t *testing.T, options controlplane.Options) *rig {
	t.Helper()
	r := &rig{ControlPlane: controlplane.New(t, options), clock: &shiftedClock{}, webhook: webhook.Options{BindAddress: controlplane.FreeAddress()}}
	if err := r.InstallWebhooks(t.Context(), r.webhook.BindAddress); err != nil {
		t.Fatal(err)
	}
	r.start(t)
	return r
}

func (r *rig) start(t *testing.T) {
	t.Helper()
	user, err := r.OperatorUser()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() {
		done <- operator.Run(ctx, user.Config, operator.Options{Namespace: v1alpha1.DefaultNamespace, Clock: r.clock, Webhook: r.webhook})
	}()
	r.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Errorf("the operator failed: %v", err)
		}
	})
	t.Cleanup(r.stop)
	if r.webhook.Enabled() {
		if err := r.AwaitWebhooks(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
}

// set puts the operator's clock at an instant.
func (r *rig) set(t time.Time) { r.clock.shift.Store(int64(time.Until(t))) }

// at puts the operator's clock at an hour, counted from the start of Monday.
func (r *rig) at(hour float64) { r.set(monday.Add(time.Duration(hour * float64(time.Hour)))) }

// scene is one test's namespace.
type scene struct {
	*rig
	t         *testing.T
	namespace string
}

// run runs a subtest in a namespace of its own, with the clock at 06:00 on Monday.
func (r *rig) run(t *testing.T, name string, test func(s scene)) {
	t.Run(name, func(sub *testing.T) {
		r.at(6)
		test(r.scene(sub, strings.ToLower(regexp.MustCompile(`\W+`).ReplaceAllString(name[:min(len(name), 50)], "-"))+"-ns"))
	})
}

func (r *rig) scene(t *testing.T, namespace string) scene {
	s := scene{r, t, namespace}
	s.apply(controlplane.Namespace(namespace))
	t.Cleanup(func() {
		if t.Failed() {
			state, _ := r.Kubectl(context.Background(), "get", "schedules,overrides,scheduledtargets", "--output=wide", "--namespace", namespace)
			t.Log(state)
		}
	})
	return s
}

func (s scene) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s scene) apply(manifests ...string) {
	s.t.Helper()
	objects, err := controlplane.Decode(strings.Join(manifests, "\n---\n"))
	s.check(err)
	for _, o := range objects {
		if namespaced, _ := s.Client.IsObjectNamespaced(o); namespaced && o.GetNamespace() == "" {
			o.SetNamespace(s.namespace)
		}
	}
	s.check(s.ApplyObjects(s.t.Context(), objects...))
}

func (s scene) kubectl(args ...string) string {
	s.t.Helper()
	out, err := s.Kubectl(s.t.Context(), append(args, "--namespace", s.namespace)...)
	s.check(err)
	return out
}

var apiVersions = map[string]string{
	"Deployment": "apps/v1", "StatefulSet": "apps/v1", "HorizontalPodAutoscaler": "autoscaling/v2", "CronJob": "batch/v1", "Job": "batch/v1",
	"ScaledObject": "keda.sh/v1alpha1", "NodePool": "karpenter.sh/v1", "FederatedHPA": "autoscaling.karmada.io/v1alpha1", "Fleet": "example.com/v1",
	"Ship": "ships.example.org/v1",
}

// object names an object as "Kind/name".
func (s scene) object(ref string) *unstructured.Unstructured {
	kind, name, _ := strings.Cut(ref, "/")
	o := &unstructured.Unstructured{}
	o.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
	if apiVersion, ok := apiVersions[kind]; ok {
		o.SetGroupVersionKind(schema.FromAPIVersionAndKind(apiVersion, kind))
	}
	o.SetName(name)
	if namespaced, _ := s.Client.IsObjectNamespaced(o); namespaced {
		o.SetNamespace(s.namespace)
	}
	return o
}

func (s scene) read(ref, template string) (string, error) {
	o := s.object(ref)
	if err := s.Client.Get(s.t.Context(), client.ObjectKeyFromObject(o), o); err != nil {
		return "", err
	}
	return controlplane.JSONPath(o, template)
}

func (s scene) get(ref, template string) string {
	s.t.Helper()
	text, err := s.read(ref, template)
	s.check(err)
	return text
}

// await waits until a JSONPath template gives text that matches a regular expression, whole.
func (s scene) await(ref, template, want string) {
	s.t.Helper()
	controlplane.Eventually(s.t, func() error {
		got, err := s.read(ref, template)
		if err == nil && !regexp.MustCompile(`(?s)^(`+want+`)$`).MatchString(got) {
			return fmt.Errorf("%s %s is %q, want %q", ref, template, got, want)
		}
		return err
	})
}

// stays checks that nothing changes, once the operator has had the chance.
func (s scene) stays(ref, template, want string) {
	s.t.Helper()
	time.Sleep(700 * time.Millisecond)
	if got := s.get(ref, template); got != want {
		s.t.Fatalf("%s %s is %q, want it to stay %q", ref, template, got, want)
	}
}

// history is every value that a template has given since follow was called.
type history struct {
	*controlplane.History
	s scene
}

func (s scene) follow(ref, template string) history {
	s.t.Helper()
	h, err := s.Follow(s.t.Context(), s.object(ref), template)
	s.check(err)
	return history{h, s}
}

func (h history) were(want ...string) {
	h.s.t.Helper()
	got, err := h.Values(h.s.t.Context())
	if h.s.check(err); !slices.Equal(got, want) {
		h.s.t.Fatalf("the values were %q, want %q", got, want)
	}
}

func (s scene) awaitReplicas(name string, want int) {
	s.t.Helper()
	s.await("Deployment/"+name, "{.spec.replicas}", fmt.Sprint(want))
}

// awaitRecord waits for a Deployment's bookkeeping.
func (s scene) awaitRecord(name, original, present string) {
	s.t.Helper()
	s.await("ScheduledTarget/deployment-"+name, "{.spec.original}, {.spec.present.values}", original+", "+present)
}

func (s scene) awaitGone(ref string) {
	s.t.Helper()
	controlplane.Eventually(s.t, func() error {
		if _, err := s.read(ref, "{.kind}"); !apierrors.IsNotFound(err) {
			return fmt.Errorf("%s is still there (%w)", ref, err)
		}
		return nil
	})
}

// awaitCondition waits for a current condition whose "Status Reason: message" starts with a regular expression.
func (s scene) awaitCondition(ref, kind, want string) {
	s.t.Helper()
	controlplane.Eventually(s.t, func() error {
		o := s.object(ref)
		if err := s.Client.Get(s.t.Context(), client.ObjectKeyFromObject(o), o); err != nil {
			return err
		}
		var read struct {
			Status struct{ Conditions []metav1.Condition }
		}
		text, _ := o.MarshalJSON()
		s.check(json.Unmarshal(text, &read))
		c := meta.FindStatusCondition(read.Status.Conditions, kind)
		if c == nil || c.ObservedGeneration != o.GetGeneration() || !regexp.MustCompile("^"+want).MatchString(fmt.Sprintf("%s %s: %s", c.Status, c.Reason, c.Message)) {
			return fmt.Errorf("%s has %s %+v, want %q", ref, kind, c, want)
		}
		return nil
	})
}

func (s scene) awaitReady(ref string) {
	s.t.Helper()
	s.awaitCondition(ref, v1alpha1.ConditionReady, "True")
}

func (s scene) patch(ref, merge string, options ...client.PatchOption) {
	s.t.Helper()
	s.check(s.Client.Patch(s.t.Context(), s.object(ref), client.RawPatch(types.MergePatchType, []byte(merge)), options...))
}

func (s scene) patchPart(ref, subresource, merge string) {
	s.t.Helper()
	s.check(s.Client.SubResource(subresource).Patch(s.t.Context(), s.object(ref), client.RawPatch(types.MergePatchType, []byte(merge))))
}

func (s scene) scale(name string, replicas int) {
	s.t.Helper()
	s.patchPart("Deployment/"+name, "scale", fmt.Sprintf(`{"spec":{"replicas":%d}}`, replicas))
}

func (s scene) delete(ref string) {
	s.t.Helper()
	s.check(s.Client.Delete(s.t.Context(), s.object(ref), client.PropagationPolicy(metav1.DeletePropagationBackground)))
}

func deployment(name string, replicas int) string { return controlplane.Deployment("", name, replicas) }

func hpa(name, workload string, least, most int) string {
	return fmt.Sprintf(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: %s},
  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %s}, minReplicas: %d, maxReplicas: %d}}`, name, workload, least, most)
}

// own is the manifest of one of Tidetable's kinds, with the keys of its spec in flow style.
func own(kind, name, spec string) string {
	return fmt.Sprintf("{apiVersion: tidetable.dev/v1alpha1, kind: %s, metadata: {name: %s}, spec: {%s}}", kind, name, spec)
}

const web = "target: {kind: Deployment, name: web}"

// office is a Schedule that holds settings on the Deployment web from 09:00 to 17:00.
func office(set string, more ...string) string {
	rules := fmt.Sprintf(`rules: [{name: day, when: {during: "09:00-17:00"}, set: {%s}}]`, set)
	return own("Schedule", "office", strings.Join(append(more, web, rules), ", "))
}

const bounds = "{.spec.minReplicas}-{.spec.maxReplicas}"
