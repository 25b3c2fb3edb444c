package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/peers"
)

const (
	// raisedReplicas is the most that an HPA reaches from 1 in one step.
	raisedReplicas = 4
	windowLength   = time.Minute
	// taughtRaises come before the measured windows of lead: auto.
	taughtRaises = 3

	// The workloads' usual start-up times are spread evenly between these two. Each raise differs from the usual by up to
	// startUpVariation either way, for all its pods alike, as an image pull does. Each pod then takes up to podJitter more.
	quickestStartUp, slowestStartUp = 10 * time.Second, 25 * time.Second
	startUpVariation                = 0.2
	podJitter                       = time.Second
	// nodeStartUp is how long a node that Karpenter has asked for takes to register.
	nodeStartUp = 15 * time.Second

	// nodePoolLabel says whose a node is. Each contender has its own, so that none finds a node that another asked for.
	nodePoolLabel = "karpenter.sh/nodepool"
)

// readiness is a scenario in which contenders, side by side, raise like Deployments for the same recurring window.
type readiness struct {
	contenders []contender
	// period is from one window's start to the next: whole minutes that divide an hour.
	period time.Duration
	// resting is the count between windows.
	resting   int
	karpenter bool
}

var (
	readinessOnNodes       = readiness{contenders: []contender{autoLead, noLead}, period: 2 * time.Minute, resting: 1}
	readinessOfPeers       = readiness{contenders: []contender{karmadaCron, kedaCron}, period: 2 * time.Minute, resting: 1}
	readinessWithKarpenter = readiness{contenders: []contender{autoLead, noLead}, period: 3 * time.Minute, karpenter: true}
)

// gap is from one window's end to the next one's start.
func (r readiness) gap() time.Duration { return r.period - windowLength }

// cron fires at an instant, and at every period before and after it.
func (r readiness) cron(at time.Time) string {
	minutes := int(r.period.Minutes())
	return fmt.Sprintf("%d-59/%d * * * *", at.UTC().Minute()%minutes, minutes)
}

// trial is one run of a readiness scenario.
type trial struct {
	readiness
	*bench
	cluster  *fleet
	kubelets *peers.Kubelets
	seen     *observer
	// operator is Tidetable's requests: nil unless it contends.
	operator *traffic
}

func appName(i int) string { return fmt.Sprint("app-", i) }

func (r readiness) measure(b *bench, ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	f, err := b.startFleet(ctx, layout{}, controlplane.Options{
		Controllers: []string{"deployment", "replicaset", "nodelifecycle", "horizontalpodautoscaling"},
		// Under the default rate limits, one contender's pods would queue behind another's.
		ControllerManagerArgs: unlimited,
		APIServerArgs:         peers.KWOKAPIServerArgs,
	})
	if err != nil {
		cancel()
		return err
	}
	defer f.Stop()
	defer cancel() // the watches end before their server
	t := &trial{readiness: r, bench: b, cluster: f}
	if err := t.prepare(ctx); err != nil {
		return err
	}
	if slices.Contains(each(r.contenders, func(c contender) string { return c.namespace }), autoLead.namespace) {
		if err := t.teach(ctx); err != nil {
			return fmt.Errorf("teaching the lead: %w", err)
		}
	}
	starts, err := t.runWindows(ctx)
	if err != nil {
		return err
	}
	for _, c := range r.contenders {
		t.report(c, starts)
	}
	return nil
}

