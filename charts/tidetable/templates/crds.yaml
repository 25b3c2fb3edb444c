{{- /* As templates they upgrade with the chart. Deleting them would delete every Schedule, so each tool is told to keep them. */}}
{{- if and (include "tidetable.shared" .) .Values.crds.install }}
{{- $keep := dict
  "helm.sh/resource-policy" "keep"
  "argocd.argoproj.io/sync-options" "Prune=false,Delete=false"
  "kustomize.toolkit.fluxcd.io/prune" "disabled" }}
{{- $metadata := dict "annotations" $keep "labels" (include "tidetable.labels" . | fromYaml) }}
{{- range $path, $_ := .Files.Glob "generated/crds/*.yaml" }}
---
{{ merge ($.Files.Get $path | fromYaml) (dict "metadata" $metadata) | toYaml }}
{{- end }}
{{- end }}
