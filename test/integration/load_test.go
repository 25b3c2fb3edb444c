package integration

import (
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

func TestAWebhookThatHangsDelaysOnlyItsNamespace(t *testing.T) {
	c := start(t, withoutWebhook, controlplane.Options{Audit: true})
	const stuck = 150 // more than there are workers
	hanging := c.NewNamespace("hanging")
	for i := range stuck {
		hanging.Apply(build.Deployment(fmt.Sprint("app-", i)).Replicas(2))
	}
	hanging.Apply(build.Schedule("all").Select("Deployment").Rule("day", officeHours, build.Min(10)))
	c.Apply(web(2), schedule("office").Rule("day", build.During("09:01-17:00"), build.Min(10)))
	hanging.AwaitReady("Schedule/all")
	c.AwaitReady(officeRef)

	silent := framework.Must(net.Listen("tcp", "127.0.0.1:0"))(t) // it takes connections, and never answers
	defer silent.Close()
	c.Apply(framework.YAML(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: hanging}, webhooks: [{
  name: hanging.example.com, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 30, clientConfig: {url: "https://%s"},
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: hanging}},
  rules: [{apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments/scale]}]}]}`, silent.Addr())))
	c.Eventually(func() error {
		_, err := hanging.TryKubectl("", "scale", "deployment/app-0", "--replicas=3", "--dry-run=server", "--request-timeout=1s")
		return lo.Ternary(err == nil, fmt.Errorf("the webhook is not in force"), nil)
	})

	audit := framework.Must(c.OpenAudit())(t)
	c.at(9)
	time.Sleep(time.Second) // for its writes to start
	c.at(9.5)
	c.AwaitReplicas("web", 10)
	// A worker is free again only once its write has timed out, which the audit log would show.
	for _, r := range framework.Must(audit.Read())(t) {
		if r.Object.Namespace == "hanging" && r.User.Username == c.Operator().Name && r.Object.Subresource == "scale" {
			t.Fatalf("the other namespace waited for %+v", r)
		}
	}
}

// replicas starts a leader and a standby.
func replicas(t *testing.T) (c *framework.Cluster, leader, standby *controlplane.Operator) {
	t.Parallel()
	c = framework.Start(t, controlplane.Options{Audit: true})
	leader = framework.Must(c.ControlPlane.StartOperator(t.Context(), "--leader-elect=true"))(t)
	c.In(v1alpha1.DefaultNamespace).AwaitMatch(leaseRef, "{.spec.holderIdentity}", ".+")
	return c, leader, framework.Must(c.ControlPlane.StartOperator(t.Context(), "--leader-elect=true"))(t)
}

const leaseRef = "Lease.v1.coordination.k8s.io/tidetable"

func TestTheLeaderOutlastsAnOutage(t *testing.T) {
	c, leader, standby := replicas(t)
	home := c.In(v1alpha1.DefaultNamespace)
	holder, audit := home.Get(leaseRef, "{.spec.holderIdentity}"), framework.Must(c.OpenAudit())(t)
	due := time.Now().Add(10 * time.Second).Truncate(time.Second)
	c.Apply(web(2), schedule("office").Rule("day", build.From(due), build.Min(10)))
	c.AwaitReady(officeRef)
	time.Sleep(5 * time.Second)
	renewals := lo.Filter(framework.Must(audit.Read())(t), func(r controlplane.Request, _ int) bool {
		return r.Wrote() && r.Object.Resource == "leases" && r.User.Username == c.Operator().Name
	})
	for i := 1; i < len(renewals); i++ {
		if gap := renewals[i].Finished.Sub(renewals[i-1].Received); gap < 1900*time.Millisecond {
			t.Errorf("the Lease was written again after %s", gap)
		}
	}
	if len(renewals) < 2 {
		t.Errorf("the Lease was written %d times", len(renewals))
	}

	c.StopAPIServer()
	time.Sleep(16 * time.Second) // longer than the Lease lasts
	c.Check(c.RestartAPIServer(t.Context()))
	back := time.Now()
	c.AwaitReplicas("web", 10)
	t.Logf("written %s after the API server was ready", time.Since(back))
	c.AwaitReady(officeRef)
	home.Stays(leaseRef, "{.spec.holderIdentity}", holder)
	c.Check(leader.Stop()) // which fails if it had exited

	c.Delete(officeRef)
	c.AwaitReplicas("web", 2)
	c.Check(standby.Stop())
}

func TestInventedKindsLeaveNothingBehind(t *testing.T) {
	c, leader, standby := replicas(t)
	const invented = 200
	goroutines := func(o *controlplane.Operator) int {
		page := framework.Must(controlplane.Fetch(t.Context(), o.MetricsURL))(t)
		return framework.Must(strconv.Atoi(regexp.MustCompile(`(?m)^go_goroutines (\d+)`).FindStringSubmatch(page)[1]))(t)
	}
	c.Apply(web(2), schedule("office").Default(build.Min(10)))
	c.AwaitReady(officeRef)
	before := map[*controlplane.Operator]int{leader: goroutines(leader), standby: goroutines(standby)}
	for i := range invented {
		c.Apply(build.Schedule(fmt.Sprint("s", i)).Select(fmt.Sprint("Kind", i)).OfAPIVersion("example.com/v1").Default(build.Min(1)))
	}
	c.AwaitCondition(fmt.Sprint("Schedule/s", invented-1), "Stalled", "True KindNotInstalled")
	for o, n := range before {
		c.Eventually(func() error {
			now := goroutines(o)
			return lo.Ternary(now > n+invented/10, fmt.Errorf("%d goroutines, and %d before", now, n), nil)
		})
	}

	audit := framework.Must(c.OpenAudit())(t)
	c.ApplyCRD(build.ScalableCRD("example.com", "Kind7"))
	c.AwaitCondition("Schedule/s7", "Stalled", "True KindForbidden")
	time.Sleep(2 * time.Second)
	asked := lo.CountBy(framework.Must(audit.Read())(t), func(r controlplane.Request) bool {
		return r.User.Username == c.Operator().Name && strings.HasPrefix(r.URI, "/apis/example.com")
	})
	if asked == 0 || asked > invented/2 {
		t.Errorf("one CRD caused %d requests", asked)
	}
}
