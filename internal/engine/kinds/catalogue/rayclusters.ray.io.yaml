# Checked against ray-project/kuberay v1.8: ray-operator/apis/ray/v1, ray-operator/controllers/ray.
# Each worker group has a count of its own, which Ray's autoscaler may write, so the cluster is a switch.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: rayclusters.ray.io
  annotations:
    tidetable.dev/note: Sleep deletes the head and the workers, which ends the jobs that are running.
spec:
  group: ray.io
  kind: RayCluster
  versions: [v1]
  sleep: {field: spec.suspend, value: true}
  ready: >-
    self.status.conditions.exists(c, c.type == "HeadPodReady" && c.status == "True") &&
    self.status.?readyWorkerReplicas.orValue(0) >= self.status.?desiredWorkerReplicas.orValue(0)
  guards:
  - when: >-
      !self.?spec.?gcsFaultToleranceOptions.hasValue() &&
      self.?metadata.?annotations[?"ray.io/ft-enabled"].orValue("").lowerAscii() != "true"
    message: its record of jobs, actors and Serve applications lives in its head pod; give it spec.gcsFaultToleranceOptions
  skip:
  - when: self.?metadata.?labels[?"kueue.x-k8s.io/queue-name"].hasValue()
    message: its spec.suspend belongs to Kueue; target its ClusterQueue
