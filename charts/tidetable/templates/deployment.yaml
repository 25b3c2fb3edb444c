{{- if and .Values.watchNamespaces (ne .Values.install "all") }}
{{- fail "watchNamespaces: this is for an operator that has only Roles, in the cluster where it runs; set install=all" }}
{{- end }}
{{- if include "tidetable.operator" . }}
{{- $remote := eq .Values.install "operator" }}
{{- if and $remote (not .Values.kubeconfig.secretName) }}
{{- fail "kubeconfig.secretName: with install=operator, name the Secret that holds the kubeconfig, such as tidetable-kubeconfig" }}
{{- else if and (not $remote) .Values.kubeconfig.secretName }}
{{- fail "kubeconfig.secretName: the CRDs and roles belong on that API server, not on this one; set install=operator here and install=api there" }}
{{- end }}
{{- if and .Values.spanner.insecure (not .Values.spanner.endpoint) }}
{{- fail "spanner.insecure: this is for emulators and fakes; set spanner.endpoint too, such as emulator:9010" }}
{{- end }}
{{- if ne (values .Values.ports | uniq | len) 3 }}
{{- fail "ports: metrics, health and webhook must differ, such as 8080, 8081 and 9443" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tidetable
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
    tidetable.dev/exclude: "true"
spec:
  replicas: {{ .Values.replicas }}
  {{- if .Values.hostNetwork }}
  # A new pod cannot share a node's ports with an old one.
  strategy:
    rollingUpdate:
      maxUnavailable: 1
  {{- end }}
  selector:
    matchLabels:
      {{- include "tidetable.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "tidetable.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: tidetable
      {{- include "tidetable.pod" . | nindent 6 }}
      {{- with .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- toYaml . | nindent 6 }}
      {{- else }}
      topologySpreadConstraints:
      {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
      - topologyKey: {{ . }}
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        matchLabelKeys: [pod-template-hash]
        labelSelector:
          matchLabels:
            {{- include "tidetable.selector" $ | nindent 12 }}
      {{- end }}
      {{- end }}
      containers:
      - name: tidetable
        {{- include "tidetable.container" . | nindent 8 }}
        args:
        - run
        - --namespace={{ .Release.Namespace }}
        - --leader-elect=true
        - --metrics-bind-address=:{{ .Values.ports.metrics }}
        - --health-probe-bind-address=:{{ .Values.ports.health }}
        {{- if include "tidetable.webhook" . }}
        - --webhook-bind-address=:{{ .Values.ports.webhook }}
        {{- end }}
        {{- if $remote }}
        - --kubeconfig=/etc/tidetable/kubeconfig
        {{- end }}
        {{- range .Values.watchNamespaces }}
        - --watch-namespace={{ . }}
        {{- end }}
        {{- if .Values.dryRun }}
        - --dry-run
        {{- end }}
        {{- with include "tidetable.price" . }}
        {{ . }}
        {{- end }}
        {{- with .Values.spanner.endpoint }}
        - {{ printf "--spanner-endpoint=%s" . | quote }}
        {{- end }}
        {{- if .Values.spanner.insecure }}
        - --spanner-insecure
        {{- end }}
        {{- range $grant := .Values.spanner.grants }}
        {{- $pairs := list }}
        {{- range $key := list "namespace" "instance" "impersonate" }}
        {{- with get $grant $key }}{{ $pairs = append $pairs (printf "%s=%s" $key .) }}{{ end }}
        {{- end }}
        - {{ printf "--spanner-grant=%s" (join "," $pairs) | quote }}
        {{- end }}
        {{- range .Values.extraArgs }}
        - {{ quote . }}
        {{- end }}
        ports:
        - name: metrics
          containerPort: {{ .Values.ports.metrics }}
        - name: health
          containerPort: {{ .Values.ports.health }}
        {{- if include "tidetable.webhook" . }}
        - name: webhook
          containerPort: {{ .Values.ports.webhook }}
        {{- end }}
        # Patient, because the busiest moment is an edge, which is the worst one for a restart.
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          timeoutSeconds: 5
          failureThreshold: 6
        readinessProbe:
          httpGet: {path: /readyz, port: health}
          periodSeconds: 5
          timeoutSeconds: 5
{{- end }}
