{{- if include "tidetable.api" . }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidetable
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
rules:
{{ include "tidetable.rules" (list . "operator") }}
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
