# Checked against GoogleCloudPlatform/k8s-config-connector v1.155: pkg/controller/direct/sql.
# An absent policy means ALWAYS. Ready says only that Cloud SQL has applied the observed spec, so a stopped instance has it too.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: sqlinstances.sql.cnrm.cloud.google.com
  annotations:
    tidetable.dev/note: Needs Config Connector 1.129 or later. Its SQLUsers and SQLDatabases cannot be reconciled while it sleeps.
spec:
  group: sql.cnrm.cloud.google.com
  kind: SQLInstance
  versions: [v1beta1]
  sleep: {field: spec.settings.activationPolicy, value: NEVER, awake: ALWAYS}
  ready: >-
    self.spec.?settings.?activationPolicy.orValue("ALWAYS") != "NEVER" &&
    self.?status.?observedGeneration.orValue(0) >= self.metadata.generation &&
    self.?status.?conditions.orValue([]).exists(c, c.type == "Ready" && c.status == "True")
  skip:
  - when: has(self.spec.masterInstanceRef) || self.spec.?instanceType.orValue("") == "READ_REPLICA_INSTANCE"
    message: a read replica cannot be stopped
  - when: >-
      self.metadata.?annotations[?"cnrm.cloud.google.com/unmanaged"].orValue("").split(",")
      .exists(f, f in ["spec.settings", "spec.settings.activationPolicy"])
    message: its activation policy is unmanaged; take spec.settings and spec.settings.activationPolicy out of the annotation cnrm.cloud.google.com/unmanaged
  wave: -1
