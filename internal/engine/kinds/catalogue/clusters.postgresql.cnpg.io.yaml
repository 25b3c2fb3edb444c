# Checked against cloudnative-pg/cloudnative-pg v1.30: pkg/reconciler/hibernation, internal/controller.
# Lowering spec.instances, which its /scale writes, deletes volumes, so it only sleeps.
# Its phase and Ready condition stay healthy while it sleeps.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: clusters.postgresql.cnpg.io
  annotations:
    tidetable.dev/note: An unhealthy cluster sleeps only once it is healthy, and backups fail while it sleeps.
spec:
  group: postgresql.cnpg.io
  kind: Cluster
  versions: [v1]
  needsAPIVersion: true
  sleep: {field: 'metadata.annotations["cnpg.io/hibernation"]', value: "on", awake: "off"}
  ready: >-
    self.?status.?readyInstances.orValue(0) >= self.spec.?instances.orValue(1) &&
    !self.?status.?conditions.orValue([]).exists(c, c.type == "cnpg.io/hibernation")
  skip:
  - when: self.metadata.?annotations[?"cnpg.io/reconciliationLoop"].orValue("") == "disabled"
    message: its operator ignores it; remove the annotation cnpg.io/reconciliationLoop
  wave: -1
