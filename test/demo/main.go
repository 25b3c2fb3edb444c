// Command demo shows Tidetable scaling two workloads on a throwaway control plane. With KEEP=1 it stays up to be played with.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
	"tidetable.dev/tidetable/test/framework/build"
)

const schedule = `apiVersion: tidetable.dev/v1alpha1
kind: Schedule
metadata:
  name: sale
spec:
  target: {kind: Deployment, selector: {}}
  rules:
  - name: flash-sale
    when: {from: %q, until: %q}
    set: {min: 10}
`

const (
	untilOpening = 7 * time.Second
	windowLength = 6 * time.Second
)

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx, os.Getenv("KEEP") == "1"); err != nil && ctx.Err() == nil {
		log.Fatal(err)
	}
}

type demo struct {
	*controlplane.ControlPlane
	tidetable string
}

func run(ctx context.Context, keep bool) error {
	say("Building tidetable, and starting it beside a real Kubernetes API server on loopback.")
	tidetable, err := controlplane.Tidetable()
	if err != nil {
		return err
	}
	c, err := controlplane.Start(ctx, controlplane.Options{Audit: true, Controllers: []string{"deployment", "replicaset", "horizontalpodautoscaling", "garbagecollector"}})
	if errors.Is(err, controlplane.ErrNoControllerManager) {
		c, err = controlplane.Start(ctx, controlplane.Options{Audit: true})
	}
	if err != nil {
		return err
	}
	defer c.Stop()
	if _, err := c.StartOperatorWithWebhooks(ctx); err != nil {
		return err
	}
	if err := (demo{c, tidetable}).play(ctx); err != nil {
		return err
	}

	if !keep {
		say("Done, and cleaning up. `KEEP=1 make demo` leaves the cluster running.")
		return nil
	}
	if _, err := c.Kubectl(ctx, "delete", "schedule/sale"); err != nil { // its window is past
		return err
	}
	say("The cluster runs until Ctrl-C. It has no nodes, so pods stay Pending. In another terminal:")
	binaries, err := controlplane.Binaries(ctx)
	if err != nil {
		return err
	}
	show(fmt.Sprintf("export KUBECONFIG=%q\nexport PATH=%q\ntidetable hold deployment/web --min 6 --for 1m\nkubectl get deployments,overrides",
		c.Kubeconfig, filepath.Dir(tidetable)+":$PATH:"+binaries))
	<-ctx.Done()
	return nil
}

func (d demo) play(ctx context.Context) error {
	say("Two Deployments: web has a fixed count, and api has an autoscaler.")
	if _, err := d.deploy(ctx, build.Deployment("web").Replicas(2), build.Deployment("api").Replicas(2), build.HPA("api").Min(2).Max(20)); err != nil {
		return err
	}
	changes, err := d.follow(ctx)
	if err != nil {
		return err
	}

	opens := time.Now().UTC().Add(untilOpening).Truncate(time.Second)
	closes := opens.Add(windowLength)
	manifest := fmt.Sprintf(schedule, opens.Format(time.RFC3339), closes.Format(time.RFC3339))
	say("A Schedule gives both a floor of 10, in a window that opens in a few seconds.")
	show(manifest)
	if err := d.Apply(ctx, manifest); err != nil {
		return err
	}
	if _, err := d.Kubectl(ctx, "wait", "--for=condition=Ready", "schedule/sale"); err != nil {
		return err
	}
	say("The plan says what will happen, and why.")
	if err := d.showTidetable(ctx, "plan", "--until", closes.Add(windowLength).Format(time.RFC3339)); err != nil {
		return err
	}

	say("The window opens at %s UTC. Lateness is taken from the API server's audit log.", opens.Format(time.TimeOnly))
	if err := changes.report(ctx, opens, 3); err != nil {
		return err
	}
	if err := d.showTidetable(ctx, "explain", "deployment/web"); err != nil {
		return err
	}
	say("In the middle of the window, a deploy gives web a new image and 3 replicas. It succeeds, and no pod is lost.")
	output, err := d.deploy(ctx, build.Deployment("web").Replicas(3).Tag("2"))
	if err != nil {
		return err
	}
	table, err := d.Kubectl(ctx, "get", "deployment/web", "--output=custom-columns=REPLICAS:.spec.replicas,IMAGE:..image")
	if err != nil {
		return err
	}
	show("$ kubectl apply --server-side -f web.yaml\n" + output + table)

	say("It closes at %s UTC, and what was declared comes back. From there on, api's count is its autoscaler's to lower.", closes.Format(time.TimeOnly))
	return changes.report(ctx, closes, 2)
}

// deploy returns all that kubectl printed, which includes the webhook's warnings.
func (d demo) deploy(ctx context.Context, objects ...build.Builder) (string, error) {
	return d.KubectlWithInput(ctx, framework.Text(objects...), "apply", "--server-side", "-f", "-")
}

func (d demo) showTidetable(ctx context.Context, args ...string) error {
	output, err := controlplane.Output(d.Command(ctx, d.tidetable, args...))
	show("$ tidetable " + strings.Join(args, " ") + "\n" + output)
	return err
}

func say(format string, args ...any) { fmt.Printf("\n"+format+"\n", args...) }

// show prints a block of text, set off from the story.
func show(text string) {
	fmt.Println()
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		fmt.Println(strings.TrimRight("    "+line, " "))
	}
}
