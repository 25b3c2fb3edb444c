{{- /* The webhook fails open, so this is what keeps an author from being forged. It runs inside the API server. */}}
{{- if include "tidetable.shared" . }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tidetable-authors
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    # The defaults are spelled out, or every apply would see a change.
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
    - {apiGroups: [tidetable.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [overrides, pauses, clusterpauses], scope: "*"}
  variables:
  - name: author
    expression: object.metadata.?annotations[?"tidetable.dev/author"].orValue("")
  # A pause is made again by whoever moves its end.
  - name: making
    expression: request.operation == "CREATE" || request.resource.resource != "overrides"
  validations:
  # Whoever may impersonate the author, as a backup tool may, could have made it under that name anyway.
  - expression: >-
      oldObject != null && variables.author == oldObject.metadata.?annotations[?"tidetable.dev/author"].orValue("") ||
      variables.making && (variables.author in ["", request.userInfo.username] ||
      request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:tidetable-ui" ||
      authorizer.group("").resource("users").name(variables.author).check("impersonate").allowed())
    messageExpression: >-
      "the annotation tidetable.dev/author " + (variables.making ? "can name only you, " + request.userInfo.username + "; remove it" : "cannot be changed; keep it as it is")
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tidetable-authors
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
spec:
  policyName: tidetable-authors
  validationActions: [Deny]
{{- end }}
