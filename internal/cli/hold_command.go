package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/render"
)

const (
	minLease = 3 * time.Second
	// requestTimeout bounds the requests that create and end the Override, since signals do not cancel them.
	requestTimeout = 20 * time.Second
	// exitSignalled, plus a signal's number, is how shells report death by that signal.
	exitSignalled = 128
)

// holdForCommand renews an Override while a command runs. Only the command writes to stdout.
func (o *holdOptions) holdForCommand(ctx context.Context, override *v1alpha1.Override, summary string, argv []string) error {
	switch _, err := exec.LookPath(argv[0]); {
	case err != nil:
		return invalidf("%w", err)
	case o.from != "" || o.spec.WhileJob != "":
		return invalidf("a command's hold starts now and ends with the command; remove --from and --while-job")
	case o.lease < minLease:
		return invalidf("--lease: %s is too short to renew; write %s or more", o.lease, minLease)
	}
	// --for and --until become a limit on the renewals.
	started, limit := o.clock.Now(), time.Duration(math.MaxInt64)
	if _, life, _ := plan.CompileOverride("", &override.Spec, started); !life.Until.IsZero() {
		limit = life.Until.Sub(started)
	}
	// The first lease is a duration, and renewals count from the creationTimestamp, so a wrong local clock does no harm.
	override.Spec.Until, override.Spec.For = nil, render.Duration(min(o.lease, limit).Truncate(time.Second)+time.Second)

	signals := make(chan os.Signal, 8)
	signal.Notify(signals, slices.DeleteFunc([]os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}, signal.Ignored)...)
	defer signal.Stop(signals)

	creating, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := o.create(creating, override); err != nil || o.dryRun != "" {
		return err
	}
	o.logf("%s by %s", summary, overrideName(override))
	defer o.release(ctx, override)

	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	background.Go(func() { o.renew(ctx, override.DeepCopy(), started, limit) })

	ready := make(chan error, 1)
	background.Go(func() { ready <- o.awaitCapacity(ctx, override.DeepCopy()) })
	select {
	case sig := <-signals:
		return exitSilently(exitSignalled + int(sig.(syscall.Signal)))
	case err := <-ready:
		if err != nil {
			return fmt.Errorf("%w; the command was not run", err)
		}
	}
	return o.runCommand(argv, signals)
}

// renew moves the end of the Override forward, until the context or the Override ends.
func (o *holdOptions) renew(ctx context.Context, override *v1alpha1.Override, started time.Time, limit time.Duration) {
	interval := o.lease / 6
	_ = wait.PollUntilContextCancel(ctx, interval, true, func(ctx context.Context) (ended bool, _ error) {
		// A timestamp drops the fraction of a second, so one second is added.
		until := override.CreationTimestamp.Add(min(o.clock.Since(started)+o.lease, limit) + time.Second)
		request, cancel := context.WithTimeout(ctx, max(interval, minLease))
		defer cancel()
		err := o.patch(request, override, fmt.Sprintf(`{"for":null,"until":%q}`, until.UTC().Format(time.RFC3339)))
		switch {
		case ctx.Err() != nil:
		case apierrors.IsNotFound(err) || override.Spec.Done:
			o.logf("warning: %s has ended, so the capacity is no longer held", overrideName(override))
			return true, nil
		case err != nil:
			o.logf("warning: %s lapses unless it can be renewed: %v", overrideName(override), err)
		}
		return false, nil
	})
}

func (o *holdOptions) release(ctx context.Context, override *v1alpha1.Override) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	if err := o.end(ctx, override.DeepCopy()); err != nil {
		o.logf("warning: %s could not be released, and lapses within %s: %v", overrideName(override), render.Duration(o.lease), err)
		return
	}
	o.logf("released %s", overrideName(override))
}

// runCommand passes on the signals, and returns the command's exit code as an error.
func (app *app) runCommand(argv []string, signals <-chan os.Signal) error {
	command := exec.Command(argv[0], argv[1:]...)
	command.Stdin, command.Stdout, command.Stderr = app.In, app.Out, app.ErrOut
	if err := command.Start(); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- command.Wait() }()
	for {
		select {
		case sig := <-signals:
			// The terminal has sent Ctrl-C to the command too, and many take a second one for "stop without cleaning up".
			if fromKeyboard := sig == syscall.SIGINT || sig == syscall.SIGQUIT; !fromKeyboard || !inForeground() {
				_ = command.Process.Signal(sig) // it may have ended just now
			}
		case err := <-done:
			exit, ok := errors.AsType[*exec.ExitError](err)
			if !ok {
				return err
			}
			if status := exit.Sys().(syscall.WaitStatus); status.Signaled() {
				return exitSilently(exitSignalled + int(status.Signal()))
			}
			return exitSilently(exit.ExitCode())
		}
	}
}
