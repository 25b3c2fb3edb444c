package page

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

// cluster has the operator, and the namespaces team-a and team-b, in each of which a ClusterSchedule keeps web's two pods asleep.
type cluster struct{ *framework.Cluster }

func newCluster(t *testing.T, values string) cluster {
	c := cluster{framework.Start(t, controlplane.Options{Values: values, Controllers: []string{"clusterrole-aggregation", "deployment", "replicaset"}})}
	c.StartOperator()
	c.Apply(build.ClusterSchedule("dev").Select("Deployment").InNamespacesLabelled("env", "dev").Rule("asleep", build.Always, build.Replicas(0)))
	for _, team := range []string{"team-a", "team-b"} {
		c.In(team).Apply(build.Namespace(team).Label("env", "dev"), workload("web", 2))
		c.In(team).AwaitRecord("Deployment/web", "replicas=2", "replicas=0")
	}
	return c
}

func workload(name string, replicas int) *build.DeploymentBuilder {
	return build.Deployment(name).Replicas(replicas).With(func(d *appsv1.Deployment) {
		d.Spec.Template.Spec.Containers[0].Resources.Requests = corev1.ResourceList{"cpu": resource.MustParse("500m"), "memory": resource.MustParse("1Gi")}
	})
}

func (c cluster) awaitPods(namespace string, want int) {
	c.T.Helper()
	c.Eventually(func() error {
		var pods corev1.PodList
		if c.Check(c.Client.List(c.T.Context(), &pods, client.InNamespace(namespace))); len(pods.Items) != want {
			return fmt.Errorf("%s has %d pods, want %d", namespace, len(pods.Items), want)
		}
		return nil
	})
}

// awaitWake waits for the one Override of team-a that has not ended, and checks its author and its length.
func (c cluster) awaitWake(author string, hours float64) {
	c.T.Helper()
	c.Eventually(func() error {
		var list v1alpha1.OverrideList
		c.Check(c.Client.List(c.T.Context(), &list, client.InNamespace("team-a")))
		for _, o := range list.Items {
			if !o.Spec.Done && o.Annotations[v1alpha1.AuthorAnnotation] == author && o.Spec.Until.Sub(o.CreationTimestamp.Time).Round(time.Hour).Hours() == hours {
				return nil
			}
		}
		return fmt.Errorf("no wake by %s lasts %v hours: %+v", author, hours, list.Items)
	})
}

// request returns the answer's code and body, and follows no redirect. With a body it is a POST. The headers are names and values in turn.
func request(t *testing.T, url, body string, headers ...string) string {
	t.Helper()
	r := framework.Must(http.NewRequestWithContext(t.Context(), map[bool]string{true: "GET", false: "POST"}[body == ""], url, strings.NewReader(body)))(t)
	r.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = cmp.Or(r.Header.Get("Host"), r.Host)
	response, err := http.DefaultTransport.RoundTrip(r)
	framework.Check(t, err)
	defer response.Body.Close()
	return fmt.Sprintf("%d %s%s", response.StatusCode, framework.Must(io.ReadAll(response.Body))(t), response.Header.Get("Content-Security-Policy"))
}

const (
	wakeTeamA = `{"namespace": "team-a", "hours": 1}`
	busy      = `document.querySelector(".controls").ariaBusy`
)

func button(label string) chromedp.CSS { return chromedp.CSS(`[aria-label="` + label + `: team-a"]`) }

