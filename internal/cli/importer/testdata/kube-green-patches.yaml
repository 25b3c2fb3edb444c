apiVersion: kube-green.com/v1alpha1
kind: SleepInfo
metadata: {name: nights}
spec:
  weekdays: "*"
  sleepAt: "20:00"
  wakeUpAt: "08:00"
  excludeRef:
  - {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, name: billing}
  - {apiVersion: apps.kruise.io/v1beta1, kind: StatefulSet, name: cache}
  patches:
  - target: {group: postgresql.cnpg.io, kind: Cluster}
    patch: |-
      - {op: add, path: /metadata/annotations/cnpg.io~1hibernation, value: "on"}
  - target: {group: argoproj.io, kind: CronWorkflow}
    patch: '[{"op": "replace", "path": "/spec/suspend", "value": true}]'
  - target: {group: keda.sh, kind: ScaledObject}
    patch: |-
      - {op: add, path: /metadata/annotations/autoscaling.keda.sh~1paused-replicas, value: "0"}
  - target: {group: apps.kruise.io, kind: StatefulSet}
    patch: |-
      - {op: add, path: /spec/replicas, value: 0}
  - target: {group: apps, kind: Deployment}
    patch: |-
      - {op: add, path: /spec/replicas, value: 1}
  - target: {group: apps, kind: ReplicaSet}
    patch: |-
      - {op: add, path: /spec/replicas, value: 0}
