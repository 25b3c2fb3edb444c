package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/window"
)

var cronHPAKind = schema.GroupVersionKind{Group: "autoscaling.alibabacloud.com", Version: "v1beta1", Kind: "CronHorizontalPodAutoscaler"}

// cronHPAAutoscalers are the kinds of which a job sets the min. Of any other it sets the replicas.
var cronHPAAutoscalers = []string{"HorizontalPodAutoscaler"}

type cronHPASpec struct {
	ScaleTargetRef targetRef    `json:"scaleTargetRef"`
	ExcludeDates   []string     `json:"excludeDates"`
	Jobs           []cronHPAJob `json:"jobs"`
}

type cronHPAJob struct {
	Name       string `json:"name"`
	Schedule   string `json:"schedule"`
	TargetSize *int32 `json:"targetSize"`
	RunOnce    bool   `json:"runOnce"`
}

func fromAlibaba(in *input) []*conversion {
	return convertEach(in, in.byTarget(in.pending(cronHPAKind, "")), (*conversion).cronHPA)
}

func (c *conversion) cronHPA(docs []*manifest.Document) {
	if c.ControllerZone == "" {
		c.refuse(specOf(docs[0]).child("jobs"), "the jobs run in the controller's time zone, which no manifest names; "+
			"pass its TZ variable, as in --controller-zone Asia/Shanghai")
		return
	}
	var base scheduleBuilder
	var firings []firing
	for _, doc := range docs {
		object, ok := decode[cronHPASpec](c, doc)
		if !ok {
			return
		}
		spec := specOf(doc)
		base = *newSchedule(docs[0], object.Spec.ScaleTargetRef.target())
		setsMin := slices.Contains(cronHPAAutoscalers, base.Target.Kind)
		if setsMin {
			c.warn(spec.child("scaleTargetRef"), "each targetSize becomes the HPA's min whatever the load, and a max that had to rise comes back; "+
				"CronHPA set no floor under a busy HPA, and left max raised")
		}
		except := c.excludedDays(spec.child("excludeDates"), object.Spec.ExcludeDates)
		for i, job := range object.Spec.Jobs {
			f := c.cronHPAFiring(spec.child("jobs").index(i), job)
			f.when.Except = except
			if setsMin {
				f.set = v1alpha1.Settings{Min: job.TargetSize}
			}
			firings = append(firings, f)
		}
		c.remove(doc, removeOld)
	}
	if len(firings) == 0 {
		c.refuse(specOf(docs[0]).child("jobs"), "has no jobs; add one, or delete the object")
	}
	c.suspendPastDates(firings)
	base.importedFrom = docs
	c.scheduleFirings(base, firings)
}

// suspendPastDates keeps a @date that has passed from taking effect at the switch. Beside a job that recurs it may stay:
// it then holds only if it is the latest firing, and so is what CronHPA wrote last.
func (c *conversion) suspendPastDates(firings []firing) {
	zone, err := window.Zone(c.ControllerZone)
	if err != nil {
		return
	}
	recurs := slices.ContainsFunc(firings, func(f firing) bool { return !f.suspend && f.date.IsZero() })
	for i, f := range firings {
		if f.date.IsZero() || f.date.Format(time.DateTime) > c.Now.In(zone).Format(time.DateTime) {
			continue
		}
		firings[i].suspend = !recurs
		c.warn(f.origin.child("schedule"), "the date has passed, so its rule %s; CronHPA reads no year, so if the job is meant for the next such day, change the rule's dates",
			lo.Ternary(recurs, "holds only until another job has fired", "is suspended, and the count stays as it is"))
	}
}

