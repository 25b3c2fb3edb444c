# Checked against apache/flink-kubernetes-operator 1.16-SNAPSHOT: JobSpec, CommonStatus, AbstractJobReconciler.
# Its /scale writes taskManager.replicas, which resizes the job and does not suspend it.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: flinkdeployments.flink.apache.org
  annotations:
    tidetable.dev/note: It wakes from its last savepoint or checkpoint, so keep those outside its pods.
spec:
  group: flink.apache.org
  kind: FlinkDeployment
  versions: [v1beta1]
  sleep: {field: spec.job.state, value: suspended, awake: running}
  ready: self.status.lifecycleState == "STABLE" && self.status.jobStatus.state == "RUNNING"
  guards:
  - when: self.?spec.?job.hasValue() && self.spec.job.?upgradeMode.orValue("stateless") == "stateless"
    message: its job would wake with empty state; set spec.job.upgradeMode to savepoint or last-state
  skip:
  - when: "!self.?spec.?job.hasValue()"
    message: it is a session cluster, which cannot be suspended; give each job a FlinkDeployment with spec.job