// prepare starts every program, and waits until every Deployment is at rest.
func (t *trial) prepare(ctx context.Context) (err error) {
	if err := t.cluster.StartScheduler(unlimited...); err != nil {
		return err
	}
	if t.kubelets, err = peers.StartKWOK(ctx, t.cluster.ControlPlane); err != nil {
		return err
	}
	if t.karpenter {
		if err := peers.StartKarpenter(ctx, t.cluster.ControlPlane); err != nil {
			return err
		}
	}
	if t.seen, err = observe(ctx, t.cluster.Clientset, t.resting); err != nil {
		return err
	}
	if err := t.forEachWorkload(ctx, func(ctx context.Context, i int) error { return t.kubelets.SetStartUp(ctx, appName(i), 0, 0) }); err != nil {
		return err
	}
	for _, c := range t.contenders {
		if err := c.start(t, ctx); err != nil {
			return err
		}
		if err := t.populate(ctx, c.namespace); err != nil {
			return err
		}
		if err := t.awaitReplicas(ctx, c.namespace, t.resting); err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) forEachWorkload(ctx context.Context, do func(ctx context.Context, i int) error) error {
	return inParallel(ctx, t.workloads, do)
}

// populate creates a contender's namespace, its nodes or its NodePool, and its Deployments.
func (t *trial) populate(ctx context.Context, namespace string) error {
	if err := t.cluster.Client.Create(ctx, build.Namespace(namespace).Obj()); err != nil {
		return err
	}
	if err := t.provideNodes(ctx, namespace); err != nil {
		return err
	}
	return t.forEachWorkload(ctx, func(ctx context.Context, i int) error {
		deployment := build.Deployment(appName(i)).Namespace(namespace).Replicas(t.resting).Obj()
		deployment.Spec.Template.Spec.NodeSelector = map[string]string{nodePoolLabel: namespace}
		return t.cluster.Client.Create(ctx, deployment)
	})
}

func (t *trial) provideNodes(ctx context.Context, pool string) error {
	if t.karpenter {
		return t.cluster.ApplyObjects(ctx,
			build.Custom("karpenter.kwok.sh/v1alpha1", "KWOKNodeClass", "default").Field("spec.nodeRegistrationDelay", nodeStartUp.String()).Manifest(),
			build.NodePool(pool).Field("spec.disruption.consolidationPolicy", "WhenEmpty").Budgets(build.Budget{Nodes: "100%"}).Manifest())
	}
	return inParallel(ctx, 1+t.workloads/10, func(ctx context.Context, i int) error {
		return t.cluster.ApplyObjects(ctx, build.Custom("v1", "Node", fmt.Sprint(pool, "-", i)).Label(nodePoolLabel, pool).Manifest())
	})
}

// drawStartUps sets how long each workload's next raise takes. It is the same for every contender.
func (t *trial) drawStartUps(ctx context.Context) error {
	return t.forEachWorkload(ctx, func(ctx context.Context, i int) error {
		usual := quickestStartUp + (slowestStartUp-quickestStartUp)*time.Duration(i)/time.Duration(max(1, t.workloads-1))
		drawn := time.Duration(float64(usual) * (1 + startUpVariation*(2*rand.Float64()-1)))
		return t.kubelets.SetStartUp(ctx, appName(i), drawn, drawn+podJitter)
	})
}

// awaitReplicas waits until each Deployment of a contender has that many ready pods. With none, its nodes must be gone too.
func (t *trial) awaitReplicas(ctx context.Context, namespace string, replicas int) error {
	return controlplane.Until(ctx, func() error {
		var deployments appsv1.DeploymentList
		if err := t.cluster.Client.List(ctx, &deployments, client.InNamespace(namespace)); err != nil {
			return err
		}
		for _, d := range deployments.Items {
			if int(d.Status.ReadyReplicas) != replicas {
				return fmt.Errorf("%s/%s has %d ready pods, not %d", namespace, d.Name, d.Status.ReadyReplicas, replicas)
			}
		}
		if replicas > 0 {
			return nil
		}
		var nodes corev1.NodeList
		if err := t.cluster.Client.List(ctx, &nodes, client.MatchingLabels{nodePoolLabel: namespace}); err != nil || len(nodes.Items) == 0 {
			return err
		}
		return fmt.Errorf("%s still has %d nodes", namespace, len(nodes.Items))
	})
}

// teach raises the Deployments of lead: auto with Overrides, under Schedules whose window stays closed. They have no lead
// yet: under lead: auto, the edges in the five minutes after the first timed raise would keep the first lead.
func (t *trial) teach(ctx context.Context) error {
	namespace := autoLead.namespace
	err := t.forEachWorkload(ctx, func(ctx context.Context, i int) error {
		return t.cluster.ApplyObjects(ctx, raisingSchedule(appName(i), onSale).Namespace(namespace).Manifest())
	})
	if err != nil {
		return err
	}
	for n := range taughtRaises {
		log.Printf("  raise %d of %d by Overrides", n+1, taughtRaises)
		if err := t.awaitReplicas(ctx, namespace, t.resting); err != nil {
			return err
		}
		if err := t.drawStartUps(ctx); err != nil {
			return err
		}
		err := t.forEachWorkload(ctx, func(ctx context.Context, i int) error {
			override := build.Override(fmt.Sprint(appName(i), "-", n), build.Replicas(raisedReplicas))
			return t.cluster.Client.Create(ctx, override.Namespace(namespace).Target("Deployment", appName(i)).For("1h").Obj())
		})
		if err != nil {
			return err
		}
		if err := t.awaitReplicas(ctx, namespace, raisedReplicas); err != nil {
			return err
		}
		// The operator gets a moment to see the last one ready.
		if err := controlplane.SleepUntil(ctx, time.Now().Add(2*silence)); err != nil {
			return err
		}
		if err := t.cluster.Client.DeleteAllOf(ctx, &v1alpha1.Override{}, client.InNamespace(namespace)); err != nil {
			return err
		}
	}
	return nil
}

// runWindows gives every Deployment its recurring window, and returns the starts of the measured ones once they are over.
func (t *trial) runWindows(ctx context.Context) (starts []time.Time, err error) {
	// The windows recur into the past too, so they are applied just as one ends.
	closed := wholeMinuteAfter(time.Now())
	first := closed.Add(t.gap())
	if err := controlplane.SleepUntil(ctx, closed.Add(silence)); err != nil {
		return nil, err
	}
	for _, c := range t.contenders {
		err := t.forEachWorkload(ctx, func(ctx context.Context, i int) error {
			manifest := c.manifest(appName(i), t.cron(first), t.cron(closed))
			manifest.SetNamespace(c.namespace)
			return t.cluster.ApplyObjects(ctx, manifest)
		})
		if err != nil {
			return nil, err
		}
	}
	for n := range t.windows {
		start := first.Add(time.Duration(n) * t.period)
		starts = append(starts, start)
		log.Printf("  window %d of %d at %s", n+1, t.windows, start.Format(time.TimeOnly))
		if err := t.drawStartUps(ctx); err != nil {
			return nil, err
		}
		if err := controlplane.SleepUntil(ctx, start.Add(windowLength+fallTime)); err != nil {
			return nil, err
		}
	}
	if t.operator == nil {
		return starts, nil
	}
	return starts, t.operator.read()
}
