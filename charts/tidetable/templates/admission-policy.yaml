{{- /* RBAC cannot limit a patch to some fields, so this does. It covers any kind that an aggregated role adds, too. */}}
{{- if and (include "tidetable.api" .) (dig "admissionPolicy" "enabled" true .Values.AsMap) }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tidetable
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    # The defaults are spelled out, or every apply would see a change.
    matchPolicy: Exact
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
    - {apiGroups: ["*"], apiVersions: ["*"], operations: [UPDATE], resources: ["*"], scope: "*"}
    excludeResourceRules:
    # What the operator keeps itself, and what is written too often to be worth a look.
    - {apiGroups: [tidetable.dev], apiVersions: ["*"], operations: [UPDATE], resources: [scheduledtargets, overrides], scope: "*"}
    - {apiGroups: [""], apiVersions: ["*"], operations: [UPDATE], resources: [secrets, events, endpoints, configmaps, nodes], scope: "*"}
    - {apiGroups: [coordination.k8s.io, events.k8s.io, discovery.k8s.io], apiVersions: ["*"], operations: [UPDATE], resources: ["*"], scope: "*"}
  matchConditions:
  - name: tidetable
    expression: >-
      request.userInfo.username in ["system:serviceaccount:{{ .Release.Namespace }}:tidetable",
      "system:serviceaccount:{{ .Release.Namespace }}:tidetable-uninstall"]
  variables:
  - name: resource
    expression: request.resource.resource + "." + request.resource.group
  # A workload has no field here, since its count goes through /scale.
  - name: scheduled
    expression: >-
      {
        "horizontalpodautoscalers.autoscaling": ["minReplicas", "maxReplicas"],
        "federatedhpas.autoscaling.karmada.io": ["minReplicas", "maxReplicas"],
        "scaledobjects.keda.sh": ["minReplicaCount", "maxReplicaCount"],
        "cronjobs.batch": ["suspend"],
        "nodepools.karpenter.sh": ["limits", "disruption"],
        "spannerautoscalers.tidetable.dev": ["processingUnits"]
      }[?variables.resource].orValue([])
  - name: annotations
    expression: >-
      ["tidetable.dev/originals"] + (variables.resource == "scaledobjects.keda.sh" ? ["autoscaling.keda.sh/paused-replicas"] : [])
  validations:
  {{- $parts := list
    (list "" `["metadata", "spec", "webhooks"]` "anything but metadata and spec")
    (list ".?spec.orValue({})" "variables.scheduled" "a field that it does not schedule")
    (list ".?spec.?disruption.orValue({})" `["budgets"]` "more of spec.disruption than its budgets")
    (list ".metadata" `["annotations", "managedFields", "generation"]` "labels, owners or finalizers")
    (list ".metadata.?annotations.orValue({})" "variables.annotations" "an annotation that is not its own")
    (list ".?webhooks.orValue([{}])[0]" `["clientConfig"]` "what its webhook sees")
    (list ".?webhooks.orValue([{}])[0].?clientConfig.orValue({})" `["caBundle"]` "where its webhook is") }}
  {{- range $parts }}
  - message: Tidetable may not change {{ index . 2 }}
    expression: >-
      [[dyn(object{{ index . 0 }}), dyn(oldObject{{ index . 0 }})]].all(pair, pair.all(side, side.all(key,
      key in {{ index . 1 }} || key in pair[0] && key in pair[1] && pair[0][key] == pair[1][key])))
  {{- end }}
  - message: Tidetable may not add or remove a webhook
    expression: size(object.?webhooks.orValue([])) == size(oldObject.?webhooks.orValue([]))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tidetable
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
spec:
  policyName: tidetable
  validationActions: [Deny]
{{- end }}
