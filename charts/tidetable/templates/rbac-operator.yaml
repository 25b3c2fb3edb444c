{{- if include "tidetable.api" . }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidetable
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
rules:
{{ include "tidetable.rules" (list . "operator") }}
{{ include "tidetable.rules" (list . "cluster-operator") }}
{{- if .Values.webhook.enabled }}
{{ include "tidetable.rules" (list . "webhook-configuration") }}
{{- end }}
{{- with include "tidetable.targetRules" . }}
{{ . }}
{{- end }}
---
{{ include "tidetable.binding" (list . "ClusterRole" "tidetable") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidetable-custom-targets
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
aggregationRule:
  clusterRoleSelectors:
  - matchLabels:
      tidetable.dev/aggregate-to-operator: "true"
---
{{ include "tidetable.binding" (list . "ClusterRole" "tidetable-custom-targets") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tidetable
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
rules:
{{ include "tidetable.rules" (list . "leader") }}
{{- if .Values.webhook.enabled }}
{{ include "tidetable.rules" (list . "webhook-secret") }}
{{- end }}
---
{{ include "tidetable.binding" (list . "Role" "tidetable" .Release.Namespace) }}
{{- else if .Values.watchNamespaces }}
{{- range $namespace := append .Values.watchNamespaces .Release.Namespace | uniq }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tidetable
  namespace: {{ quote $namespace }}
  labels:
    {{- include "tidetable.labels" $ | nindent 4 }}
rules:
{{- if has $namespace $.Values.watchNamespaces }}
{{ include "tidetable.rules" (list $ "operator") }}
{{ include "tidetable.rules" (list $ "namespace-operator") }}
{{ include "tidetable.targetRules" $ }}
{{- end }}
{{- if eq $namespace $.Release.Namespace }}
{{ include "tidetable.rules" (list $ "leader") }}
{{- end }}
---
{{ include "tidetable.binding" (list $ "Role" "tidetable" $namespace) }}
{{- end }}
{{- end }}
{{- if or (include "tidetable.api" .) .Values.watchNamespaces }}
{{- range .Values.spanner.secretNamespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tidetable-spanner-secrets
  namespace: {{ quote . }}
  labels:
    {{- include "tidetable.labels" $ | nindent 4 }}
rules:
{{ include "tidetable.rules" (list $ "spanner-secrets") }}
---
{{ include "tidetable.binding" (list $ "Role" "tidetable-spanner-secrets" .) }}
{{- end }}
{{- end }}
