package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"tidetable.dev/tidetable/internal/cli/preview"
	"tidetable.dev/tidetable/internal/engine/savings"
	"tidetable.dev/tidetable/internal/engine/timeline"
	"tidetable.dev/tidetable/internal/render"
)

const (
	maxPlanYears = 5
	// maxTargetWork bounds the edges of one target, which are in memory together.
	maxTargetWork = 4_000_000
)

// format is a value of -o, and the number of window edges that it can show in reasonable time and space.
type format struct {
	name    string
	write   func(render.Plan, *bufio.Writer) error
	maxWork int64
}

var formats = []format{
	{"table", render.Plan.Table, 100_000_000},
	{"wide", render.Plan.Wide, 100_000_000},
	{"json", render.Plan.JSON, 100_000_000},
	{"html", render.Plan.HTML, 10_000_000},
	{"ics", render.Plan.ICS, 10_000_000},
}

var formatNames = lo.Map(formats, func(f format, _ int) string { return f.name })

type planOptions struct {
	input
	from, until, output string
	zone                zoneFlag
	prices              savings.Prices
}

func newPlanCommand(app *app) *cobra.Command {
	o := &planOptions{input: input{app: app}, prices: savings.DefaultPrices}
	cmd := &cobra.Command{
		Use:   "plan [KIND/NAME...]",
		Short: "Show the coming changes, from files or a cluster",
		Long: `Show what each target will be, and why: a chart, the changes, and what it saves against the original.
With -f it reads manifests and needs no cluster. Otherwise it reads the current namespace, and the ClusterSchedules that reach it.`,
		Example: `  tidetable plan -f deploy/
  tidetable plan -A --until 30d -o html > plan.html
  tidetable plan deployment/shop --from 2027-03-01 --until 2027-04-01 -o json`,
		ValidArgsFunction: completeKind,
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args) },
	}
	o.addFileFlags(cmd)
	o.addClusterFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.from, "from", "now", "The start: a date, a local time such as 2027-03-01T09:00, or RFC 3339")
	flags.StringVar(&o.until, "until", "7d", "The end: written as --from, or a length such as 30d")
	flags.StringVarP(&o.output, "output", "o", "table", "One of "+strings.Join(formatNames, ", "))
	o.zone.add(flags, sharedZoneUsage)
	flags.Var(&o.prices, "price", savings.PricesUsage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formatNames, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (o *planOptions) run(ctx context.Context, args []string) error {
	i := slices.Index(formatNames, strings.ToLower(o.output))
	if i < 0 {
		return invalidf("--output: %q is not a format; write one of %s", o.output, strings.Join(formatNames, ", "))
	}
	names, err := parseNames(args)
	if err != nil {
		return err
	}
	p, err := o.readPreview(ctx, names)
	if err != nil {
		return err
	}
	shown := render.Plan{Now: o.now(), Width: terminalWidth(o.Out), Prices: o.prices}
	if shown.Targets, err = o.selectTargets(p, names); err != nil {
		return err
	}
	if err := o.setRange(&shown); err != nil {
		return err
	}
	if len(o.files) == 0 && shown.From.Before(shown.Now) {
		p.AddEndedOverrides()
		if shown.Targets, err = o.selectTargets(p, names); err != nil {
			return err
		}
		o.logf("warning: %s", render.PastIsInferred)
	}
	if err := checkWork(shown, formats[i]); err != nil {
		return err
	}
	o.reportMissing(shown.Targets)
	err = formats[i].write(shown, bufio.NewWriterSize(o.Out, 64<<10))
	if errors.Is(err, render.ErrTooManyEvents) {
		return invalidf("--until: %w, too many for a calendar; name some of the targets, or write an earlier time", err)
	}
	return err
}

func (o *planOptions) selectTargets(p *preview.Preview, names []objectName) ([]*timeline.Target, error) {
	if len(names) == 0 {
		return p.Targets, nil
	}
	var selected []*timeline.Target
	for _, name := range names {
		found, err := name.find(p, o.namespaceOfNames())
		if err != nil {
			return nil, err
		}
		selected = append(selected, found...)
	}
	return lo.Filter(p.Targets, func(t *timeline.Target, _ int) bool { return slices.Contains(selected, t) }), nil
}

func (o *planOptions) setRange(p *render.Plan) (err error) {
	if p.Zone, err = o.zone.location(p.Targets); err != nil {
		return err
	}
	if p.From, err = parseInstant("from", o.from, p.Now, p.Now, p.Zone); err != nil {
		return err
	}
	if p.Until, err = parseInstant("until", o.until, p.From, p.Now, p.Zone); err != nil {
		return err
	}
	switch {
	case !p.Until.After(p.From):
		return invalidf("--until: %s is not after --from, %s; write a later time, or a length such as 7d",
			p.Until.In(p.Zone).Format(time.RFC3339), p.From.In(p.Zone).Format(time.RFC3339))
	case p.Until.After(p.From.AddDate(maxPlanYears, 0, 1)):
		return invalidf("--until: a plan covers at most %d years; write an earlier time, or a length such as 365d", maxPlanYears)
	}
	return o.checkCalendars(p.Targets, "--from and --until", p.From, p.Until)
}

// checkCalendars fails for times, given by some flags, that a Calendar does not know.
func (app *app) checkCalendars(targets []*timeline.Target, flags string, from, until time.Time) error {
	if err := app.reportAsFlags(timeline.CheckRange(targets, from, until)); err != nil {
		return invalidf("%w; keep %s within that", err, flags)
	}
	return nil
}

func checkWork(p render.Plan, f format) error {
	var total int64
	for _, t := range p.Targets {
		work := t.Work(p.From, p.Until)
		if total += work; work > maxTargetWork {
			return invalidf("--until: the rules of %s change too often to plan so long a time; shorten it, for example to %s",
				t.Qualified(), shorterLength(p, maxTargetWork, work))
		}
	}
	if total > f.maxWork {
		return invalidf("--until: %s change too often for -o %s over so long a time; name some of them, or shorten it, for example to %s",
			render.Count(len(p.Targets), "target"), f.name, shorterLength(p, f.maxWork, total))
	}
	return nil
}

// shorterLength suggests a value for --until that needs half of the limit.
func shorterLength(p render.Plan, limit, work int64) string {
	hours := max(1, int64(p.Until.Sub(p.From).Hours())*limit/work/2)
	if hours < 24 {
		return strconv.FormatInt(hours, 10) + "h"
	}
	return strconv.FormatInt(hours/24, 10) + "d"
}

func (o *planOptions) reportMissing(targets []*timeline.Target) {
	missing := lo.Filter(targets, func(t *timeline.Target, _ int) bool { return t.Missing })
	switch {
	case len(targets) == 0 && len(o.files) == 0 && !o.allNamespaces:
		o.logf("Nothing is scheduled in this namespace; -A reads the whole cluster.")
	case len(targets) == 0:
		o.logf("Nothing is scheduled.")
	case len(o.files) == 0:
	case len(missing) == 1:
		o.logf("%s is not among the files, so its original is unknown; add its manifest with another -f.", missing[0].Qualified())
	case len(missing) > 1:
		o.logf("%s and %d more are not among the files, so their originals are unknown; add their manifests with another -f.", missing[0].Qualified(), len(missing)-1)
	}
}

func terminalWidth(w io.Writer) int {
	if file, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return width
		}
	}
	return 100
}
