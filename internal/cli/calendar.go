package cli

import (
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/calendar"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/validate"
)

// maxCalendarFile is well past the limit of a Calendar, so that validation can say by how much.
const maxCalendarFile = 16 << 20

func newCalendarCommand(app *app) *cobra.Command {
	c := &v1alpha1.Calendar{TypeMeta: typeMeta(v1alpha1.KindCalendar)}
	var file string
	var shown uint16
	cmd := &cobra.Command{
		Use:   "calendar NAME",
		Short: "Print the Calendar for an iCalendar file, public holidays, working days or dates",
		Long:  "Check the sources, print the Calendar's manifest on stdout, and list its next dates on stderr. Nothing is applied.",
		Example: `  tidetable calendar holidays --ics holidays.ics --exclude "Groundhog Day" > holidays.yaml
  tidetable calendar bavaria --holidays DE-BY --dates 12-24,12-31`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			if c.Name = args[0]; file != "" {
				if c.Spec.ICS, err = app.readCalendar(file); err != nil {
					return invalidIfNotExist(err)
				}
			}
			now := app.now()
			_, problems := validate.Object(c, source.Env{Now: now})
			if err := app.reportAsFlags(problems, "metadata.name", "NAME", "spec.workingDays", "--working-days", "spec.", "--"); err != nil {
				return err
			}
			compiled, _ := calendar.Compile(&c.Spec, now)
			for _, next := range compiled.Upcoming(now, int(shown)) {
				app.logf("next: %s", strings.TrimSpace(next.Date+" "+next.Name))
			}
			if len(c.Spec.ICS) > validation.TotalAnnotationSizeLimitB*3/4 {
				app.logf("warning: this is too large for a plain kubectl apply; use kubectl apply --server-side")
			}
			return app.printManifest(c)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&file, "ics", "", "An iCalendar file, or - for stdin")
	flags.StringSliceVar(&c.Spec.Holidays, "holidays", nil, "Public holidays by ISO 3166 code, such as US or DE-BY")
	flags.StringSliceVar(&c.Spec.WorkingDays, "working-days", nil, "The days on which people work, by the same codes")
	flags.StringSliceVar(&c.Spec.Dates, "dates", nil, "Whole days, such as 2027-11-26 or 12-24..12-26")
	flags.StringArrayVar(&c.Spec.Include, "include", nil, "Keep only the events whose name contains this; may be repeated")
	flags.StringArrayVar(&c.Spec.Exclude, "exclude", nil, "Drop the events whose name contains this; may be repeated")
	flags.Uint16Var(&shown, "next", 5, "How many of the next dates to list")
	cmd.MarkFlagsOneRequired("ics", "holidays", "working-days", "dates")
	cobra.CheckErr(cmd.MarkFlagFilename("ics", "ics"))
	return cmd
}

func (app *app) readCalendar(name string) (string, error) {
	in := app.In
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return "", err
		}
		defer file.Close()
		in = file
	}
	raw, err := io.ReadAll(io.LimitReader(in, maxCalendarFile))
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(raw))
	if text == "" {
		return "", invalidf("--ics: %s is empty; export the calendar again", name)
	}
	// Lines are unfolded, since a fold may split a UTF-8 character. Without CRs, YAML prints the text as a readable block.
	text = strings.NewReplacer("\r\n ", "", "\r\n\t", "", "\n ", "", "\n\t", "", "\r\n", "\n").Replace(text)
	return text, err
}

func typeMeta(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: kind}
}

func (app *app) printManifest(object runtime.Object) error {
	text, err := yaml.Marshal(object)
	if err == nil {
		_, err = app.Out.Write(text)
	}
	return err
}

// reportAsFlags reports the problems of an object that was made from flags. Each pair is a field and its flag.
func (app *app) reportAsFlags(problems problem.List, pairs ...string) error {
	flags := strings.NewReplacer(pairs...)
	for i := range problems {
		problems[i].Field = flags.Replace(problems[i].Field)
	}
	for _, warning := range problems.Warnings() {
		app.logf("warning: %s", warning)
	}
	if err := problems.Err(); err != nil {
		return invalidf("%w", err)
	}
	return nil
}
