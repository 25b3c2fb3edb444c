---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: pauses.tidetable.dev
spec:
  group: tidetable.dev
  names:
    categories:
    - tidetable
    kind: Pause
    listKind: PauseList
    plural: pauses
    singular: pause
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.until
      name: Until
      type: string
    - jsonPath: .metadata.annotations.tidetable\.dev/author
      name: Author
      type: string
    - jsonPath: .spec.reason
      name: Reason
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Pause keeps every target in its namespace as it is.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: PauseSpec says for how long targets stay as they are.
            properties:
              reason:
                description: Reason is for whoever finds the pause.
                maxLength: 256
                type: string
              until:
                description: Until is when it lapses. Without it, the pause lasts
                  until it is deleted.
                format: date-time
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources: {}
