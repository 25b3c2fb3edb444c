package integration

import (
	"strings"
	"testing"

	"tidetable.dev/tidetable/test/controlplane"
)

func statefulSet(whenScaled string) string {
	return strings.NewReplacer("Deployment", "StatefulSet", "  replicas:", "  persistentVolumeClaimRetentionPolicy: {whenScaled: "+whenScaled+"}\n  replicas:").Replace(deployment("web", 3))
}

func TestNothingIsLoweredWhereThatDeletesVolumes(t *testing.T) {
	t.Parallel()
	r := newRigWithWebhook(t, controlplane.Options{})
	const db, why = "StatefulSet/web", ".*StatefulSet/web is left as it is: .*whenScaled.*allow-data-loss"
	schedule := func(set string) string { return strings.Replace(office(set), "Deployment", "StatefulSet", 1) }

	for name, set := range map[string]string{"asleep": "replicas: 0", "lowered": "max: 2", "raised": "min: 5"} {
		r.run(t, name, func(s scene) {
			s.at(12)
			s.apply(statefulSet("Delete"), schedule(set))
			s.awaitCondition("Schedule/office", "Ready", "False Obstructed"+why)
			s.stays(db, count, "3")
			s.kubectl("scale", "statefulset/web", "--replicas=4")
			s.await("ScheduledTarget/statefulset-web", "{.spec.original}", "replicas=4")
			s.apply(statefulSet("Delete"))
			s.stays(db, count, "3")
		})
	}

	r.run(t, "a selector goes on with the others", func(s scene) {
		s.at(12)
		s.apply(statefulSet("Delete"), deployment("web", 2), own("Schedule", "all", "target: {kinds: [Deployment, StatefulSet], selector: {}}, default: {replicas: 0}"))
		s.awaitReplicas("web", 0)
		s.awaitCondition("Schedule/all", "Warning", "True"+why)
		s.awaitReady("Schedule/all")
		s.stays(db, count, "3")
		s.kubectl("annotate", "statefulset/web", "tidetable.dev/allow-data-loss=true")
		s.await(db, count, "0")
	})

	r.run(t, "under an HPA", func(s scene) {
		s.at(12)
		s.apply(statefulSet("Delete"), strings.Replace(hpa("web", "web", 3, 8), "Deployment", "StatefulSet", 1), schedule("max: 2"))
		s.awaitCondition("Schedule/office", "Ready", "False Obstructed"+why)
		s.stays(scaler, bounds, "3-8")
	})

	r.run(t, "a deploy that sets the policy at night wakes it", func(s scene) {
		s.at(12)
		s.apply(statefulSet("Retain"), schedule("replicas: 0"))
		s.await(db, count, "0")
		s.apply(statefulSet("Delete"))
		s.await(db, count, "3")
	})

	r.run(t, "a deploy that sets the policy at the peak lowers nothing", func(s scene) {
		s.at(12)
		s.apply(statefulSet("Retain"), schedule("replicas: 5"))
		s.await(db, count, "5")
		counts := s.follow(db, count)
		s.apply(statefulSet("Delete"))
		s.at(17)
		s.await("Schedule/office", "{.status.next}", "day starts")
		s.delete("Schedule/office")
		r.stop()
		if code, out := s.tidetable("restore", "--namespace", s.namespace); code != 2 || !strings.Contains(out, "StatefulSet/web is still held") {
			s.t.Errorf("exit %d: %s", code, out)
		}
		r.start(t)
		counts.were("5")
		s.kubectl("annotate", "statefulset/web", "tidetable.dev/allow-data-loss=true")
		s.await(db, count, "3")
		s.awaitGone("ScheduledTarget/statefulset-web")
	})
}
