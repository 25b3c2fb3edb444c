package cli

import (
	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func newWakeCommand(app *app) *cobra.Command {
	o := &overrideOptions{}
	o.app = app
	var selector string
	cmd := &cobra.Command{
		Use:   "wake",
		Short: "Give everything that is scheduled in a namespace its originals back for a while",
		Long: `Create an Override with original: true for whatever is scheduled in a namespace, and print its name.
It only ever raises. When it ends, the Schedules apply again.`,
		Example: `  tidetable wake -n team-a --for 3h
  tidetable wake -n team-a -l app=shop --until 2027-03-06T18:00 --zone Europe/Berlin --wait`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if o.spec.Target.Selector, err = metav1.ParseToLabelSelector(selector); err != nil {
				return invalidf("--selector: %w; write for example app=shop, or 'tier notin (db)'", err)
			}
			if o.spec.For == "" && o.until == "" {
				return invalidf("say for how long, such as --for 3h or --until 2027-03-06T18:00")
			}
			namespace, err := app.clusterNamespace()
			if err != nil {
				return err
			}
			o.spec.Set.Original = true
			override, err := o.newOverride(namespace, "wake", madeByWake)
			if err != nil {
				return err
			}
			return o.createAndReport(cmd.Context(), override, "Namespace "+namespace+" is awake")
		},
	}
	o.addFlags(cmd)
	cmd.Flags().StringVarP(&selector, "selector", "l", "", "Wake only what has these labels")
	return cmd
}
