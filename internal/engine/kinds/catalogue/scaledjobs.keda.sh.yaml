# Checked against kedacore/keda v2.20: apis/keda/v1alpha1, controllers/keda/scaledjob_controller.go.
# KEDA deletes the Jobs of an earlier generation. The annotation makes no new generation, but the bounds do.
# Ready stays True while it is paused.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: scaledjobs.keda.sh
  annotations:
    tidetable.dev/note: Jobs that have started go on while it sleeps.
spec:
  group: keda.sh
  kind: ScaledJob
  versions: [v1alpha1]
  bounds: {min: spec.minReplicaCount, max: spec.maxReplicaCount, maxWhenAbsent: 100}
  sleep: {field: 'metadata.annotations["autoscaling.keda.sh/paused"]', value: "true"}
  ready: >-
    self.metadata.?annotations[?"autoscaling.keda.sh/paused"].orValue("") != "true" &&
    self.?status.?conditions.orValue([]).exists(c, c.type == "Ready" && c.status == "True") &&
    !self.status.conditions.exists(c, c.type == "Paused" && c.status == "True")
  guards:
  - when: >-
      (self.spec.?rolloutStrategy.orValue("") != "" ? self.spec.rolloutStrategy : self.spec.?rollout.?strategy.orValue("")) != "gradual"
    message: changing its bounds would delete its running Jobs; set spec.rollout.strategy to gradual and drop any spec.rolloutStrategy
    allowSleep: true
