package object

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestAMapThatOnlyLostItsCountIsNotAtomic(t *testing.T) {
	for fields, want := range map[string]string{
		`{"f:spec":{}}`: "f:spec",
		`{"f:spec":{},"f:tidetable.dev/declares-replicas":{}}`: "f:spec f:replicas",
	} {
		applier := manager{ManagedFieldsEntry: metav1.ManagedFieldsEntry{Operation: metav1.ManagedFieldsOperationApply, FieldsV1: metav1.NewFieldsV1(fields)}}
		if got := strings.Join(ownedPath(PathOf("spec", "replicas"), []manager{applier}), " "); got != want {
			t.Errorf("beside %s the count is owned at %q, want %q", fields, got, want)
		}
	}
}