func (c *conversion) cronHPAFiring(at fieldRef, job cronHPAJob) firing {
	schedule := at.child("schedule")
	f := firing{origin: at, name: cmp.Or(job.Name, "job"), set: v1alpha1.Settings{Replicas: job.TargetSize}}
	f.when.TimeZone = c.zone(at, "")
	if job.TargetSize == nil {
		c.refuse(at, "a job needs a targetSize, as in targetSize: 3")
	}
	seconds := "0"
	switch word, rest, _ := strings.Cut(strings.TrimSpace(job.Schedule), " "); {
	case word == "@date":
		t, err := time.Parse(time.DateTime, strings.TrimSpace(rest))
		if err != nil {
			c.refuse(schedule, `%q is not a date; write it as in "@date 2027-10-27 21:54:00"`, rest)
		}
		f.date = t
		seconds, f.when.At, f.when.Dates = fmt.Sprint(t.Second()), t.Format("4 15 * * *"), []string{t.Format(time.DateOnly)}
	case word == "@every":
		f.when.At = c.everyAsCron(schedule, rest)
	case strings.HasPrefix(word, "@"):
		f.when.At = word
	default:
		fields := c.sixFields(schedule, job.Schedule)
		seconds, f.when.At = fields[0], strings.Join(fields[1:], " ")
	}
	if !c.refused() {
		c.checkCron(schedule, f.when.At)
	}
	if strings.Trim(seconds, "0") != "" {
		c.warn(schedule, "the seconds (%s) are not imported: the job takes effect at the start of its minute", seconds)
	}
	if job.RunOnce && f.when.Dates == nil {
		f.suspend = true
		c.warn(at.child("runOnce"), "the manifest does not say on which day the job runs, so its rule is suspended; "+
			`if that day is still to come, add it as dates: ["2027-10-27"] and resume the rule`)
	}
	f.parsed, _ = parseRobfigCron(f.when.At)
	return f
}

// sixFields returns a cron's fields, seconds first. The weekday may be left out.
func (c *conversion) sixFields(at fieldRef, text string) []string {
	fields := strings.Fields(strings.ReplaceAll(text, "?", "*"))
	switch len(fields) {
	case 6:
		return fields
	case 5:
		c.warn(at, "CronHPA reads the first of these five fields as seconds, and so does the import; if minutes were meant, write %q", "0 "+text)
		return append(fields, "*")
	}
	c.refuse(at, `%q is not a cron of six fields; seconds come first, as in "0 30 8 * * 1-5"`, text)
	return strings.Fields("0 0 0 * * *")
}

func (c *conversion) everyAsCron(at fieldRef, text string) string {
	var cron string
	switch every, _ := time.ParseDuration(strings.TrimSpace(text)); {
	case every > 0 && every%time.Hour == 0 && day%every == 0:
		cron = fmt.Sprintf("0 */%d * * *", every/time.Hour)
	case every > 0 && every%time.Minute == 0 && time.Hour%every == 0:
		cron = fmt.Sprintf("*/%d * * * *", every/time.Minute)
	default:
		c.refuse(at, `@every %s has no fixed times, and no cron comes close; write the times, as in "0 0 */6 * * *"`, text)
		return ""
	}
	c.warn(at, "@every counts from the controller's start, which cannot be kept; imported as %q", cron)
	return cron
}

// excludedDays returns the whole days that excludeDates names.
func (c *conversion) excludedDays(at fieldRef, crons []string) []v1alpha1.Span {
	var dates []string
	var spans []v1alpha1.Span
	for i, text := range crons {
		days := strings.Join(c.sixFields(at.index(i), text)[3:], " ")
		if t, err := time.Parse("2 1 *", days); err == nil {
			dates = append(dates, t.Format("01-02"))
		} else {
			c.checkCron(at.index(i), "0 0 "+days)
			spans = append(spans, v1alpha1.Span{Cron: "0 0 " + days, Duration: "1d"})
		}
	}
	if len(dates) > 0 {
		spans = append(spans, v1alpha1.Span{Dates: dates})
	}
	if len(spans) > 0 {
		c.warn(at, "imported as whole days, as documented; CronHPA's code compares the month and the hour instead, so it may have skipped other runs")
	}
	return spans
}
