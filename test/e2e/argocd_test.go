//go:build e2e

package e2e_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/peers"
)

func TestArgoCD(t *testing.T) {
	c := framework.Start(t, controlplane.Options{})
	c.StartOperator()
	for _, syncOptions := range []string{"", "ServerSideApply=true"} {
		app, suffix := peers.Application{SyncOptions: syncOptions}, strings.ToLower(strings.TrimSuffix(syncOptions, "=true"))
		t.Run("deployment"+suffix, func(t *testing.T) {
			throughAWindow(c.For(t), app, framework.Replicas, func(n int) build.Builder { return build.Deployment("deployment" + suffix).Replicas(n) })
		})
		t.Run("hpa"+suffix, func(t *testing.T) {
			c.For(t).Apply(build.Deployment("hpa" + suffix).Replicas(2))
			throughAWindow(c.For(t), app, "{.spec.minReplicas}", func(n int) build.Builder { return build.HPA("hpa" + suffix).Min(n).Max(50) })
		})
	}
}

// throughAWindow follows an Application whose one object declares a count, which a Schedule holds at 40.
func throughAWindow(c *framework.Cluster, app peers.Application, field string, git func(n int) build.Builder) {
	t, name := c.T, git(2).Manifest().GetName()
	ref := git(2).Manifest().GetKind() + "/" + name
	argo := func(app peers.Application, verb string, n int) string {
		t.Helper()
		manifest := git(n).Manifest()
		manifest.SetNamespace(c.Namespace)
		return framework.Must(app.Run(t.Context(), c.User, verb, framework.Must(manifest.MarshalJSON())(t)))(t)
	}
	expect := func(app peers.Application, n int, want, when string) {
		t.Helper()
		framework.Equal(t, when, argo(app, "diff", n), want)
	}
	tomorrow := schedule(name).Rule("peak", build.From(time.Now().Add(24*time.Hour)), build.Min(40))
	argo(app, "sync", 2)
	c.Apply(tomorrow)
	message := c.AwaitCondition("Schedule/"+name, "Contested", "False")
	options := regexp.MustCompile(`argocd.argoproj.io/compare-options: (\S+)$`).FindStringSubmatch(message)
	if options == nil {
		t.Fatalf("the condition names no options: %s", message)
	}
	plain, first := app, app
	app.CompareOptions, first.CompareOptions = options[1], strings.Split(options[1], ",")[0]
	expect(app, 2, "Synced", "before the window")

	c.Apply(schedule(name).Rule("peak", build.Always, build.Min(40)))
	c.Await(ref, field, "40")
	history := c.Follow(ref, field)
	expect(app, 2, "Synced", "in the window")
	expect(app, 5, "OutOfSync", "after a change in Git")
	expect(plain, 2, "OutOfSync", "without the options")
	expect(first, 5, "Synced", "with only the first option, which misses a change in Git")
	argo(app, "sync", 5)
	expect(app, 5, "Synced", "after the sync")
	argo(app, "sync", 40) // what RespectIgnoreDifferences sends
	expect(app, 5, "Synced", "after a sync that ignored the field")
	history.Were("40")

	c.Apply(tomorrow)
	c.Await(ref, field, "5")
	expect(app, 5, "Synced", "after the window")
	c.Delete("Schedule/" + name)
	c.Await(ref, framework.Originals, "")
	expect(app, 5, "Synced", "after the Schedule")
}
