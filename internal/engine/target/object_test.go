package target_test

import (
	"fmt"
	"strings"
	"testing"

	"tidetable.dev/tidetable/internal/engine/target"
)

func TestWhoWroteAField(t *testing.T) {
	const replicas = `"fieldsV1":{"f:spec":{"f:replicas":{}}}`
	for _, c := range []struct {
		managers, applied string
		writer            target.Writer
		gitOps            string
	}{
		{"", "", target.Nobody, ""},
		{`{"manager":"helm",` + replicas + `}`, "", target.Declarer, ""},
		{`{"manager":"kubectl","subresource":"scale",` + replicas + `}`, "", target.Scaler, ""},
		{`{"manager":"tidetable","subresource":"scale",` + replicas + `},{"manager":"helm",` + replicas + `}`, "", target.Tidetable, ""},
		{`{"manager":"before-first-apply",` + replicas + `}`, "", target.Nobody, ""},
		{`{"manager":"helm","fieldsV1":{"f:status":{"f:replicas":{}},"f:spec":{"f:template":{}}}}`, "", target.Nobody, ""},
		{`{"manager":"argocd-controller","operation":"Update",` + replicas + `}`, `{"spec":{"replicas":2}}`, target.Declarer, "argocd-controller"},
		{`{"manager":"argocd-controller","operation":"Update",` + replicas + `}`, `{"spec":{}}`, target.Declarer, ""},
	} {
		o, err := target.Deployment.Decode(fmt.Appendf(nil, `{"metadata":{"name":"web","managedFields":[%s],
			"annotations":{"kubectl.kubernetes.io/last-applied-configuration":%q}},"spec":{"replicas":2}}`, c.managers, c.applied), "shop")
		if err != nil {
			t.Fatal(err)
		}
		if got := o.Fields[0]; got.Writer != c.writer || got.GitOps != c.gitOps {
			t.Errorf("%s: got %+v, want writer %d and GitOps owner %q", c.managers, got, c.writer, c.gitOps)
		}
		if cure := o.GitOpsCure(target.Replicas, false); strings.Contains(cure, "RespectIgnoreDifferences=true") != (c.gitOps != "") {
			t.Errorf("%s: the cure is %q", c.managers, cure)
		}
		if cure := o.GitOpsCure(target.Replicas, true); strings.Contains(cure, "IncludeMutationWebhook=true") != (c.gitOps != "") {
			t.Errorf("%s: beside the webhook, the cure is %q", c.managers, cure)
		}
	}
}
