//go:build e2e

package e2e_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/peers"
)

const autoscaler = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {namespace: default, name: %[1]s},
  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}, minReplicas: %[2]d, maxReplicas: 50}}`

func TestArgoCD(t *testing.T) {
	c := controlplane.New(t, controlplane.Options{})
	startOperator(t, c)
	for _, syncOptions := range []string{"", "ServerSideApply=true"} {
		for _, kind := range []string{"Deployment", "HorizontalPodAutoscaler"} {
			name := strings.ToLower(kind + strings.TrimSuffix(syncOptions, "=true"))
			t.Run(name, func(t *testing.T) {
				git, field := func(n int) string { return controlplane.Deployment("default", name, n) }, "replicas"
				if kind != "Deployment" {
					must(t, c.Apply(t.Context(), git(2)))
					git, field = func(n int) string { return fmt.Sprintf(autoscaler, name, n) }, "minReplicas"
				}
				throughAWindow(t, c, peers.Application{SyncOptions: syncOptions}, name, git, field)
			})
		}
	}
}

// throughAWindow follows an Application whose one object declares a count, which a Schedule holds at 40.
func throughAWindow(t *testing.T, c *controlplane.ControlPlane, app peers.Application, name string, git func(n int) string, field string) {
	objects, err := controlplane.Decode(git(2))
	must(t, err)
	live := read(t, c, objects[0].GetAPIVersion(), objects[0].GetKind(), name, "spec>"+field)
	argo := func(app peers.Application, verb string, n int) string {
		t.Helper()
		objects, err := controlplane.Decode(git(n))
		must(t, err)
		manifest, err := json.Marshal(objects[0])
		must(t, err)
		out, err := app.Run(t.Context(), c.User, verb, manifest)
		must(t, err)
		return out
	}
	expect := func(app peers.Application, n int, want, why string) {
		t.Helper()
		if got := argo(app, "diff", n); got != want {
			t.Fatalf("%s: %s, want %s", why, got, want)
		}
	}
	condition := func(kind string) string {
		message, err := c.Kubectl(t.Context(), "wait", "schedule/"+name, "--for=condition="+kind, `--output=jsonpath={.status.conditions[?(@.type=="`+kind+`")].message}`)
		must(t, err)
		return message
	}
	tomorrow := fmt.Sprintf("{name: peak, when: {from: %q}, set: {min: 40}}", time.Now().Add(24*time.Hour).Format(time.RFC3339))
	argo(app, "sync", 2)
	schedule(t, c, name, tomorrow)
	cure := regexp.MustCompile(`argocd.argoproj.io/compare-options: (\S+)$`).FindStringSubmatch(condition("Contested"))
	if cure == nil {
		t.Fatalf("the condition names no options: %s", condition("Contested"))
	}
	plain, first := app, app
	app.CompareOptions, first.CompareOptions = cure[1], strings.Split(cure[1], ",")[0]
	expect(app, 2, "Synced", "before the window")

	schedule(t, c, name, "{name: peak, set: {min: 40}}")
	live.becomes(t, "40")
	history, err := c.Follow(t.Context(), objects[0], "{.spec."+field+"}")
	must(t, err)
	expect(app, 2, "Synced", "in the window")
	expect(app, 5, "OutOfSync", "after a change in Git")
	expect(plain, 2, "OutOfSync", "without the options")
	expect(first, 5, "Synced", "with only the first option, which misses a change in Git")
	argo(app, "sync", 5)
	expect(app, 5, "Synced", "after the sync")
	argo(app, "sync", 40) // what RespectIgnoreDifferences sends
	expect(app, 5, "Synced", "after a sync that ignored the field")
	if values, err := history.Values(t.Context()); err != nil || !slices.Equal(values, []string{"40"}) {
		t.Errorf("the held value went through %v (%v)", values, err)
	}

	schedule(t, c, name, tomorrow)
	live.becomes(t, "5")
	expect(app, 5, "Synced", "after the window")
	unschedule(t, c, name)
	read(t, c, objects[0].GetAPIVersion(), objects[0].GetKind(), name, "metadata>annotations>tidetable.dev/originals").becomes(t, absent)
	expect(app, 5, "Synced", "after the Schedule")
}
