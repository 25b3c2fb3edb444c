{{- if include "tidetable.operator" . }}
{{- $labels := include "tidetable.labels" . | fromYaml }}
{{- with .Values.monitoring.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: tidetable
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- merge (dict) $labels .labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "tidetable.selector" $ | nindent 6 }}
  endpoints:
  - port: metrics
    interval: {{ .interval }}
    # The savings are labelled with their own namespaces, not the operator's.
    honorLabels: true
{{- end }}
{{- end }}
{{- with .Values.monitoring.prometheusRule }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: tidetable
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- merge (dict) $labels .labels | toYaml | nindent 4 }}
spec:
  {{- $.Files.Get "monitoring/alerts.yaml" | trim | nindent 2 }}
{{- end }}
{{- end }}
{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: tidetable-dashboard
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- merge (dict) $labels .labels | toYaml | nindent 4 }}
data:
  tidetable.json: |
    {{- $.Files.Get "monitoring/dashboard.json" | trim | nindent 4 }}
{{- end }}
{{- end }}
{{- end }}
