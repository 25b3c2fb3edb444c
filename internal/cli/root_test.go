package cli

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/utils/clock"
)

func TestInvalidInputExitsWithOne(t *testing.T) {
	good := web + webSchedule(officeHours)
	dense := web + webSchedule(`rules: [{name: a, when: {start: "*/2 * * * *", end: "1-59/2 * * * *"}, set: {min: 3}}]`)
	denser := web + webSchedule(`rules: [{name: a, when: {cron: "* * * * *", duration: 10s}, set: {min: 3}}, {name: b, when: {cron: "* * * * *", duration: 20s}, set: {min: 4}}]`)
	for _, c := range []struct{ stdin, args, want string }{
		{"", "valdate", "validate"},
		{"", "validate", `"filename" not set`},
		{"", "plan --colour", "unknown flag"},
		{"", "validate -f absent.yaml", "absent.yaml"},
		{"kind: [\n", "validate -f -", "<stdin>:"},
		{webSchedule("rulez: []"), "validate -f -", "<stdin>:4: Schedule/web: spec.rulez"},
		{webSchedule("timeZone: Berlin"), "plan -f -", "Europe/Berlin"},
		{tidetableYAML("Shedule", "name: s", ""), "validate -f -", "write Schedule"},
		{objectYAML("tidetable.dev/v1", "Schedule", "name: s", ""), "validate -f -", "write tidetable.dev/v1alpha1"},
		{objectYAML("apps/v1", "Deployment", "name: web", "replicas: three") + webSchedule(officeHours), "plan -f -", "spec.replicas"},
		{webSchedule("rules: [{name: a, when: {calendar: sales}, set: {min: 3}}]"), "plan -f -", `when.calendar: Calendar "sales" is not among the files; add`},
		{good, "plan -f - -o yaml", "table, wide, json, html, ics"},
		{good, "plan -f - --from tomorrow", `--from: "tomorrow" is not a date`},
		{good, "plan -f - --until 2027-01-01", "is not after --from"},
		{good, "plan -f - --until 9999-01-01", "at most 5 years"},
		{good, "plan -f - --zone CEST", "Europe/Berlin"},
		{denser, "plan -f - --until 1800d", "change too often"},
		{dense, "plan -f - --until 100d -o ics", "too many for a calendar"},
		{good, "explain -f - web", "not KIND/NAME"},
		{good, "explain -f - deploy web", "deployment/web"},
		{good, "explain -f - deploy/wbe", "did you mean Deployment/web?"},
		{good, "explain -f - deploy/web -n other --at 25:00", "--at"},
		{good + objectYAML("apps/v1", "Deployment", "name: web, namespace: b", ""), "explain -f - deploy/web", "choose one with -n"},
		{"", "hold deploy/web --dry-run", "such as --min 20"},
		{"", "hold deploy/web --dry-run --min 5 --max 2", "--min: min 5 is above max 2"},
		{"", "hold deploy/web --dry-run --min 5 --for 2", "--for:"},
		{"", "hold deploy/web --dry-run --min 5 --until 2020-01-01", "has passed"},
		{"", "hold deploy/web --dry-run --min 5 --for 1h --until 2030-01-01", "for until"},
		{"", "hold deploy/web --dry-run --min 5 make", "put -- before"},
		{"", "hold deploy/web --dry-run --min 5 --", "give a command"},
		{"", "hold deploy/web --dry-run --min 5 -- no-such-program", "not found"},
		{"", "hold deploy/web --dry-run --min 5 --while-job x -- go", "remove --from and --while-job"},
		{"", "hold cj/report --dry-run --min 5", "a CronJob has no min"},
		{"", "hold nodepool/a --dry-run --disruption 0 -n team", "create it in tidetable-system"},
		{"", "hold nodepool/a --dry-run --limits cpu=lots", "not a quantity"},
		{"", "wake --dry-run", "--for 3h"},
		{"", "calendar Holidays --holidays US", "NAME:"},
		{"", "calendar holidays --holidays USA", "--holidays[0]"},
		{"", "calendar holidays --ics -", "is empty"},
		{"BEGIN:VCALENDAR\nBEGIN:VEVENT\n", "calendar holidays --ics -", "--ics:"},
	} {
		t.Run(c.args, func(t *testing.T) {
			r := tidetable(c.stdin, strings.Fields(c.args)...)
			if r.code != 1 || r.stdout != "" {
				t.Errorf("exit %d, stdout %q, stderr %q", r.code, r.stdout, r.stderr)
			}
			contains(t, r.stderr, c.want)
		})
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestOtherFailuresExitWithTwo(t *testing.T) {
	for _, format := range formatNames {
		var stderr strings.Builder
		streams := genericiooptions.IOStreams{In: strings.NewReader(web + webSchedule(officeHours)), Out: fullDisk{}, ErrOut: &stderr}
		if code := Main(t.Context(), []string{"tidetable", "plan", "-f", "-", "-o", format}, streams, clock.RealClock{}); code != 2 {
			t.Errorf("%s: exit %d: %s", format, code, &stderr)
		}
	}
}

func TestNoClusterIsGuessed(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	app := &app{kubeconfig: os.DevNull}
	if config, err := app.restConfig(); !errors.Is(err, errNoCluster) {
		t.Errorf("an empty kubeconfig gave %v, %v", config, err)
	}
}

func TestWarningsExitWithZero(t *testing.T) {
	owned := objectYAML("apps/v1", "Deployment", `name: web, managedFields: [{manager: argocd-controller, operation: Apply, fieldsV1: {"f:spec": {"f:replicas": {}}}}]`, "replicas: 2")
	hpa := func(name string) string {
		return objectYAML("autoscaling/v2", "HorizontalPodAutoscaler", "name: "+name, "scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 5")
	}
	jobs := tidetableYAML("Schedule", "name: s", "target: {kind: CronJob, selector: {}}, default: {suspendJobs: true}")
	for i := range 50 {
		jobs += objectYAML("batch/v1", "CronJob", fmt.Sprintf("name: job-%d", i), "")
	}
	for manifests, want := range map[string]string{
		owned + webSchedule(officeHours):                    "ServerSideDiff=true,IncludeMutationWebhook=true",
		hpa("a") + webSchedule(officeHours):                 "10 is above the max",
		hpa("a") + hpa("b") + webSchedule(officeHours):      "two autoscalers",
		webSchedule(officeHours) + webSchedule(officeHours): "1 object checked: no problems",
		jobs: "(and 45 more warnings about this field) 1 object checked: 5 warnings",
		webSchedule("rules: [{name: a, when: {calendar: sales}, set: {min: 3}}]"): `Calendar "sales" is missing`,
		// Neither an absent target nor an unrelated template is a problem.
		webSchedule(officeHours) + objectYAML("apps/v1", "Deployment", "name: other", `replicas: "${N}"`): "1 object checked: no problems",
	} {
		contains(t, succeed(t, manifests, "validate", "-f", "-").stderr, want)
	}
	contains(t, succeed(t, jobs[:strings.Index(jobs, "---")], "plan", "-f", "-").stderr, "selects nothing among the files")
}

func TestAsKubectlPlugin(t *testing.T) {
	streams, _, stdout, _ := genericiooptions.NewTestIOStreams()
	Main(t.Context(), []string{"/bin/kubectl-tidetable", "plan", "--help"}, streams, clock.RealClock{})
	contains(t, stdout.String(), "kubectl tidetable plan [KIND/NAME...]")
}

func TestVersionAndCompletion(t *testing.T) {
	contains(t, succeed(t, "", "version").stdout, "tidetable ")
	contains(t, succeed(t, "", "completion", "bash").stdout, "complete")
	contains(t, succeed(t, "", "__complete", "hold", "").stdout, "deployment/")
}

func TestImport(t *testing.T) {
	keda := readFile(t, "testdata/cases/import/keda-cron-only.yaml")
	r := succeed(t, keda, "import", "-f", "-")
	contains(t, r.stderr, "spec.cooldownPeriod", "To switch, in this order: 1.")
	checkPlan(t, testCase{comments: keda, path: "-", stdin: r.stdout})

	broken := keda + "\n---\n" + strings.NewReplacer("name: web", "name: api", "25 * * * *", "61 * * * *").Replace(keda)
	if r := tidetable(broken, "import", "-f", "-"); r.code != 1 || r.stdout != "" {
		t.Errorf("a refusal gave exit %d and %q", r.code, r.stdout)
	}
	if partial := tidetable(broken, "import", "-f", "-", "--keep-going"); partial.code != 1 || partial.stdout != r.stdout {
		t.Errorf("--keep-going gave exit %d and %q", partial.code, partial.stdout)
	}
}

func TestCalendar(t *testing.T) {
	// As Outlook saves it, with a fold in the middle of a character.
	const export = "\ufeffBEGIN:VCALENDAR\r\nVERSION:2.0\r\nBEGIN:VEVENT\r\nUID:1\r\nDTSTART;VALUE=DATE:20270203\r\nRRULE:FREQ=YEARLY\r\n" +
		"SUMMARY:Gr\xc3\r\n \xbcndung: #1\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
	r := succeed(t, export, "calendar", "days", "--ics", "-", "--include", "gründung")
	contains(t, r.stderr, "next: 2027-02-03 Gründung: #1")
	contains(t, r.stdout, "ics: | BEGIN:VCALENDAR")
	steps := planJSON(t, r.stdout+"---\n"+web+webSchedule("rules: [{name: a, when: {calendar: days}, set: {min: 3}}]"), "-f", "-")[0].Steps
	if len(steps) != 3 || steps[1].At != "2027-02-03T00:00:00Z" {
		t.Errorf("the printed Calendar gives %s", steps)
	}
}

func TestDryRunsPrintValidOverrides(t *testing.T) {
	for args, want := range map[string]string{
		"hold sts/db --min 20 --for 2h -n shop":                               "namespace: shop spec: for: 2h set: min: 20 target: kind: StatefulSet name: db",
		"hold so/web --replicas 0 --until 2027-02-02T09:00 --zone Asia/Tokyo": `set: replicas: 0 target: kind: ScaledObject name: web until: "2027-02-02T00:00:00Z"`,
		"hold cronjob/report --suspend-jobs=false --while-job migrate":        "suspendJobs: false target: kind: CronJob name: report whileJob: migrate",
		"hold nodepool/a --disruption 10% --limits cpu=8":                     `namespace: tidetable-system spec: set: disruption: - nodes: 10% limits: cpu: "8"`,
		"wake -n team --for 3h":                                               "for: 3h set: original: true target: selector: {}",
		"wake -n team --for 3h -l app=shop":                                   "selector: matchLabels: app: shop",
	} {
		manifest := succeed(t, "", append(strings.Fields(args), "--dry-run")...).stdout
		contains(t, manifest, want)
		contains(t, succeed(t, manifest, "validate", "-f", "-").stderr, "1 object checked: no problems")
	}
}

func TestTheManualShowsRealOutput(t *testing.T) {
	t.Chdir("../..")
	shown := regexp.MustCompile("```sh\ntidetable (.*)\n```\n\n```text\n([^`]*)```").FindAllStringSubmatch(readFile(t, "docs/preview.md"), -1)
	if len(shown) == 0 {
		t.Fatal("the manual shows no output")
	}
	for _, example := range shown {
		if diff := cmp.Diff(example[2], succeed(t, "", strings.Fields(example[1])...).stdout); diff != "" {
			t.Errorf("%s: %s", example[1], diff)
		}
	}
}
