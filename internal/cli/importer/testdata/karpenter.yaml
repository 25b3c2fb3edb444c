apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
spec:
  disruption:
    consolidateAfter: 0s
    budgets:
    - {nodes: "10%"}
    - {nodes: "2", reasons: [Empty]}
    - {nodes: "5", schedule: "0 22 * * *", duration: 8h}
    - {nodes: "0", reasons: [Drifted], schedule: "0 0 * * sat-sun", duration: 24h}
    - {nodes: "50%", schedule: "0 0 1 * *", duration: 2h}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: only-scheduled
spec:
  disruption:
    consolidateAfter: 0s
    budgets:
    - {nodes: "0", schedule: "0 9 * * mon-fri", duration: 8h0m0s}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: plain
spec:
  disruption:
    consolidateAfter: 0s
    budgets:
    - {nodes: "10%"}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: written
  managedFields: [{manager: tidetable, fieldsV1: {"f:spec": {"f:disruption": {"f:budgets": {}}}}}]
spec:
  disruption:
    consolidateAfter: 0s
    budgets:
    - {nodes: "0", schedule: "0 9 * * mon-fri", duration: 8h0m0s}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: annotated
  annotations:
    tidetable.dev/originals: '{"object":"NodePool/annotated","fields":{"budgets":{"original":null,"held":[[{"nodes":"0","schedule":"0 9 1 3 *","duration":"8h0m0s"}]]}}}'
spec:
  disruption:
    consolidateAfter: 0s
    budgets:
    - {nodes: "0", schedule: "0 9 1 3 *", duration: 8h0m0s}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: chosen
  labels: {team: a}
spec:
  disruption:
    consolidateAfter: 0s
    budgets:
    - {nodes: "0", schedule: "0 9 * * mon-fri", duration: 8h0m0s}
---
apiVersion: tidetable.dev/v1alpha1
kind: ClusterSchedule
metadata:
  name: general
spec:
  target: {kind: NodePool, selector: {matchLabels: {team: a}}}
  default: {disruption: [{nodes: 1}]}
