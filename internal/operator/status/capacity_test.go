package status

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
)

func TestAnEdgeThatWasNeverWhollyReadyHasNoReadyTime(t *testing.T) {
	at := func(s int64) *metav1.MicroTime { return new(metav1.NewMicroTime(time.Unix(s, 0))) }
	change := &v1alpha1.Change{ScheduledTime: *at(100), ActualTime: *at(102), Targets: 2, Raised: 2}
	sum := &Summary{}
	sum.addCapacity(object.Ref{Name: "db"}, &Report{Raise: &v1alpha1.Raise{WriteTime: at(101), ReadyTime: at(110)}})
	// web was written at 102 and never became ready; an Override has raised it again since.
	sum.addCapacity(object.Ref{Name: "web"}, &Report{Late: true, Raise: &v1alpha1.Raise{WriteTime: at(5000)}})
	if ready := sum.ReadyTime(change); ready != nil {
		t.Errorf("the edge is said to have been ready at %v", ready.Unix())
	}
}
