package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/render"
)

type releaseOptions struct {
	overrideClient
	all bool
}

func newReleaseCommand(app *app) *cobra.Command {
	o := &releaseOptions{overrideClient: overrideClient{app: app}}
	cmd := &cobra.Command{
		Use:   "release KIND/NAME",
		Short: "End the holds on a target, or one Override",
		Long: `End what hold left on a target, and print the Overrides' names. With override/NAME, end that Override, whoever made it.
An Override that has ended cannot be resumed, so those of running commands and those from manifests are left unless --all is given.`,
		Example: `  tidetable release deployment/shop
  tidetable release -n team-a override/wake-x7k2p`,
		Args:              exactlyOneName,
		ValidArgsFunction: completeKind,
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0]) },
	}
	o.addFlags(cmd, "Print what would end, and end nothing")
	cmd.Flags().BoolVar(&o.all, "all", false, "End every Override that names the target")
	return cmd
}

func (o *releaseOptions) run(ctx context.Context, arg string) error {
	name, err := parseName(arg)
	if err != nil {
		return err
	}
	if err := o.connectClient(); err != nil {
		return err
	}
	overrides, err := o.find(ctx, &name)
	if err != nil {
		return explainAPIError(err)
	}
	ended, left := 0, 0
	for _, override := range overrides {
		switch {
		case override.Spec.Done:
		case o.all || name.isOverride() || override.Labels[madeByLabel] == madeByHold:
			if err := o.end(ctx, &override); err != nil {
				return err
			}
			ended++
			fmt.Fprintln(o.Out, overrideName(&override))
		case override.Labels[madeByLabel] == madeByCommand:
			left++
			o.logf("%s (%s) is left: it ends with its command", overrideName(&override), render.Settings(&override.Spec.Set))
		default:
			left++
			o.logf("%s (%s) is left: hold did not make it", overrideName(&override), render.Settings(&override.Spec.Set))
		}
	}
	switch {
	case ended == 0 && left > 0:
		return invalidf("nothing was released; name an Override, or add --all")
	case ended == 0:
		o.logf("%s has nothing to release.", name)
	case o.dryRun != "":
		o.logf("%s would end (dry run).", render.Count(ended, "Override"))
	default:
		o.logf("%s ended.", render.Count(ended, "Override"))
	}
	return nil
}

// find returns the Override of that name, or those that name the target.
func (o *releaseOptions) find(ctx context.Context, name *objectName) ([]v1alpha1.Override, error) {
	if !name.isOverride() {
		if err := name.resolve(ctx, o.app); err != nil {
			return nil, err
		}
	}
	namespace, err := o.namespaceFor(*name)
	if err != nil {
		return nil, err
	}
	if name.isOverride() {
		one := make([]v1alpha1.Override, 1)
		return one, o.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name.name}, &one[0])
	}
	var list v1alpha1.OverrideList
	if err := o.client.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(list.Items, func(override v1alpha1.Override) bool {
		target := override.Spec.Target
		named := schema.FromAPIVersionAndKind(target.APIVersion, target.Kind)
		if known := name.kinds.Named(target.Kind); known != nil && target.APIVersion == "" {
			named = known.GroupVersionKind
		}
		return named.GroupKind() != name.gvk.GroupKind() || target.Name != name.name
	}), nil
}
