// Package integration tests the operator against a real API server, under the shipped RBAC.
package integration

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/utils/clock"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/operator"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

// shiftedClock runs like the real one, from whichever instant it was set to.
type shiftedClock struct {
	clock.RealClock
	shift atomic.Int64
}

func (c *shiftedClock) Now() time.Time                  { return time.Now().Add(time.Duration(c.shift.Load())) }
func (c *shiftedClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }
func (c *shiftedClock) set(t time.Time)                 { c.shift.Store(int64(time.Until(t))) }

// hour counts from the start of a Monday that lies after anything that the API server stamps.
func hour(n float64) time.Time {
	return time.Date(2055, time.March, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(n * float64(time.Hour)))
}

// localOperator runs in this process, so that a test can set its clock.
type localOperator struct {
	cluster *framework.Cluster
	options operator.Options
	clock   shiftedClock
	cancel  func() // nil while it is stopped
}

// start waits until the operator has read the cluster, so that no check that follows passes for want of one.
func (o *localOperator) start() {
	if o.cancel != nil {
		return
	}
	c, config := o.cluster, o.cluster.Operator().Config
	o.options.Namespace, o.options.Clock, o.options.ProbeAddress = v1alpha1.DefaultNamespace, &o.clock, controlplane.FreeAddress()
	options := o.options
	o.cancel = framework.Background(c.T, func(ctx context.Context) error { return operator.Run(ctx, config, options) })
	c.Eventually(func() error {
		_, err := controlplane.Fetch(c.T.Context(), "http://"+options.ProbeAddress+"/readyz")
		return err
	})
	if options.Webhook.Enabled() {
		c.Check(c.AwaitWebhooks(c.T.Context()))
	}
}

func (o *localOperator) stop() {
	if o.cancel != nil {
		o.cancel()
		o.cancel = nil
	}
}

func (o *localOperator) restart() {
	o.stop()
	o.start()
}

// cluster is one namespace of a control plane with an operator.
type cluster struct {
	*framework.Cluster
	operator *localOperator
}

const withWebhook, withoutWebhook = true, false

// start begins at 06:00 on Monday. With the webhook, which is the chart's default, deploys go through the operator.
func start(t *testing.T, webhook bool, options controlplane.Options) cluster {
	t.Parallel()
	c := framework.Start(t, options)
	o := &localOperator{cluster: c}
	if webhook {
		o.options.Webhook.BindAddress = controlplane.FreeAddress()
		c.Check(c.InstallWebhooks(t.Context(), o.options.Webhook.BindAddress))
	}
	o.clock.set(hour(6))
	o.start()
	return cluster{c, o}
}

// run runs a subtest in a namespace of its own, from 06:00 on Monday. It has a new operator too: one whose clock is set
// back looks at every target again, which would hide an event that it had missed.
func (c cluster) run(name string, test func(c cluster)) {
	c.T.Run(name, func(t *testing.T) {
		c.operator.stop()
		c.at(6)
		c.operator.start()
		namespace := strings.ToLower(regexp.MustCompile(`\W+`).ReplaceAllString(name[:min(len(name), 50)], "-")) + "-ns"
		test(cluster{c.For(t).NewNamespace(namespace), c.operator})
	})
}

// at sets the operator's clock to an hour.
func (c cluster) at(n float64) { c.operator.clock.set(hour(n)) }

// Most tests are about one Deployment, its HPA and one Schedule.
const (
	webRef    = "Deployment/web"
	hpaRef    = "HorizontalPodAutoscaler/web"
	officeRef = "Schedule/office"
)

var officeHours = build.During("09:00-17:00")

func web(replicas int) *build.DeploymentBuilder { return build.Deployment("web").Replicas(replicas) }

func hpa(least, most int) *build.HPABuilder { return build.HPA("web").Min(least).Max(most) }

func schedule(name string) *build.ScheduleBuilder {
	return build.Schedule(name).Target("Deployment", "web")
}

func override(name string, set ...build.Setting) *build.OverrideBuilder {
	return build.Override(name, set...).Target("Deployment", "web")
}

func office(set ...build.Setting) *build.ScheduleBuilder {
	return schedule("office").Rule("day", officeHours, set...)
}

func nodePool(name string) *build.NodePoolBuilder {
	return build.NodePool(name).CPULimit(100).Budgets(build.Budget{Nodes: "20%"}, build.Budget{Nodes: "1", Schedule: "@daily", Duration: "10m"})
}

// hold has the office hold web at a count, at noon.
func (c cluster) hold(original, held int) {
	c.T.Helper()
	c.at(12)
	c.Apply(web(original), office(build.Replicas(held)))
	c.awaitCounts(original, held)
}

// awaitCounts waits for the original and the present count in web's record.
func (c cluster) awaitCounts(original, present int) {
	c.T.Helper()
	c.AwaitRecord(webRef, "replicas="+strconv.Itoa(original), "replicas="+strconv.Itoa(present))
}

// closeOffice waits until the operator has dealt with the end of the window.
func (c cluster) closeOffice() {
	c.T.Helper()
	c.at(17)
	c.Await(officeRef, "{.status.next}", "day starts")
}
