{{- if and (include "tidetable.api" .) .Values.flowSchema.enabled }}
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: tidetable
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: {{ .Values.flowSchema.shares }}
    # Seats that are lent come back only after seconds, and an edge needs them at once.
    lendablePercent: 0
    limitResponse:
      type: Queue
      queuing: {queues: 64, handSize: 6, queueLengthLimit: 50}
---
# The Lease must not wait behind the operator's own edge.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: tidetable-lease
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
spec:
  matchingPrecedence: 300
  priorityLevelConfiguration: {name: leader-election}
  distinguisherMethod: {type: ByUser}
  rules:
  - subjects:
    - kind: ServiceAccount
      serviceAccount: {namespace: {{ .Release.Namespace | quote }}, name: tidetable}
    resourceRules:
    - {verbs: [create, get, update], apiGroups: [coordination.k8s.io], resources: [leases], namespaces: [{{ .Release.Namespace | quote }}]}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: tidetable
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
spec:
  matchingPrecedence: 1000
  priorityLevelConfiguration: {name: tidetable}
  distinguisherMethod: {type: ByNamespace}
  rules:
  - subjects:
    - kind: ServiceAccount
      serviceAccount: {namespace: {{ .Release.Namespace | quote }}, name: tidetable}
    resourceRules:
    - {verbs: ["*"], apiGroups: ["*"], resources: ["*"], namespaces: ["*"], clusterScope: true}
{{- end }}
