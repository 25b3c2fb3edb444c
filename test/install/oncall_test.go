package install

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

const author = `{.metadata.annotations.tidetable\.dev/author}`

// member returns the namespace as a user sees it who has only a role there.
func (c cluster) member(name, role string) *framework.Cluster {
	c.T.Helper()
	c.Kubectl("create", "rolebinding", name, "--clusterrole="+role, "--user="+name)
	c.AwaitAccess(name, "can create overrides.tidetable.dev "+c.Namespace)
	return c.As(framework.Must(c.NewUser(name))(c.T))
}

func (c cluster) awaitMetrics(pod *controlplane.Process, wanted ...string) {
	c.T.Helper()
	url := fmt.Sprintf("http://127.0.0.1:%d/metrics", c.installedOperator(namespace).Spec.Template.Spec.Containers[0].Ports[0].ContainerPort)
	c.Check(pod.Await(c.T.Context(), func() error {
		page, err := controlplane.Fetch(c.T.Context(), url)
		if i := slices.IndexFunc(wanted, func(want string) bool { return !strings.Contains(page, want) }); i >= 0 {
			return fmt.Errorf("the metrics lack %q (%w)", wanted[i], err)
		}
		return nil
	}))
}

func TestOnCallWithOnlyTheEditRole(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "clusterrole-aggregation")
	c.Check(c.InstallCRDs(t.Context(), controlplane.KEDA))
	pod := c.installOnLoopback("")()
	c.NewNamespace("secret-project").Apply(build.Deployment("hidden"))
	c.Apply(build.Deployment("web").Replicas(3), build.Deployment("queue").Replicas(2), build.ScaledObject("queue"),
		framework.YAML(`{apiVersion: tidetable.dev/v1alpha1, kind: Calendar, metadata: {name: holidays}, spec: {holidays: [US]}}`),
		build.ClusterSchedule("dev").Select("*").InNamespacesLabelled("env", "dev").Default(build.Replicas(0)).
			Rule("work", build.When(v1alpha1.Span{From: "2049-01-01"}, v1alpha1.Span{Calendar: "holidays"}), build.Original()))
	c.Kubectl("label", "namespace", "default", "secret-project", "env=dev")
	c.AwaitRecord("Deployment/web", "replicas=3", "replicas=0")
	c.AwaitReplicas("queue", 0)
	c.AwaitReady("ClusterSchedule/dev")
	ana := c.member("ana", "edit")
	c.AwaitAccess("ana", "cannot list clusterschedules.tidetable.dev", "cannot create clusterpauses.tidetable.dev")

	t.Log("she gets the administrator's answers, and no other team's names")
	const week = "plan -o json --from 2049-12-22 --until 7d"
	c.Eventually(func() error {
		_, hers, _ := strings.Cut(ana.Exits(0, "tidetable", strings.Fields(week)...), `{"targets"`)
		if _, right, _ := strings.Cut(c.Exits(0, "tidetable", strings.Fields(week)...), `{"targets"`); hers != right || !strings.Contains(hers, "ScaledObject") {
			return fmt.Errorf("her plan is\n%s\nand the right one\n%s", hers, right)
		}
		return nil
	})
	framework.Contains(t, ana.Exits(0, "tidetable", "explain", "deploy/web", "--at", "2049-12-25T12:00"),
		"ClusterSchedule/dev/default", "Calendar/holidays has Christmas Day, which is excluded from ClusterSchedule/dev/work")
	if public := ana.Kubectl("get", "publicclusterschedules", "-o", "yaml"); strings.Contains(public, "secret-project") || !strings.Contains(public, "holidays") {
		t.Errorf("she reads %s", public)
	}

	t.Log("each write is in the log, and the past knows of an Override that has ended")
	wake := strings.TrimPrefix(strings.Fields(ana.Exits(0, "tidetable", "wake", "--for", "1h"))[0], "override/")
	c.AwaitReplicas("web", 3)
	time.Sleep(time.Second)
	awake := time.Now().Format(time.RFC3339)
	time.Sleep(time.Second)
	ana.Exits(0, "tidetable", "release", "override/"+wake)
	c.Await("Override/"+wake, "{.status.phase} "+author, "Finished ana")
	framework.Contains(t, ana.Exits(0, "tidetable", "explain", "deploy/web", "--at", awake), "Values:    replicas=3", "ana made Override/"+wake, "cannot know")
	framework.Contains(t, pod.Log(), `msg="Wrote a target"`, `target=default/Deployment/web from="replicas=0" to="replicas=3" rule=Override/`+wake+" lateness=")

	t.Log("the manual's commands pause and resume")
	runScript(t, c.Kubeconfig, documented(t, "docs/on-call.md", "tidetable pause -A"))
	c.AwaitCondition("ClusterSchedule/dev", v1alpha1.ConditionPaused, "True Paused: .*3 targets .ClusterPause/pause, by admin, until .*: payments outage")
	c.awaitMetrics(pod, "tidetable_paused_targets 3", `tidetable_money_saved_total{namespace="default"}`)
	framework.Contains(t, ana.Exits(0, "tidetable", "explain", "deploy/web"), "Because:   ClusterPause/pause", "Paused:", "waits for the pause to end")
	framework.Contains(t, ana.Exits(0, "tidetable", "plan"), "Paused:   ClusterPause/pause, by admin")
	framework.Contains(t, ana.Exits(0, "tidetable", "wake", "--for", "1h"), "only once Tidetable is no longer paused")
	framework.Contains(t, ana.Exits(2, "tidetable", "resume"), "tidetable resume -A")
	ana.Exits(2, "tidetable", "resume", "-A")
	ana.Exits(0, "tidetable", "pause")
	framework.Contains(t, c.Exits(0, "tidetable", "resume", "-A"), "Namespace default stays paused (Pause/pause, by ana, until it is resumed)")
	c.Stays("Deployment/web", framework.Replicas, "0")
	c.Exits(0, "tidetable", "pause", "--for", "2s")
	c.AwaitReplicas("web", 3)
	c.awaitMetrics(pod, "tidetable_paused_targets 0")
	framework.Contains(t, c.Exits(1, "tidetable", "pause", "--for", "soon"), "--for", "for example", "2h")

	framework.Contains(t, c.upgrade(1, "install: crds"), "removes the operator while targets are scheduled")
	c.Delete("ClusterSchedule/dev")
	c.AwaitGone("PublicClusterSchedule/dev")
}

