# A stand-in for Karpenter's CRD: the defaults and limits of the fields that Tidetable writes, and any other field unchecked.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodepools.karpenter.sh
spec:
  group: karpenter.sh
  names: {kind: NodePool, plural: nodepools}
  scope: Cluster
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
          spec:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            x-kubernetes-validations:
            - rule: "!has(self.replicas) || !has(self.limits) || self.limits.all(name, name == 'nodes')"
            properties:
              replicas: {type: integer}
              limits: {type: object, maxProperties: 100, additionalProperties: {x-kubernetes-int-or-string: true}}
              disruption:
                type: object
                default: {consolidateAfter: 0s}
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  budgets:
                    type: array
                    maxItems: 50
                    default: [{nodes: 10%}]
                    items:
                      type: object
                      properties:
                        nodes: {type: string, default: 10%}
                        reasons: {type: array, items: {type: string, enum: [Drifted, Empty, Underutilized]}}
                        schedule: {type: string}
                        duration: {type: string, pattern: '^(\d+h|\d+m|\d+h\d+m)(0s)?$'}
                      x-kubernetes-validations:
                      - rule: has(self.schedule) == has(self.duration)
