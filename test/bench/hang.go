package main

import (
	"context"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework/build"
)

const slowNamespace, slowTargets = "slow", 100

const slowConfiguration = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: slow}
webhooks:
- name: slow.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  timeoutSeconds: 30
  clientConfig: {url: %q, caBundle: %q}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}
  rules: [{apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments/scale]}]
`

// slowWebhook allows every request after a delay. A shorter delay also frees the requests that are waiting.
type slowWebhook struct{ delay, calls atomic.Int64 }

func (w *slowWebhook) Handle(ctx context.Context, _ admission.Request) admission.Response {
	w.calls.Add(1)
	for called := time.Now(); ctx.Err() == nil && time.Since(called) < time.Duration(w.delay.Load()); {
		time.Sleep(100 * time.Millisecond)
	}
	return admission.Allowed("")
}

// measureHang times the last write in the other namespaces, at an edge that they share with one whose admission webhook is slow.
func (b *bench) measureHang(ctx context.Context) error {
	webhook := &slowWebhook{}
	server := httptest.NewTLSServer(&admission.Webhook{Handler: webhook})
	defer server.Close()
	f, err := b.startFleet(ctx, layout{targets: min(b.small, 500)}, controlplane.Options{})
	if err != nil {
		return err
	}
	defer f.Stop()
	if err := errors.Join(f.addSlowNamespace(ctx, server), f.setWindow(ctx, onSale)); err != nil {
		return err
	}
	o, err := b.startOperator(ctx, f)
	if err != nil {
		return err
	}
	for _, way := range []struct {
		name, goal string
		delay      time.Duration
	}{{"answers at once", "", 0}, {"takes 2 s", "1 s", 2 * time.Second}, {"hangs", "1 s", time.Hour}} {
		lateness := make([]time.Duration, b.edges)
		for i := range lateness {
			if lateness[i], err = f.crossBeside(ctx, o, webhook, way.delay); err != nil {
				return err
			}
		}
		subject := fmt.Sprintf("%s, beside a namespace of %d targets with its own webhook", f, slowTargets)
		b.add(subject, "Last write in the other namespaces, if it "+way.name, spread(lateness, showTime), way.goal)
	}
	return o.Stop()
}

func (f *fleet) addSlowNamespace(ctx context.Context, server *httptest.Server) error {
	authority := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	return errors.Join(
		f.Apply(ctx, fmt.Sprintf(slowConfiguration, server.URL, authority, slowNamespace)),
		f.Client.Create(ctx, build.Namespace(slowNamespace).Obj()),
		inParallel(ctx, slowTargets, func(ctx context.Context, i int) error {
			return f.Client.Create(ctx, build.Deployment(fmt.Sprint("slow-", i)).Namespace(slowNamespace).Replicas(1).Obj())
		}),
	)
}

// crossBeside measures one edge. It lets the slow namespace catch up afterwards, since a target that is
// already failing has a queue of its own, and would make the next edge easier.
func (f *fleet) crossBeside(ctx context.Context, o *operator, webhook *slowWebhook, delay time.Duration) (time.Duration, error) {
	due, err := o.planEdge(ctx, f.schedules()+1, func(ctx context.Context, measured *v1alpha1.Window) error {
		slow := f.schedule(0, measured).Name("slow").Namespace(slowNamespace).Select("Deployment")
		return errors.Join(f.ApplyObjects(ctx, slow.Manifest()), f.setWindow(ctx, measured))
	})
	if err != nil {
		return 0, err
	}
	webhook.calls.Store(0)
	webhook.delay.Store(int64(delay))
	// Reading the log takes CPU, so it waits until the writes should be over.
	if err := controlplane.SleepUntil(ctx, due.Add(time.Second)); err != nil {
		return 0, err
	}
	others, err := o.await(ctx, due, func(r *request) bool { return isTargetWrite(r) && r.Object.Namespace != slowNamespace }, f.targets)
	webhook.delay.Store(0)
	if err != nil {
		return 0, err
	}
	if webhook.calls.Load() == 0 {
		return 0, errors.New("the slow webhook was not called")
	}
	if _, err := o.await(ctx, due, isTargetWrite, f.targets+slowTargets); err != nil {
		return 0, err
	}
	_, err = o.settle(ctx, due, f.schedules()+1)
	return others.last().Sub(due), err
}