func TestAnAuthorCannotBeForged(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	pod := c.installOnLoopback("")()
	ana := c.member("ana", "tidetable-overrider")
	hold := func(name string) *build.OverrideBuilder {
		return build.Override(name, build.Min(2)).Target("Deployment", "web")
	}
	forged := func(name string) build.Builder { return hold(name).Annotation(v1alpha1.AuthorAnnotation, "bo") }

	ana.KubectlOn(hold("plain"), "create", "--field-manager=tidetable")
	ana.KubectlOn(forged("forged"), "apply")
	c.KubectlOn(forged("plain"), "replace")
	ana.Kubectl("annotate", "override/forged", v1alpha1.AuthorAnnotation+"-")
	framework.Equal(t, "the authors", c.Get("Override/plain", author)+" "+c.Get("Override/forged", author), "ana ana")

	t.Log("without the webhook, the policy refuses")
	pod.Kill()
	_, err := ana.TryKubectl(framework.Text(forged("late")), "create", "-f", "-")
	framework.Refused(t, err, "can name only you, ana")
	framework.Refused(t, c.TryPatch("Override/plain", `{"metadata":{"annotations":{%q:"bo"}}}`, v1alpha1.AuthorAnnotation), "cannot be changed")
	name := strings.Fields(ana.Exits(0, "tidetable", "hold", "deploy/web", "--min=2"))[0]
	framework.Equal(t, "the author of a hold", c.Get("O"+name[1:], author), "ana")
	c.KubectlOn(forged("restored"), "create")
}

func TestADryRunWritesNoTarget(t *testing.T) {
	t.Parallel()
	c := cluster{framework.Start(t, controlplane.Options{Bare: true, Audit: true, APIServerArgs: []string{"--enable-aggregator-routing"}})}
	audit := framework.Must(c.OpenAudit())(t)
	pod := c.installOnLoopback("dryRun: true")()
	nightFor := func(length time.Duration) build.Builder {
		return build.Schedule("night").Select("*").Rule("night", build.Between(longAgo, time.Now().Add(length)), build.Replicas(0), build.SuspendJobs(true))
	}
	c.Apply(build.Deployment("web").Replicas(3), build.HPA("web").Min(3).Max(9), build.CronJob("report"))
	c.Apply(nightFor(time.Hour))
	c.AwaitCondition("Schedule/night", v1alpha1.ConditionDryRun, "True DryRun: .*CronJob/report would have suspendJobs=true; default/Deployment/web would have min=0 max=0")
	c.Apply(nightFor(2 * time.Second))
	c.AwaitCondition("Schedule/night", v1alpha1.ConditionDryRun, "True DryRun: .*none would differ now")
	c.Await("Schedule/night", "{.status.rules[0].successes[0].dryRun}", "true")
	framework.Contains(t, pod.Log(), `msg="Would write a target"`, `target=default/Deployment/web from="min=3 max=9" to="min=0 max=0" rule=Schedule/night/night`,
		`target=default/Deployment/web from="min=0 max=0" to="min=3 max=9" rule=original`)
	framework.Contains(t, c.Exits(2, "tidetable", "run", "--dry-run"), "an operator is running in "+namespace)

	var written []string
	for _, r := range framework.Must(audit.Read())(t) {
		if r.User.Username == operatorAccount && r.Wrote() {
			written = append(written, r.Object.Resource+"/"+r.Object.Subresource)
		}
	}
	slices.Sort(written)
	framework.Equal(t, "what was written", strings.Join(slices.Compact(written), " "), "leases/ mutatingwebhookconfigurations/ schedules/status secrets/ validatingwebhookconfigurations/")
}

