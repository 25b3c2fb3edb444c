{{- /* RBAC cannot limit a patch to some fields, so this does. It covers any kind that an aggregated role adds, too. */}}
{{- if and (include "tidetable.api" .) (dig "admissionPolicy" "enabled" true .Values.AsMap) }}
{{- $scheduled := dict }}
{{- $unlisted := list }}
{{- $catalogued := list }}
{{- range $kind := concat (include "tidetable.catalogue" . | fromYaml | values) .Values.customTargets }}
{{- $resource := printf "%s.%s" .resource .group }}
{{- if .kind }}
{{- $catalogued = append $catalogued $resource }}
{{- else if not (or (hasKey $kind "fields") (has $resource $catalogued)) }}
{{- $unlisted = append $unlisted $resource }}
{{- end }}
{{- range .fields }}
{{- $_ := set $scheduled $resource (append (get $scheduled $resource | default list) (include "tidetable.keys" .) | uniq) }}
{{- end }}
{{- end }}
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
    - {apiGroups: [tidetable.dev], apiVersions: ["*"], operations: [UPDATE], resources: [scheduledtargets, overrides, publicclusterschedules], scope: "*"}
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
  # Each is a path with a space before each key. A workload has none, since its count goes through /scale.
  - name: fields
    expression: >-
      [" webhooks", " metadata annotations tidetable.dev/originals", " metadata managedFields", " metadata generation"] + {
      {{- range $resource, $paths := $scheduled }}
        {{ quote $resource }}: {{ toJson $paths }},
      {{- end }}
      }[?variables.resource].orValue([])
  # A kind of your own that lists no fields may have its annotations changed, and the numbers and booleans near the top of its spec.
  - name: unlisted
    expression: variables.resource in {{ toJson $unlisted }}
  validations:
  - message: Tidetable may not change a field that it does not schedule; a TargetKind's field may need listing in the chart's customTargets
    expression: >-
      [[dyn(object), dyn(oldObject), dyn("")]].all(at0,{{ include "tidetable.onlyScheduled" 0 | nindent 6 }})
  {{- $parts := list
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
