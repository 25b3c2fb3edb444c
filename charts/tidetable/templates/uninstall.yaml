{{- if and (include "tidetable.operator" .) (include "tidetable.restores" .) }}
{{- /*
`helm template` prints hooks too, and kubectl would start this one at once. So without a cluster to look at, it is suspended,
and is named after its values, since a Job cannot be applied again with others.
*/}}
{{- $templated := not (lookup "v1" "Namespace" "" (.Values.watchNamespaces | default (list "kube-system") | first)) }}
apiVersion: batch/v1
kind: Job
metadata:
  name: tidetable-uninstall{{ if $templated }}-{{ list .Values .Chart.Version .Chart.AppVersion | toJson | sha256sum | trunc 8 }}{{ end }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    {{- if $templated }}
    argocd.argoproj.io/hook: Skip
    {{- end }}
spec:
  suspend: {{ $templated }}
  backoffLimit: 0
  template:
    metadata:
      # Not the operator's labels, or its Service and its PodDisruptionBudget would count this pod.
      labels:
        {{- merge (dict "app.kubernetes.io/name" "tidetable-uninstall") .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "tidetable.uninstaller" . | empty | ternary "tidetable" "tidetable-uninstall" }}
      restartPolicy: Never
      {{- include "tidetable.pod" . | nindent 6 }}
      containers:
      - name: restore
        {{- include "tidetable.container" . | nindent 8 }}
        args:
        - restore
        - --take-lease
        - --operator-namespace={{ .Release.Namespace }}
        {{- range .Values.watchNamespaces }}
        - --watch-namespace={{ . }}
        {{- end }}
        {{- if eq .Values.install "operator" }}
        - --kubeconfig=/etc/tidetable/kubeconfig
        {{- end }}
        terminationMessagePolicy: FallbackToLogsOnError
{{- end }}