func TestLivePage(t *testing.T) {
	b, c := newTab(t), newCluster(t, "")
	ana := framework.Must(c.NewUser("ana"))(t)
	c.In("team-a").Kubectl("create", "rolebinding", "ana", "--clusterrole=edit", "--user=ana")
	c.AwaitAccess("ana", "can create overrides.tidetable.dev team-a", "can watch deployments.apps team-a")
	address, _, err := c.StartUI(t.Context(), ana, "--namespace=team-a")
	c.Check(err)

	t.Log("with a mouse, on a desktop")
	b.prefer("light")
	b.do(chromedp.Navigate(address))
	b.expect(texts("h2"), "[team-a]")
	b.expect(body, "ana", "asleep", "replicas=0", "because ClusterSchedule/dev/asleep")
	b.expect(totals, "Core-hours saved 168", "GiB-hours saved 336")
	b.expect(background, light)
	b.do(chromedp.Click(button("Wake")))
	c.awaitPods("team-a", 2)
	c.awaitWake("ana", 2)
	b.expect(body, "Woken by ana until", "0 of 2 ready", "because Override/wake-", "next replicas=0")
	b.hover(0, 0.5)
	b.expect(tip, "Deployment/web in team-a", "replicas=0")

	t.Log("with the keyboard, whose focus outlasts each update")
	b.expect(busy+`+ document.activeElement.textContent`, "falseExtend")
	b.do(chromedp.KeyEvent(kb.Enter))
	c.awaitWake("ana", 4)
	b.expect(busy, "false")
	b.do(chromedp.KeyEvent(kb.Tab + kb.Enter))
	c.awaitPods("team-a", 0)
	b.expect(`document.activeElement.textContent`, "Wake")

	t.Log("with a finger, on a phone")
	b.usePhone()
	b.prefer("dark")
	b.expect(background, dark)
	b.expect(`document.documentElement.scrollWidth + " " + `+busy, "375 false")
	b.do(chromedp.Tap(button("Wake")))
	c.awaitPods("team-a", 2)
	b.do(chromedp.TapXY(b.pointOn(0, 0.5)))
	b.expect(tip, "Deployment/web in team-a")
	b.photograph("live-phone")

	t.Log("it follows the cluster by itself, and keeps a reason as text")
	const reason = `<img src=x onerror=alert(1)>`
	c.Exits(0, "tidetable", "pause", "-A", "--reason", reason)
	b.expect(body, "Paused until it is resumed, by admin (ClusterPause/pause): "+reason, "because ClusterPause/pause")
	b.expect(`document.images.length`, "0")
	c.awaitPods("team-b", 0)

	t.Log("nobody else gets anything")
	root := "http://" + framework.Must(url.Parse(address))(t).Host
	framework.Contains(t, request(t, address, ""), "200 ", "default-src 'none'", "connect-src 'self'; frame-ancestors 'none'")
	for what, answer := range map[string]string{
		"no token":            request(t, root+"/api/index", ""),
		"another token":       request(t, root+"/"+strings.Repeat("A", 26)+"/api/index", ""),
		"another host":        request(t, address+"api/index", "", "Host", "rebound.example"),
		"another origin":      request(t, address+"api/index", "", "Origin", "http://127.0.0.1:1"),
		"another site":        request(t, address+"api/wake", wakeTeamA, "Sec-Fetch-Site", "same-site", "Sec-Fetch-Mode", "navigate"),
		"another's namespace": request(t, address+"api/wake", `{"namespace": "team-b", "hours": 1}`),
	} {
		if !strings.HasPrefix(answer, "403 ") || strings.Contains(answer, "web") {
			t.Errorf("%s: %s", what, answer)
		}
	}
	framework.Contains(t, request(t, address+"api/wake", wakeTeamA, "Content-Type", "text/plain"), "415 ")
	framework.Contains(t, request(t, address+"api/wake", `{"namespace": "team-a", "hours": 9999999999}`), "400 hours")
	framework.Contains(t, c.Exits(1, "tidetable", "ui", "--listen=:0"), "others can reach", "--oidc-issuer-url")
}

// TestAnAdministratorsPage also makes the picture in the README.
func TestAnAdministratorsPage(t *testing.T) {
	b := newTab(t)
	c := framework.Start(t, controlplane.Options{Peers: []controlplane.Peer{controlplane.Karpenter}})
	c.StartOperator()
	day := func(from, until time.Duration) *v1alpha1.Window {
		return build.During(time.Now().UTC().Add(from).Format("15:00") + "-" + time.Now().UTC().Add(until).Format("15:00"))
	}
	prod, staging := c.NewNamespace("prod"), c.NewNamespace("staging")
	prod.Apply(workload("shop", 12), build.HPA("shop").Min(12).Max(30),
		build.Schedule("shop").Target("Deployment", "shop").Default(build.Min(3)).Rule("office-hours", day(-2*time.Hour, 8*time.Hour), build.Min(12)))
	staging.Apply(workload("checkout", 6), workload("search", 3), build.Schedule("night").Select("Deployment").Rule("night", day(-2*time.Hour, 10*time.Hour), build.Replicas(0)))
	prod.PodsReady("shop", 12)
	address, _, err := c.StartUI(t.Context(), c.User)
	c.Check(err)
	b.prefer("light")
	b.do(chromedp.Navigate(address))
	b.expect(texts("h2"), "[prod|staging]")
	b.expect(texts(".badge"), "[12 ready|asleep|asleep]")
	b.expect(`document.querySelectorAll("svg").length`, "3")
	b.photograph("live")

	c.Apply(build.NodePool("general"), build.ClusterSchedule("pools").Target("NodePool", "general").Default(build.Disruption("0")))
	staging.Delete("Schedule/night")
	b.expect(texts("h2"), "[The cluster|prod]")
}
