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

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/render"
)

const (
	minLease = 3 * time.Second
	// requestTimeout bounds the requests that no signal may cut short.
	requestTimeout = 20 * time.Second
	// exitSignalled, plus a signal's number, is how shells report death by that signal.
	exitSignalled = 128
)

// holdWhile keeps an Override alive around a command. Stdout is the command's alone.
func (o *holdOptions) holdWhile(ctx context.Context, override *v1alpha1.Override, what string, argv []string) error {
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
	// The first lease is a length, and the later ones count from the creation, so this machine's clock may be wrong.
	override.Spec.Until, override.Spec.For = nil, render.Length(min(o.lease, limit).Truncate(time.Second)+time.Second)

	signals := make(chan os.Signal, 8)
	signal.Notify(signals, slices.DeleteFunc([]os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}, signal.Ignored)...)
	defer signal.Stop(signals)

	creating, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := o.create(creating, override); err != nil || o.dryRun != "" {
		return err
	}
	o.say("%s by %s", what, reference(override))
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
		return &exitError{code: exitSignalled + int(sig.(syscall.Signal))}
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
	ticker := o.clock.NewTicker(interval)
	defer ticker.Stop()
	for {
		// A timestamp drops the fraction of a second, which the end makes up for.
		until := override.CreationTimestamp.Add(min(o.clock.Since(started)+o.lease, limit) + time.Second)
		request, cancel := context.WithTimeout(ctx, max(interval, minLease))
		err := o.patch(request, override, fmt.Sprintf(`{"for":null,"until":%q}`, until.UTC().Format(time.RFC3339)))
		cancel()
		switch {
		case ctx.Err() != nil:
			return
		case apierrors.IsNotFound(err) || override.Spec.Done:
			o.say("warning: %s has ended, so the capacity is no longer held", reference(override))
			return
		case err != nil:
			o.say("warning: %s lapses unless it can be renewed: %v", reference(override), err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C():
		}
	}
}

func (o *holdOptions) release(ctx context.Context, override *v1alpha1.Override) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	if err := o.end(ctx, override.DeepCopy()); err != nil {
		o.say("warning: %s could not be released, and lapses within %s: %v", reference(override), render.Length(o.lease), err)
		return
	}
	o.say("released %s", reference(override))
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
				return &exitError{code: exitSignalled + int(status.Signal())}
			}
			return &exitError{code: exit.ExitCode()}
		}
	}
}
