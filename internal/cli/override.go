package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/kube"
)

// madeByLabel says which command made an Override, so that release ends only those that hold made.
const madeByLabel = "tidetable.dev/made-by"

const (
	madeByHold    = "hold"
	madeByCommand = "hold-command"
	madeByWake    = "wake"
)

// overrideClient writes Overrides for hold, wake and release. It needs no access to any other kind.
type overrideClient struct {
	*app
	operatorNamespace string
	dryRun            dryRun
	cluster           *kube.Client
	// client is the cluster, or for a dry run only asks it.
	client client.Client
}

// dryRun is the value of --dry-run, as kubectl has it.
type dryRun string

func (d *dryRun) String() string { return string(*d) }
func (d *dryRun) Type() string   { return "client|server" }
func (d *dryRun) Set(value string) error {
	switch value {
	case "client", "server":
		*d = dryRun(value)
	case "none":
		*d = ""
	default:
		return errors.New("write client, server or none")
	}
	return nil
}

func (o *overrideClient) addFlags(cmd *cobra.Command, dryRunUsage string) {
	addOperatorNamespaceFlag(cmd.Flags(), &o.operatorNamespace)
	cmd.Flags().VarPF(&o.dryRun, "dry-run", "", dryRunUsage).NoOptDefVal = "client"
}

func (o *overrideClient) connectClient() error {
	c, err := o.connect()
	if err != nil {
		return err
	}
	o.cluster, o.client = c, c
	if o.dryRun != "" {
		o.client = client.NewDryRunClient(c)
	}
	return nil
}

// namespaceFor is the namespace of the Overrides of a target.
func (o *overrideClient) namespaceFor(name objectName) (string, error) {
	if name.clusterScoped() && o.namespaceFlag() == "" {
		return o.operatorNamespace, nil
	}
	return o.clusterNamespace()
}

// end sets spec.done, which cannot be undone. An Override that is gone has ended too.
func (o *overrideClient) end(ctx context.Context, override *v1alpha1.Override) error {
	return client.IgnoreNotFound(o.patch(ctx, override, `{"done":true}`))
}

func (o *overrideClient) patch(ctx context.Context, override *v1alpha1.Override, spec string) error {
	return o.client.Patch(ctx, override, client.RawPatch(types.MergePatchType, []byte(`{"spec":`+spec+`}`)))
}

func explainAPIError(err error) error {
	switch {
	case meta.IsNoMatchError(err):
		return errors.New("this cluster does not have Tidetable's CRDs; install Tidetable first")
	case apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsNotFound(err):
		return invalidf("%w", err)
	}
	return err
}

// overrideOptions is the flags of a new Override that hold and wake share.
type overrideOptions struct {
	overrideClient
	spec        v1alpha1.OverrideSpec
	from, until string
	zone        zoneFlag
	wait        bool
	timeout     time.Duration
	kinds       kinds.Table
}

func (o *overrideOptions) addFlags(cmd *cobra.Command) {
	o.kinds = kinds.Builtin
	o.overrideClient.addFlags(cmd, "Print the Override and create nothing; with server, let the API server check it")
	flags := cmd.Flags()
	flags.StringVar(&o.spec.For, "for", "", "How long, such as 2h or 1d")
	flags.StringVar(&o.from, "from", "", "The start, if not now: a local time such as 2027-03-01T09:00, RFC 3339, or a length such as 2h")
	flags.StringVar(&o.until, "until", "", "The end, written as --from")
	o.zone.add(flags, "UTC by default")
	flags.BoolVar(&o.wait, "wait", false, "Wait until the capacity is ready")
	flags.DurationVar(&o.timeout, "timeout", 0, "How long to wait for the capacity (default 15m; 2h for a SpannerAutoscaler)")
	cmd.MarkFlagsMutuallyExclusive("for", "until")
	cmd.MarkFlagsMutuallyExclusive("from", "wait")
}

