package webhook

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
)

var deployment, nodePool = kinds.Builtin.Named("Deployment"), kinds.Builtin.Named("NodePool")

// keepAll stands for an operator that holds every field where it is.
func keepAll(kind *object.Kind) Admitter {
	return func(_ object.Ref, stored, proposed []byte, fieldManager string) (*object.Patch, []string) {
		deploy, err := kind.ReadDeploy(stored, proposed, fieldManager)
		if err != nil || deploy == nil {
			return nil, nil
		}
		var kept []object.Desired
		for _, field := range deploy.Old.Fields {
			kept = append(kept, object.Desired{Field: field.Name, Value: field.Value})
		}
		return new(deploy.Patch(deploy.Declared, kept)), nil
	}
}

func update(stored, proposed string) admission.Request {
	return admission.Request{AdmissionRequest: admissionv1.AdmissionRequest{
		Operation: admissionv1.Update, OldObject: runtime.RawExtension{Raw: []byte(stored)}, Object: runtime.RawExtension{Raw: []byte(proposed)},
	}}
}

func TestTheAmendmentAppliesWhateverTheDeployDropped(t *testing.T) {
	const originals = `{"object":"NodePool/general","fields":{"budgets":{"original":null},"limits.nvidia.com/gpu":{"original":%s,"held":["0"]}}}`
	pool := func(original, spec string) string {
		annotations := ""
		if original != "" {
			annotations = fmt.Sprintf(`,"annotations":{"tidetable.dev/originals":%q}`, fmt.Sprintf(originals, original))
		}
		return fmt.Sprintf(`{"kind":"NodePool","metadata":{"name":"general"%s},"spec":{%s}}`, annotations, spec)
	}
	const held = `"limits":{"nvidia.com/gpu":"0"}`
	for proposed, want := range map[string]string{
		pool(`"8"`, held): pool(`"8"`, held),
		pool(`"8"`, `"limits":{"nvidia.com/gpu":"4"}`): pool(`"4"`, held),
		pool("", `"limits":{"nvidia.com/gpu":"4"}`):    pool(`"4"`, held),
		pool("", `"limits":{}`):                        pool("null", held),
		pool("", ""):                                   pool("null", held),
	} {
		response := keepAll(nodePool).Handle(t.Context(), update(pool(`"8"`, held), proposed))
		operations, err := json.Marshal(response.Patches)
		must(t, err)
		patch, err := jsonpatch.DecodePatch(operations)
		must(t, err)
		got, err := patch.Apply([]byte(proposed))
		if must(t, err); !response.Allowed || !jsonpatch.Equal(got, []byte(want)) {
			t.Errorf("%s became %s, want %s", proposed, got, want)
		}
	}
}

func BenchmarkDeploy(b *testing.B) {
	var variables, owned []string
	for i := range 100 {
		variables = append(variables, fmt.Sprintf(`{"name":"SETTING_%d","value":"a value of an ordinary length"}`, i))
		owned = append(owned, fmt.Sprintf(`"k:{\"name\":\"SETTING_%d\"}":{".":{},"f:name":{},"f:value":{}}`, i))
	}
	manifest := func(replicas int, owns, placeholder string) string {
		return fmt.Sprintf(`{"kind":"Deployment","metadata":{"name":"web","annotations":{"tidetable.dev/originals":%q},"managedFields":[{"manager":"helm",
"operation":"Apply","fieldsV1":{"f:spec":{%s"f:template":{"f:spec":{"f:containers":{"k:{\"name\":\"app\"}":{"f:env":{%s}}}}}}%s}}]},
"spec":{"replicas":%d,"template":{"spec":{"containers":[{"name":"app","env":[%s]}]}}}}`,
			`{"object":"Deployment/web","fields":{"replicas":{"original":2,"held":[40]}}}`, owns, strings.Join(owned, ","), placeholder, replicas, strings.Join(variables, ","))
	}
	request := update(manifest(40, "", `,"f:tidetable.dev/declares-replicas":{}`), manifest(5, `"f:replicas":{},`, ""))
	for b.Loop() {
		if response := keepAll(deployment).Handle(b.Context(), request); len(response.Patches) == 0 {
			b.Fatal("nothing was amended")
		}
	}
}
