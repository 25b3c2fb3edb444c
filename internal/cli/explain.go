package cli

import (
	"bufio"

	"github.com/spf13/cobra"

	"tidetable.dev/tidetable/internal/render"
)

func newExplainCommand(app *app) *cobra.Command {
	in := &input{app: app}
	var at string
	var zone zoneFlag
	cmd := &cobra.Command{
		Use:   "explain KIND/NAME",
		Short: "Say why a target has its values: who won, who lost, and what is next",
		Long:  "Say why a target has its values. A workload and its autoscaler are one target, so either may be named.",
		Example: `  tidetable explain deployment/shop
  tidetable explain -f deploy/ hpa/shop --at 2027-03-01T08:55`,
		Args:              exactlyOneName,
		ValidArgsFunction: completeKind,
		RunE: func(cmd *cobra.Command, args []string) error {
			names, err := parseNames(args)
			if err != nil {
				return err
			}
			p, err := in.readPreview(cmd.Context(), names)
			if err != nil {
				return err
			}
			found, err := names[0].find(p, in.namespaceOfNames())
			if err != nil {
				return err
			}
			if len(found) > 1 {
				return invalidf("there are both %s and %s; choose one with -n", found[0].Qualified(), found[1].Qualified())
			}
			location, err := zone.location(found)
			if err != nil {
				return err
			}
			now := app.now()
			instant, err := parseInstant("at", at, now, now, location)
			if err != nil {
				return err
			}
			if err := app.checkCalendars(found, "--at", instant, instant); err != nil {
				return err
			}
			past := len(in.files) == 0 && instant.Before(now)
			if past {
				p.AddEndedOverrides()
				if found, err = names[0].find(p, found[0].Namespace); err != nil {
					return err
				}
			}
			return render.Explain(bufio.NewWriter(app.Out), found[0], instant, location, past)
		},
	}
	in.addFileFlags(cmd)
	cmd.Flags().StringVar(&at, "at", "now", "The instant: a date, a local time such as 2027-03-01T09:00, RFC 3339, or a length such as 2h")
	zone.add(cmd.Flags(), sharedZoneUsage)
	return cmd
}
