{{- /* The operator fills in the Secret's data and the caBundles. The chart declares none of them, so no re-apply undoes them. */}}
{{- if and (include "tidetable.api" .) .Values.webhook.enabled }}
apiVersion: v1
kind: Secret
metadata:
  name: tidetable-webhook
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: tidetable-webhook
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
webhooks:
- name: validate.tidetable.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: {{ .Values.webhook.timeoutSeconds }}
  clientConfig:
    {{- include "tidetable.clientConfig" (list . "/validate") | nindent 4 }}
  rules:
  - apiGroups: [tidetable.dev]
    apiVersions: [v1alpha1]
    operations: [CREATE, UPDATE]
    resources: [schedules, clusterschedules, overrides, calendars, spannerautoscalers, targetkinds]
    scope: "*"
  matchConditions:
  # A write at an edge never waits for the webhook.
  - name: not-the-operator
    expression: request.userInfo.username != "system:serviceaccount:{{ .Release.Namespace }}:tidetable"
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: tidetable-webhook
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
webhooks:
- name: deploy.tidetable.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: {{ .Values.webhook.timeoutSeconds }}
  clientConfig:
    {{- include "tidetable.clientConfig" (list . "/deploy") | nindent 4 }}
  rules:
  - {apiGroups: [tidetable.dev], apiVersions: [v1alpha1], operations: [CREATE, UPDATE], resources: [overrides], scope: "*"}
  {{- range include "tidetable.targetRules" . | fromYamlArray }}
  {{- if and (has "patch" .verbs) (not (contains "/" (first .resources))) }}
  - apiGroups: {{ toJson .apiGroups }}
    {{- /* Any other version of an HPA is converted to the one that the operator reads. */}}
    apiVersions: [{{ eq (first .apiGroups) "autoscaling" | ternary "v2" "*" | quote }}]
    operations: [UPDATE]
    resources: {{ toJson .resources }}
    scope: "*"
  {{- end }}
  {{- end }}
  matchConditions:
  {{- $override := `request.resource.group == "tidetable.dev" && request.resource.resource == "overrides"` }}
  {{- $account := printf "system:serviceaccount:%s:tidetable" .Release.Namespace }}
  # An Override gets its author, unless the live page names one. Of a target the old object decides, since `replace` and `rollout undo` drop the annotation.
  - name: chosen
    expression: >-
      {{ $override }} ? !(request.userInfo.username in ["{{ $account }}", "{{ $account }}-ui"]) :
      has(oldObject.metadata.annotations) && "tidetable.dev/originals" in oldObject.metadata.annotations
  # Neither an edge nor `tidetable restore` waits for the webhook.
  - name: not-tidetable
    expression: '{{ $override }} || !has(request.options.fieldManager) || request.options.fieldManager != "tidetable"'
  # Karmada gives a member's copy the annotations of the whole, but only its share of the count.
  - name: not-a-copy-in-a-karmada-member
    expression: '{{ $override }} || !has(oldObject.metadata.labels) || !("karmada.io/managed" in oldObject.metadata.labels)'
{{- end }}
