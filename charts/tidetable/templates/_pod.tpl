{{/* What the operator's pod and the uninstall hook's have in common. */}}

{{- define "tidetable.pod" -}}
{{- $remote := eq .Values.install "operator" -}}
automountServiceAccountToken: {{ not $remote }}
{{- if .Values.hostNetwork }}
hostNetwork: true
dnsPolicy: ClusterFirstWithHostNet
{{- end }}
{{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
{{- with get $.Values $field }}
{{ dict $field . | toYaml }}
{{- end }}
{{- end }}
securityContext:
  {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- $volumes := .Values.extraVolumes }}
{{- if $remote }}
{{- $items := list (dict "key" .Values.kubeconfig.key "path" "kubeconfig") }}
{{- $volumes = append $volumes (dict "name" "kubeconfig" "secret" (dict "secretName" .Values.kubeconfig.secretName "items" $items)) }}
{{- end }}
{{- with $volumes }}
volumes:
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "tidetable.container" -}}
{{- with .Values.image -}}
image: {{ if .digest }}{{ printf "%s@%s" .repository .digest | quote }}{{ else }}{{ printf "%s:%s" .repository (.tag | default $.Chart.AppVersion) | quote }}{{ end }}
imagePullPolicy: {{ .pullPolicy }}
{{- end }}
{{- $env := .Values.extraEnv }}
{{- /* Without a limit, the reference would give the node's memory. */}}
{{- $setsGoLimit := ((.Values.resources).limits).memory }}
{{- range $env }}{{ if eq .name "GOMEMLIMIT" }}{{ $setsGoLimit = false }}{{ end }}{{ end }}
{{- if $setsGoLimit }}
{{- $limit := dict "resourceFieldRef" (dict "resource" "limits.memory" "divisor" "1") }}
{{- $env = append $env (dict "name" "GOMEMLIMIT" "valueFrom" $limit) }}
{{- end }}
{{- with $env }}
env:
{{ toYaml . }}
{{- end }}
resources:
  {{- toYaml .Values.resources | nindent 2 }}
securityContext:
  {{- toYaml .Values.securityContext | nindent 2 }}
{{- $mounts := .Values.extraVolumeMounts }}
{{- if eq .Values.install "operator" }}
{{- $mounts = append $mounts (dict "name" "kubeconfig" "mountPath" "/etc/tidetable" "readOnly" true) }}
{{- end }}
{{- with $mounts }}
volumeMounts:
{{ toYaml . }}
{{- end }}
{{- end }}
