# Checked against its CRD in kubernetes/autoscaler, and kubernetes-sigs/karpenter v1.14: pkg/controllers/capacitybuffer,
# pkg/controllers/provisioning.
# Without replicas it fills its limits, so an absent count stands for no number.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: capacitybuffers.autoscaling.x-k8s.io
  annotations:
    tidetable.dev/note: It needs spec.replicas, which spec.limits still caps, and an autoscaler with capacity buffers switched on.
spec:
  group: autoscaling.x-k8s.io
  kind: CapacityBuffer
  versions: [v1beta1, v1alpha1]
  count: {field: spec.replicas}
  unit: chunk
  wave: -2
  ready: >-
    self.spec.replicas > 0 && (has(self.spec.limits) || self.?status.?replicas.orValue(0) >= self.spec.replicas) &&
    self.?status.?conditions.orValue([]).exists(c, c.type == "Provisioning" && c.status == "True" &&
    c.?observedGeneration.orValue(self.metadata.generation) >= self.metadata.generation)
  skip:
  - when: has(self.spec.percentage) && has(self.spec.scalableRef)
    message: its spec.percentage can outweigh spec.replicas; drop the percentage
