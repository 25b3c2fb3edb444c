package webhook

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/problem"
)

func always(problems ...problem.Problem) ValidateFunc {
	return func(client.Object) problem.List { return problems }
}

func handle(t *testing.T, validate ValidateFunc, operation admissionv1.Operation, kind, stored, proposed string) admission.Response {
	scheme := runtime.NewScheme()
	must(t, v1alpha1.AddToScheme(scheme))
	return validator{scheme: scheme, validate: validate}.Handle(t.Context(), admission.Request{AdmissionRequest: admissionv1.AdmissionRequest{
		Operation: operation,
		Kind:      metav1.GroupVersionKind(v1alpha1.GroupVersion.WithKind(kind)),
		OldObject: runtime.RawExtension{Raw: []byte(stored)},
		Object:    runtime.RawExtension{Raw: []byte(proposed)},
	}})
}

func TestProblemsBecomeDenialsAndWarnings(t *testing.T) {
	warning := problem.Problem{Field: "spec.a", Message: "odd", Warning: true}
	for kind, want := range map[string]client.Object{
		v1alpha1.KindSchedule:          &v1alpha1.Schedule{},
		v1alpha1.KindClusterSchedule:   &v1alpha1.ClusterSchedule{},
		v1alpha1.KindOverride:          &v1alpha1.Override{},
		v1alpha1.KindCalendar:          &v1alpha1.Calendar{},
		v1alpha1.KindSpannerAutoscaler: &v1alpha1.SpannerAutoscaler{},
	} {
		want.SetName("shop")
		var got client.Object
		response := handle(t, func(object client.Object) problem.List {
			got = object
			return problem.List{warning}
		}, admissionv1.Create, kind, "", `{"metadata":{"name":"shop"}}`)
		if diff := cmp.Diff(want, got) + cmp.Diff([]string{"spec.a: odd"}, response.Warnings); diff != "" || !response.Allowed {
			t.Errorf("%s: allowed is %t\n%s", kind, response.Allowed, diff)
		}
	}

	validate := always(problem.Problem{Field: "spec.b", Message: "wrong"}, warning, problem.Problem{Field: "spec.c", Message: "worse"})
	response := handle(t, validate, admissionv1.Create, v1alpha1.KindSchedule, "", `{}`)
	if response.Allowed || response.Result.Message != "spec.b: wrong; spec.c: worse" || len(response.Warnings) != 1 {
		t.Errorf("got %+v", response.AdmissionResponse)
	}
}

func TestOnlyANewSpecIsRefused(t *testing.T) {
	const noon, night = `"from":"2027-03-01T12:00:00Z"`, `"from":"2027-03-01T23:00:00Z"`
	refuse := always(problem.Problem{Message: "wrong"})
	for _, c := range []struct {
		name, kind, stored, proposed string
		allowed                      bool
	}{
		{"a label", "Schedule", `"lead":"soon"`, `"lead":"soon"`, true},
		{"a label on what does not decode", "Override", `"until":"soon"`, `"until":"soon"`, true},
		{"an edit", "Schedule", `"lead":"soon"`, `"lead":"later"`, false},
		{"a removed field", "Schedule", `"lead":"soon"`, ``, false},
		{"an end", "Override", `"for":"x"`, `"done":true,"for":"x"`, true},
		{"a pin", "Override", `"for":"x"`, `"for":"x",` + noon, true},
		{"a pin and an end", "Override", `"for":"x"`, `"done":true,"for":"x",` + noon, true},
		{"a moved start", "Override", `"for":"x",` + noon, `"for":"x",` + night, false},
		{"a start beside an end", "Override", `"until":"2027-03-01T18:00:00Z"`, night + `,"until":"2027-03-01T18:00:00Z"`, false},
		{"an end and an edit", "Override", `"for":"x"`, `"done":true,"for":"y"`, false},
	} {
		response := handle(t, refuse, admissionv1.Update, c.kind, `{"spec":{`+c.stored+`}}`, `{"metadata":{"labels":{"a":"b"}},"spec":{`+c.proposed+`}}`)
		if response.Allowed != c.allowed {
			t.Errorf("%s: allowed is %t", c.name, response.Allowed)
		}
	}
	if !handle(t, refuse, admissionv1.Delete, v1alpha1.KindSchedule, `{"spec":{}}`, "").Allowed {
		t.Error("a deletion was refused")
	}
}

func TestWhatDoesNotDecodeIsRefused(t *testing.T) {
	response := handle(t, always(), admissionv1.Create, v1alpha1.KindOverride, "", `{"spec":{"until":"soon"}}`)
	if response.Allowed || !strings.Contains(response.Result.Message, `"soon"`) {
		t.Errorf("got %+v", response.AdmissionResponse)
	}
}

func TestBindAddress(t *testing.T) {
	for _, address := range []string{"", "0"} {
		if err := Setup(nil, "", nil, nil, Options{BindAddress: address}); err != nil {
			t.Errorf("%q: %v", address, err)
		}
	}
	for _, address := range []string{"9443", ":0", ":https", ":70000", "https://127.0.0.1:9443"} {
		if err := Setup(nil, "", nil, nil, Options{BindAddress: address}); err == nil || !strings.Contains(err.Error(), "--webhook-bind-address") {
			t.Errorf("%q: %v", address, err)
		}
	}
}
