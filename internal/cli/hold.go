package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/render"
)

type holdOptions struct {
	overrideOptions
	lease      time.Duration
	disruption string
	limits     map[string]string
}

func newHoldCommand(app *app) *cobra.Command {
	o := &holdOptions{}
	o.app = app
	cmd := &cobra.Command{
		Use:   "hold KIND/NAME [flags] [-- COMMAND...]",
		Short: "Hold capacity for a while, or while a command runs",
		Long: `Create an Override, and print its name. It lasts --for, --until or --while-job, and otherwise until it is released.

With a command, wait until the capacity is ready, run the command, release, and exit with the command's code.
Signals are passed on. If hold itself is killed, the Override lapses within --lease.`,
		Example: `  tidetable hold deployment/shop --min 20 --for 2h
  tidetable hold deployment/indexer --min 20 -- ./reindex.sh --all
  tidetable hold nodepool/default --disruption 0 --until 2027-11-29T06:00Z`,
		ValidArgsFunction: completeKind,
		Args: func(cmd *cobra.Command, args []string) error {
			dash := cmd.ArgsLenAtDash()
			switch {
			case dash == len(args):
				return errors.New("give a command after --")
			case dash < 0 && len(args) > 1 && strings.Contains(args[0], "/"):
				return errors.New("put -- before the command")
			case dash >= 0:
				args = args[:dash]
			}
			return exactlyOneName(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := o.readSettings(cmd.Flags()); err != nil {
				return err
			}
			return o.run(cmd.Context(), args[0], args[1:])
		},
	}
	o.addFlags(cmd)
	flags := cmd.Flags()
	flags.Int32("min", 0, "At least this many replicas or processing units; it only ever raises")
	flags.Int32("max", 0, "At most this many")
	flags.Int32("replicas", 0, "Exactly this many; 0 puts the workload to sleep")
	flags.Int32("add", 0, "This many more")
	flags.BoolVar(&o.spec.Set.Original, "original", false, "At least the original values")
	flags.Bool("suspend-jobs", false, "Suspend a CronJob or a Job; --suspend-jobs=false resumes it")
	flags.StringVar(&o.disruption, "disruption", "", "A NodePool's disruption budget, such as 0 or 10%")
	flags.StringToStringVar(&o.limits, "limits", nil, "A NodePool's limits, such as cpu=2000,memory=8Ti")
	flags.StringVar(&o.spec.WhileJob, "while-job", "", "End when this Job finishes")
	flags.DurationVar(&o.lease, "lease", 3*time.Minute, "With a command: how long the hold outlives its last renewal")
	return cmd
}

func (o *holdOptions) readSettings(flags *pflag.FlagSet) error {
	set := &o.spec.Set
	set.Min, set.Max = valueIfSet(flags, "min", flags.GetInt32), valueIfSet(flags, "max", flags.GetInt32)
	set.Replicas, set.Add = valueIfSet(flags, "replicas", flags.GetInt32), valueIfSet(flags, "add", flags.GetInt32)
	set.SuspendJobs = valueIfSet(flags, "suspend-jobs", flags.GetBool)
	if o.disruption != "" {
		set.Disruption = []v1alpha1.Budget{{Nodes: new(intstr.Parse(o.disruption))}}
	}
	set.Limits = corev1.ResourceList{}
	for name, text := range o.limits {
		limit, err := resource.ParseQuantity(text)
		if err != nil {
			return invalidf("--limits: %q is not a quantity; write for example cpu=2000,memory=8Ti", text)
		}
		set.Limits[corev1.ResourceName(name)] = limit
	}
	if render.Settings(set) == "" {
		return invalidf("say what to hold, such as --min 20 or --replicas 0")
	}
	return nil
}

// valueIfSet returns a flag's value, or nil if it is absent.
func valueIfSet[T any](flags *pflag.FlagSet, name string, get func(string) (T, error)) *T {
	if value, err := get(name); err == nil && flags.Changed(name) {
		return &value
	}
	return nil
}

func (o *holdOptions) run(ctx context.Context, arg string, command []string) error {
	name, err := parseName(arg)
	if err != nil {
		return err
	}
	if err := name.resolve(ctx, o.app); err != nil {
		return err
	}
	o.spec.Target = v1alpha1.Target{Kind: name.gvk.Kind, Name: name.name}
	o.kinds = name.kinds
	if known := kinds.Builtin.Named(name.gvk.Kind); known == nil || known.Group != name.gvk.Group {
		o.spec.Target.APIVersion = name.gvk.GroupVersion().String()
	}
	namespace, err := o.namespaceFor(name)
	if err != nil {
		return err
	}
	madeBy := madeByHold
	if len(command) > 0 {
		madeBy = madeByCommand
	}
	override, err := o.newOverride(namespace, "hold-"+name.name, madeBy)
	if err != nil {
		return err
	}
	summary := name.String() + " is held at " + render.Settings(&o.spec.Set)
	if len(command) > 0 {
		return o.holdForCommand(ctx, override, summary, command)
	}
	return o.createAndReport(ctx, override, summary)
}