func TestAnInstallWithRolesAlone(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.In("platform").Exits(0, "helm", "install", "tidetable-crds", chart, "--create-namespace", "--set", "install=crds")
	c.Kubectl("wait", "crd", "--all", "--for=condition=Established")
	teams := []string{namespace, "team-b"}
	for _, team := range teams {
		c.NewNamespace(team).Kubectl("create", "rolebinding", "owner", "--clusterrole=cluster-admin", "--user=owner")
		c.AwaitAccess("owner", "can create roles.rbac.authorization.k8s.io "+team)
	}
	owner := cluster{c.As(framework.Must(c.NewUser("owner"))(t))}
	ports, _, _ := strings.Cut(onLoopback(), "\n")
	values := func(teams ...string) string {
		return fmt.Sprintf("%s\nwatchNamespaces: [%s]\n", ports, strings.Join(teams, ", "))
	}
	owner.In(namespace).Exits(0, "helm", "install", "tidetable", chart, "--values", framework.TempFile(t, values(teams...)))
	c.AwaitAccess(operatorAccount, "can patch deployments.apps/scale team-b", "can patch deployments.apps/scale "+namespace,
		"cannot list deployments.apps default", "cannot list namespaces")
	pod := c.runPod(c.kubeconfigOf("tidetable"))

	c.Apply(build.Calendar("always").Dates("2020-01-01..2099-01-01"))
	for _, team := range append(teams, "default") {
		c.In(team).Apply(build.Deployment("web").Replicas(3), build.Schedule("night").Select("*").Rule("night", build.OnDatesOf("always"), build.Replicas(0)))
	}
	b := c.In("team-b")
	b.AwaitReplicas("web", 0)
	b.AwaitReady("Schedule/night")
	c.In(namespace).AwaitReplicas("web", 0)
	c.Kubectl("label", "namespace", "team-b", v1alpha1.ExcludeLabel+"=true")
	b.AwaitReplicas("web", 3)
	c.Kubectl("label", "namespace", "team-b", v1alpha1.ExcludeLabel+"-")
	b.AwaitReplicas("web", 0)
	c.Stays("Deployment/web", framework.Replicas, "3")
	if regexp.MustCompile("level=ERROR.*forbidden").MatchString(pod.Log()) {
		t.Error(pod.Log())
	}

	t.Log("a namespace that it has lost stalls no other, and is taken up again whole")
	binding := b.Object("RoleBinding.v1.rbac.authorization.k8s.io/tidetable")
	b.Kubectl("delete", "rolebinding", "tidetable")
	c.AwaitAccess(operatorAccount, "cannot list schedules.tidetable.dev team-b")
	c.Check(pod.Stop())
	counts := b.Follow("Deployment/web", framework.Replicas)
	c.runPod(c.kubeconfigOf("tidetable"))
	c.In(namespace).Apply(build.Override("more", build.Min(7)).Target("Deployment", "web"))
	b.Apply(build.Override("more", build.Min(7)).Target("Deployment", "web"))
	c.In(namespace).AwaitReplicas("web", 7)
	binding.SetResourceVersion("")
	c.Check(c.Client.Create(t.Context(), binding))
	b.AwaitReplicas("web", 7)
	counts.Were("0", "7")

	framework.Contains(t, owner.upgrade(1, values(namespace)), "leaves out team-b, where Deployment/web is scheduled")
	framework.Contains(t, owner.upgrade(1, values(teams...)+"targets: {Deployment: false}"), "turns off a kind of which 2 objects are scheduled")
	framework.Must(c.uninstall(owner.helmUninstall(), ""))(t)
	b.AwaitReplicas("web", 3)
	c.In(namespace).AwaitNoTrace("Deployment/web")

	t.Log("with nothing but the CRDs, it goes without what is in no namespace")
	b.Delete("Override/more")
	c.Kubectl("delete", "clusterrolebinding", "tidetable-public-viewer")
	b.Kubectl("create", "rolebinding", "alone", "--clusterrole=cluster-admin", "--user=alone")
	c.AwaitAccess("alone", "can patch deployments.apps team-b", "cannot list calendars.tidetable.dev")
	framework.Must(c.Run(framework.Program(t, "tidetable"), "run", "--kubeconfig="+framework.Must(c.NewUser("alone"))(t).Kubeconfig,
		"--watch-namespace=team-b", "--metrics-bind-address=0", "--health-probe-bind-address=0"))(t)
	b.AwaitCondition("Schedule/night", v1alpha1.ConditionReady, "False CalendarMissing")
	b.Apply(asleep("web", build.From(longAgo)))
	b.AwaitReplicas("web", 0)
}

func TestThePageNeedsAnIssuer(t *testing.T) {
	_, err := template(t, `ui: {enabled: true, url: "https://tidetable.example.com"}`)
	framework.Refused(t, err, "ui.oidc.issuerURL")
}
