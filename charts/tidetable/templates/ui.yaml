{{- $ui := .Values.ui | default dict }}
{{- if $ui.enabled }}
{{- if not (and (include "tidetable.api" .) (include "tidetable.operator" .)) }}
{{- fail "ui.enabled: the page for a whole company needs install=all and no watchNamespaces; anyone can still run tidetable ui" }}
{{- end }}
{{- $_ := required "ui.oidc.issuerURL: nobody may see the page without signing in; write your issuer, such as https://accounts.example.com" $ui.oidc.issuerURL }}
{{- $_ := required "ui.oidc.clientID: register a client with the issuer, and write its ID" $ui.oidc.clientID }}
{{- $_ := required "ui.url: write where browsers find the page, such as https://tidetable.example.com" $ui.url }}
{{- $selector := dict "app.kubernetes.io/name" "tidetable-ui" }}
{{- $labels := merge (dict "tidetable.dev/exclude" "true") $selector (include "tidetable.labels" . | fromYaml) }}
{{- $metadata := dict "name" "tidetable-ui" "labels" $labels }}
{{- $namespaced := merge (dict "namespace" .Release.Namespace) $metadata | toJson }}
{{- /* Its pod is like the operator's, but for the network and the client's secret. */}}
{{- $values := set (deepCopy .Values.AsMap) "hostNetwork" false }}
{{- with $ui.oidc.clientSecret.name }}
{{- $secret := dict "name" "TIDETABLE_OIDC_CLIENT_SECRET" "valueFrom" (dict "secretKeyRef" $ui.oidc.clientSecret) }}
{{- $_ := set $values "extraEnv" (append $values.extraEnv $secret) }}
{{- end }}
{{- $pod := dict "Values" $values "Chart" .Chart }}
apiVersion: v1
kind: ServiceAccount
metadata: {{ $namespaced }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{ toJson $metadata }}
rules:
{{ include "tidetable.rules" (list . "ui") }}
{{ include "tidetable.rules" (list . "public-viewer") }}
{{- include "tidetable.targetReadRules" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{ toJson $metadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tidetable-ui}
subjects:
- {kind: ServiceAccount, name: tidetable-ui, namespace: {{ quote .Release.Namespace }}}
---
apiVersion: v1
kind: Service
metadata: {{ $namespaced }}
spec:
  selector: {{ toJson $selector }}
  ports:
  - {name: http, port: 80, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{ $namespaced }}
spec:
  replicas: {{ $ui.replicas }}
  selector:
    matchLabels: {{ toJson $selector }}
  template:
    metadata:
      labels: {{ merge (dict) $labels .Values.podLabels | toJson }}
      {{- with .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: tidetable-ui
      {{- include "tidetable.pod" $pod | nindent 6 }}
      containers:
      - name: ui
        {{- include "tidetable.container" $pod | nindent 8 }}
        args:
        - ui
        - --listen=:8080
        - --operator-namespace={{ .Release.Namespace }}
        - {{ printf "--url=%s" $ui.url | quote }}
        {{- with $ui.oidc }}
        {{- range $flag, $value := dict "issuer-url" .issuerURL "client-id" .clientID "ca-file" .caFile "scopes" (join "," .scopes)
          "username-claim" .usernameClaim "username-prefix" .usernamePrefix "groups-claim" .groupsClaim "groups-prefix" .groupsPrefix }}
        - {{ printf "--oidc-%s=%s" $flag $value | quote }}
        {{- end }}
        {{- end }}
        {{- with include "tidetable.price" . }}
        {{ . }}
        {{- end }}
        ports:
        - {name: http, containerPort: 8080}
        # It answers once it has read the cluster.
        readinessProbe:
          httpGet: {path: /healthz, port: http}
          periodSeconds: 5
          timeoutSeconds: 5
{{- end }}
