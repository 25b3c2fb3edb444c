{{- if ne .Values.install "crds" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tidetable
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- if include "tidetable.uninstaller" . }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tidetable-uninstall
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
{{- end }}
{{- if eq .Values.install "api" }}
---
# The token for the kubeconfig of an operator that runs elsewhere.
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: tidetable-token
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
  annotations:
    kubernetes.io/service-account.name: tidetable
{{- end }}
