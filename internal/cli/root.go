// Package cli is the command line: flags in, exit code out. Data goes to stdout, and messages to stderr.
package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/utils/clock"
	"k8s.io/utils/exec"

	"tidetable.dev/tidetable/internal/engine/problem"
)

const (
	exitInvalid = 1
	exitFailure = 2
)

// exitError ends the program with a code. Any other error ends it with exitFailure.
type exitError = exec.CodeExitError

// errReported is the cause of an exit that needs no further message.
var errReported = errors.New("already reported")

// invalidf is an error in the user's input.
func invalidf(format string, args ...any) error {
	return exitError{Code: exitInvalid, Err: fmt.Errorf(format, args...)}
}

func exitSilently(code int) error { return exitError{Code: code, Err: errReported} }

// app is what every command shares.
type app struct {
	genericiooptions.IOStreams
	clock clock.WithTicker
	// kubeconfig and configOverrides are kubectl's connection flags.
	kubeconfig      string
	configOverrides clientcmd.ConfigOverrides
}

// logf writes a message to stderr. Control characters, which may come from manifests or a cluster, are escaped.
func (app *app) logf(format string, args ...any) {
	fmt.Fprintln(app.ErrOut, problem.Printable(fmt.Sprintf(format, args...)))
}

func (app *app) now() time.Time { return app.clock.Now().UTC().Truncate(time.Second) }

// Main runs a command line, whose first word is the program, and returns the exit code.
func Main(ctx context.Context, args []string, streams genericiooptions.IOStreams, clock clock.WithTicker) int {
	root := New(streams, clock)
	if strings.HasPrefix(filepath.Base(args[0]), "kubectl-") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl tidetable"}
	}
	root.SetArgs(args[1:])
	// Cobra has no error type for wrong usage. It finds all such errors before this hook, so any later error is the command's.
	usageOK := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		usageOK = err == nil
		return err
	}

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if !usageOK {
		err = invalidf("%s; see %s --help", strings.Join(strings.Fields(err.Error()), " "), cmd.CommandPath())
	}
	exit, ok := errors.AsType[exitError](err)
	if !ok {
		exit.Code = exitFailure
	}
	if !errors.Is(exit.Err, errReported) {
		fmt.Fprintln(streams.ErrOut, "error:", problem.Printable(err.Error()))
	}
	return exit.Code
}

// New returns the root command.
func New(streams genericiooptions.IOStreams, clock clock.WithTicker) *cobra.Command {
	app := &app{IOStreams: streams, clock: clock}
	root := &cobra.Command{
		Use:   "tidetable",
		Short: "Make Kubernetes capacity follow a calendar",
		Long: `Tidetable makes Kubernetes capacity follow a calendar. Installed as kubectl-tidetable, it also works as "kubectl tidetable".

Data goes to stdout and messages to stderr. The exit code is 0 if all is fine (warnings too), 1 for invalid input, and 2 for any other failure.`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.ErrOut)
	app.addConnectionFlags(root.PersistentFlags())
	root.AddCommand(
		newValidateCommand(app),
		newPlanCommand(app),
		newExplainCommand(app),
		newKindsCommand(app),
		newImportCommand(app),
		newCalendarCommand(app),
		newHoldCommand(app),
		newReleaseCommand(app),
		newWakeCommand(app),
		newPauseCommand(app),
		newResumeCommand(app),
		newUICommand(app),
		newRunCommand(app),
		newRestoreCommand(app),
		newVersionCommand(app),
	)
	return root
}
