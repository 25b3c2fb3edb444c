# Checked against kubernetes-sigs/cluster-api v1.13: api/core, internal/controllers/machinepool, exp/topology/desiredstate.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: machinepools.cluster.x-k8s.io
  annotations:
    tidetable.dev/note: Lowering deletes machines with their local disks; keep the nodes on which Tidetable and Cluster API run.
spec:
  group: cluster.x-k8s.io
  kind: MachinePool
  versions: [v1beta2, v1beta1]
  count: {field: spec.replicas, scale: true}
  unit: node
  wave: -2
  readyCount: status.readyReplicas
  skip:
  - when: >-
      self.metadata.?annotations[?"cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size"].hasValue() &&
      self.metadata.?annotations[?"cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"].hasValue()
    message: its count is written by Cluster Autoscaler; schedule the workloads on its nodes, or a CapacityBuffer
  - when: self.metadata.?labels[?"topology.cluster.x-k8s.io/owned"].hasValue()
    message: its Cluster's spec.topology may write its count back; schedule one that is not part of a topology
  - when: self.metadata.?annotations[?"cluster.x-k8s.io/paused"].hasValue()
    message: it is paused; remove the annotation cluster.x-k8s.io/paused
  - when: self.metadata.?annotations[?"cluster.x-k8s.io/replicas-managed-by"].orValue("false") != "false"
    message: its count is written by the provider's autoscaler; schedule the workloads on its nodes
