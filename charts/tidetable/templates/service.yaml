{{- if include "tidetable.operator" . }}
apiVersion: v1
kind: Service
metadata:
  name: tidetable
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "tidetable.selector" . | nindent 4 }}
  ports:
  - name: metrics
    port: 8080
    targetPort: metrics
  {{- if include "tidetable.webhook" . }}
  - name: webhook
    port: 443
    targetPort: webhook
  {{- end }}
{{- end }}
