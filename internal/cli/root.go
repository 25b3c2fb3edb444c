// Package cli is the command line: flags in, exit code out. Data goes to stdout, and messages to stderr.
package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/utils/clock"

	"tidetable.dev/tidetable/internal/engine/problem"
)

// app is what every command shares.
type app struct {
	connection
	genericiooptions.IOStreams
	clock clock.WithTicker
}

// Main runs a command line, whose first word is the program, and returns the exit code.
func Main(ctx context.Context, args []string, streams genericiooptions.IOStreams, clock clock.WithTicker) int {
	root := New(streams, clock)
	if strings.HasPrefix(filepath.Base(args[0]), "kubectl-") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl tidetable"}
	}
	root.SetArgs(args[1:])
	// Cobra has no type for a mistake in usage, but it finds all of those before this hook.
	understood := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		understood = err == nil
		return err
	}

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if !understood {
		err = invalidf("%s; see %s --help", strings.Join(strings.Fields(err.Error()), " "), cmd.CommandPath())
	}
	exit, ok := errors.AsType[*exitError](err)
	if !ok {
		exit = &exitError{exitFailure, err}
	}
	if exit.cause != nil {
		fmt.Fprintln(streams.ErrOut, "error:", problem.Printable(err.Error()))
	}
	return exit.code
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
	app.addFlags(root.PersistentFlags())
	root.AddCommand(
		newValidateCommand(app),
		newPlanCommand(app),
		newExplainCommand(app),
		newImportCommand(app),
		newCalendarCommand(app),
		newHoldCommand(app),
		newReleaseCommand(app),
		newWakeCommand(app),
		newRunCommand(app),
		newRestoreCommand(app),
		newVersionCommand(app),
	)
	return root
}