// newOverride builds and validates the Override that the flags describe.
func (o *overrideOptions) newOverride(namespace, prefix, madeBy string) (*v1alpha1.Override, error) {
	const maxPrefix = 50
	override := &v1alpha1.Override{TypeMeta: typeMeta(v1alpha1.KindOverride), Spec: o.spec, ObjectMeta: metav1.ObjectMeta{
		Namespace:    namespace,
		GenerateName: strings.TrimRight(prefix[:min(len(prefix), maxPrefix)], "-.") + "-",
		Labels:       map[string]string{madeByLabel: madeBy},
	}}
	zone, err := o.zone.location(nil)
	if err != nil {
		return nil, err
	}
	now := o.now()
	from, err := parseInstant("from", o.from, now, now, zone)
	if err != nil {
		return nil, err
	}
	until, err := parseInstant("until", o.until, from, now, zone)
	if err != nil {
		return nil, err
	}
	if o.from != "" {
		override.Spec.From = new(metav1.NewTime(from))
	}
	if o.until != "" {
		override.Spec.Until = new(metav1.NewTime(until))
	}
	compiled := source.Compile(override, source.Env{Now: now, OperatorNamespace: o.operatorNamespace, Kinds: o.kinds})
	life, problems := compiled.Lifetime, compiled.Problems
	if !problems.Refused() && !life.Until.IsZero() && !life.Until.After(now) {
		problems.Refuse(nil, "the end, %s, has passed; write a later time, or --for 2h", life.Until.In(zone).Format(time.RFC3339))
	}
	if o.timeout < 0 {
		problems.Refuse(nil, "--timeout: %s is negative; write for example 10m", o.timeout)
	}
	return override, o.reportAsFlags(problems, "spec.set.suspendJobs", "--suspend-jobs", "spec.set.", "--", "spec.whileJob", "--while-job",
		"spec.target.name", "NAME", "spec.target.kind", "KIND", "spec.", "--")
}

// create sends the Override, or prints it for a dry run.
func (o *overrideOptions) create(ctx context.Context, override *v1alpha1.Override) error {
	requested := override.DeepCopy()
	if o.dryRun != "client" {
		if err := o.connectClient(); err != nil {
			return err
		}
		setAuthor(ctx, o.cluster, override)
		if err := o.client.Create(ctx, override); err != nil {
			return explainAPIError(err)
		}
	}
	if o.dryRun != "" {
		return o.printManifest(requested)
	}
	return nil
}

// createAndReport creates an Override that stays after the program exits, and prints its name.
func (o *overrideOptions) createAndReport(ctx context.Context, override *v1alpha1.Override, summary string) error {
	if err := o.create(ctx, override); err != nil || o.dryRun != "" {
		return err
	}
	if _, err := fmt.Fprintln(o.Out, overrideName(override)); err != nil {
		return err
	}
	o.logf("%s %s. To end it: tidetable release -n %s %s", summary, describeLifetime(&override.Spec), override.Namespace, overrideName(override))
	if !o.wait {
		o.warnIfPaused(ctx, override.Namespace)
		return nil
	}
	if err := o.awaitCapacity(ctx, override); err != nil {
		return fmt.Errorf("%w; %s stays in place", err, overrideName(override))
	}
	return nil
}

// warnIfPaused says nothing to a caller who may not read pauses.
func (o *overrideOptions) warnIfPaused(ctx context.Context, namespace string) {
	pauses, _ := o.cluster.Pauses(ctx, namespace)
	for _, pause := range pauses {
		if pause.LastsAt(o.now()) {
			o.logf("warning: that takes effect only once Tidetable is no longer paused (%s)", pause.Describe(time.UTC))
		}
	}
}

func overrideName(override *v1alpha1.Override) string { return "override/" + override.Name }

func describeLifetime(spec *v1alpha1.OverrideSpec) string {
	var ends []string
	if spec.For != "" {
		ends = append(ends, "for "+spec.For)
	}
	if spec.Until != nil {
		ends = append(ends, "until "+spec.Until.UTC().Format(time.RFC3339))
	}
	if spec.WhileJob != "" {
		ends = append(ends, "until Job/"+spec.WhileJob+" finishes")
	}
	text := cmp.Or(strings.Join(ends, ", or "), "until it is released")
	if spec.From != nil {
		return "from " + spec.From.UTC().Format(time.RFC3339) + " " + text
	}
	return text
}
