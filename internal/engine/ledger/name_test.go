package ledger_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
)

func TestRecordNamesAreLegalAndDistinct(t *testing.T) {
	long := strings.Repeat("a", 252)
	names := map[string]bool{}
	for _, ref := range []object.Ref{
		key,
		{GroupKind: schema.GroupKind{Group: "example.com", Kind: "Deployment"}, Name: "web"},
		{GroupKind: key.GroupKind, Name: long + "a"},
		{GroupKind: key.GroupKind, Name: long + "b"},
		{GroupKind: key.GroupKind, Name: "Not A Name"},
	} {
		name := ledger.RecordName(ref)
		if faults := validation.IsDNS1123Subdomain(name); len(faults) > 0 || names[name] {
			t.Errorf("%v is recorded as %q, which is taken or illegal: %v", ref, name, faults)
		}
		names[name] = true
	}
	if !names["deployment-web"] {
		t.Errorf("an ordinary name is not plain: %v", names)
	}
}
