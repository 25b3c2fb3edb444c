{{- $policy := .Values.networkPolicy | default dict }}
{{- if and (include "tidetable.operator" .) $policy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tidetable
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "tidetable.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
  - ports: [{port: metrics}]
    {{- with $policy.metricsFrom }}
    from: {{ toJson . }}
    {{- end }}
  {{- if include "tidetable.webhook" . }}
  - ports: [{port: webhook}]
    {{- with $policy.webhookFrom }}
    from: {{ toJson . }}
    {{- end }}
  {{- end }}
{{- end }}
