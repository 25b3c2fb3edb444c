package sizing

import (
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/window"
)

// specWith returns a valid spec, overlaid with some YAML.
func specWith(t *testing.T, overlay string) *v1alpha1.SpannerAutoscalerSpec {
	t.Helper()
	spec := &v1alpha1.SpannerAutoscalerSpec{
		Instance:        v1alpha1.SpannerInstance{ProjectID: "my-project", InstanceID: "orders"},
		ProcessingUnits: v1alpha1.ProcessingUnits{Min: 1000, Max: 10000},
	}
	if err := yaml.UnmarshalStrict([]byte(overlay), spec); err != nil {
		t.Fatal(err)
	}
	return spec
}

type everyDay struct{}

func (everyDay) In(*time.Location) window.Window { return window.Always }

func calendars(name string) window.Calendar {
	if name == "every-day" {
		return everyDay{}
	}
	return nil
}

func policyWith(t *testing.T, overlay string) *Policy {
	t.Helper()
	policy, problems := Compile(specWith(t, overlay), calendars)
	if policy == nil {
		t.Fatal(problems)
	}
	return policy
}

func TestValidateNamesFieldCauseAndCure(t *testing.T) {
	const refusal, warning = false, true
	for _, c := range []struct {
		overlay, field, says string
		warning              bool
	}{
		{`processingUnits: {min: 4}`, "processingUnits.min", "100 processing units; if you meant nodes, write 4000", refusal},
		{`processingUnits: {max: 8}`, "processingUnits.max", "write 8000", refusal},
		{`processingUnits: {min: 0}`, "processingUnits.min", "at least 100 processing units", refusal},
		{`processingUnits: {min: -2147483648}`, "processingUnits.min", "at least 100 processing units", refusal},
		{`processingUnits: {min: 5000, max: 2000}`, "processingUnits", "write max: 5000", refusal},
		{`processingUnits: {min: 1500}`, "processingUnits.min", "read as 2000", warning},
		{`instance: {projectId: "123456789"}`, "instance.projectId", "not its number", refusal},
		{`instance: {projectId: ""}`, "instance.projectId", "is missing", refusal},
		{`instance: {instanceId: 'a" OR "b'}`, "instance.instanceId", "such as orders", refusal},
		{`instance: {instanceId: "orders\n"}`, "instance.instanceId", "such as orders", refusal},
		{`instance: {instanceId: ` + strings.Repeat("a", 65) + `}`, "instance.instanceId", "longer than 64", refusal},
		{`targetCPU: {}`, "targetCPU", "{highPriority: 60}", refusal},
		{`targetCPU: {highPriority: 0}`, "targetCPU.highPriority", "1 to 100", refusal},
		{`targetCPU: {total: 101}`, "targetCPU.total", "1 to 100", refusal},
		{`targetCPU: {total: 100}`, "targetCPU.total", "never adds capacity", warning},
		{`scaleDown: {step: 2}`, "scaleDown.step", "write 2000", refusal},
		{`scaleDown: {step: 500}`, "scaleDown.step", "a step there is 1000", warning},
		{`scaleDown: {interval: soon}`, "scaleDown.interval", "soon", refusal},
		{`scaleDown: {interval: 367d}`, "scaleDown.interval", "366d", refusal},
		{`scaleDown: {when: {at: "0 2 * * *"}}`, "scaleDown.when.at", `{cron: "0 2 * * *", duration: 3h}`, refusal},
		{`scaleDown: {when: {during: someday}}`, "scaleDown.when.during", "someday", refusal},
		{`credentials: {impersonate: me@example.com}`, "credentials.impersonate", "gserviceaccount.com", refusal},
		{`credentials: {secretRef: {name: other/gcp, key: k}}`, "credentials.secretRef.name", "own namespace", refusal},
		{`credentials: {secretRef: {name: gcp}}`, "credentials.secretRef.key", "key.json", refusal},
	} {
		problems := Validate(specWith(t, c.overlay), nil)
		if len(problems) != 1 || problems[0].Field != "spec."+c.field || problems[0].Warning != c.warning || !strings.Contains(problems[0].Message, c.says) {
			t.Errorf("%s: got %v, want one problem at %s that says %q (warning: %v)", c.overlay, problems, c.field, c.says, c.warning)
		}
	}
}

func TestValidateAccepts(t *testing.T) {
	for _, overlay := range []string{
		`{}`,
		`instance: {projectId: "example.com:legacy"}`,
		`scaleDown: {interval: 0s}`,
		`scaleDown: {step: 1000, interval: 1H, when: {during: "22:00-06:00", timeZone: Asia/Tokyo, except: [{calendar: not-there}]}}`,
		`credentials: {impersonate: 123-compute@developer.gserviceaccount.com, secretRef: {name: gcp, key: key.json}}`,
	} {
		if problems := Validate(specWith(t, overlay), nil); len(problems) > 0 {
			t.Errorf("%s: %v", overlay, problems)
		}
	}
}
