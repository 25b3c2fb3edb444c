package object_test

import (
	"fmt"
	"strings"
	"testing"

	"tidetable.dev/tidetable/internal/engine/object"
)

func TestWhoWroteAField(t *testing.T) {
	const replicas = `"fieldsV1":{"f:spec":{"f:replicas":{}}}`
	for _, c := range []struct {
		managers, applied string
		writer            object.Writer
		gitOps            string
	}{
		{"", "", object.Nobody, ""},
		{`{"manager":"helm",` + replicas + `}`, "", object.Declarer, ""},
		{`{"manager":"kubectl","subresource":"scale",` + replicas + `}`, "", object.Scaler, ""},
		{`{"manager":"tidetable","subresource":"scale",` + replicas + `},{"manager":"helm",` + replicas + `}`, "", object.Tidetable, ""},
		{`{"manager":"before-first-apply",` + replicas + `}`, "", object.Nobody, ""},
		{`{"manager":"helm","fieldsV1":{"f:status":{"f:replicas":{}},"f:spec":{"f:template":{}}}}`, "", object.Nobody, ""},
		{`{"manager":"argocd-controller","operation":"Update",` + replicas + `}`, `{"spec":{"replicas":2}}`, object.Declarer, "argocd-controller"},
		{`{"manager":"argocd-controller","operation":"Update",` + replicas + `}`, `{"spec":{}}`, object.Declarer, ""},
	} {
		o, err := deployment.Decode(fmt.Appendf(nil, `{"metadata":{"name":"web","managedFields":[%s],
			"annotations":{"kubectl.kubernetes.io/last-applied-configuration":%q}},"spec":{"replicas":2}}`, c.managers, c.applied), "shop")
		if err != nil {
			t.Fatal(err)
		}
		if got := o.Fields[0]; got.Writer != c.writer || got.GitOps != c.gitOps {
			t.Errorf("%s: got %+v, want writer %d and GitOps owner %q", c.managers, got, c.writer, c.gitOps)
		}
		if advice := o.GitOpsAdvice(object.Replicas, false); strings.Contains(advice, "RespectIgnoreDifferences=true") != (c.gitOps != "") {
			t.Errorf("%s: the advice is %q", c.managers, advice)
		}
		if advice := o.GitOpsAdvice(object.Replicas, true); strings.Contains(advice, "IncludeMutationWebhook=true") != (c.gitOps != "") {
			t.Errorf("%s: beside the webhook, the advice is %q", c.managers, advice)
		}
	}
}
