---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: targetkinds.tidetable.dev
spec:
  group: tidetable.dev
  names:
    categories:
    - tidetable
    kind: TargetKind
    listKind: TargetKindList
    plural: targetkinds
    singular: targetkind
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.kind
      name: Kind
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: TargetKind describes a kind that can be scheduled. It takes precedence
          over the catalogue, and grants no right.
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
            description: |-
              TargetKindSpec says which fields of a kind Tidetable writes, and when it must not. A field is a path under `spec`, or
              an annotation: `spec.size`, `metadata.annotations["example.com/off"]`, `spec.pools[name="gpu"].size`, `spec.pools[0].size`.
              An expression is CEL, in which `self` is the object.
            properties:
              bounds:
                description: Bounds stand in place of `count`, for something that
                  scales itself.
                properties:
                  max:
                    description: Max is the field of the upper bound.
                    maxLength: 512
                    type: string
                  maxWhenAbsent:
                    description: MaxWhenAbsent is what an absent upper bound means;
                      unlimited if absent.
                    format: int32
                    minimum: 1
                    type: integer
                  min:
                    description: Min is the field of the lower bound.
                    maxLength: 512
                    type: string
                  minWhenAbsent:
                    description: MinWhenAbsent is what an absent lower bound means;
                      0 if absent.
                    format: int32
                    minimum: 0
                    type: integer
                  zeroMaxIsUnlimited:
                    description: ZeroMaxIsUnlimited is for a kind that reads an upper
                      bound of 0 as none. Without `sleep`, a max of 0 then only lowers
                      the min to 0.
                    type: boolean
                required:
                - max
                - min
                type: object
              count:
                description: Count takes `replicas`, `min`, `max` and `add`.
                properties:
                  field:
                    description: Field is where the count is.
                    maxLength: 512
                    type: string
                  quantity:
                    anyOf:
                    - type: integer
                    - type: string
                    description: 'Quantity is for a field that is a quantity: how
                      much a count of one stands for, such as 1 or 1Gi.'
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                  scale:
                    description: |-
                      Scale has the count written through the /scale subresource, which must write that same field.
                      It cannot stand beside `whenAbsent`, `quantity`, `sleep` or `suspendJobs`.
                    type: boolean
                  whenAbsent:
                    description: WhenAbsent is what an absent field means. Without
                      it, an object that lacks the field is skipped.
                    format: int32
                    minimum: 0
                    type: integer
                required:
                - field
                type: object
              group:
                description: Group is the kind's API group; empty for the core group.
                maxLength: 253
                type: string
              guards:
                description: Guards keep an object as it is while changing it would
                  lose data.
                items:
                  description: Guard keeps an object from being lowered or put to
                    sleep. It is not raised either, since the way back would lower
                    it.
                  properties:
                    allowRaising:
                      description: AllowRaising is for a guard under which going back
                        down to the original loses nothing.
                      type: boolean
                    allowSleep:
                      description: AllowSleep is for a guard that concerns the count
                        or the bounds, and not `sleep`.
                      type: boolean
                    message:
                      description: Message gives the cause, and what to change, such
                        as "its data lives in its pods; give it storage".
                      maxLength: 512
                      type: string
                    when:
                      description: When is the expression.
                      maxLength: 2048
                      type: string
                  required:
                  - message
                  - when
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-type: atomic
              kind:
                description: Kind is the kind's name, such as Cache.
                maxLength: 63
                minLength: 1
                type: string
              namedOnly:
                description: 'NamedOnly keeps the kind out of `kinds: ["*"]`.'
                type: boolean
              needsAPIVersion:
                description: NeedsAPIVersion is for a name that several projects use,
                  such as Cluster. A Schedule must then give the `apiVersion`.
                type: boolean
              ready:
                description: Ready is an expression that is true once the object serves.
                  One that cannot be evaluated is false.
                maxLength: 2048
                type: string
              readyCount:
                description: ReadyCount is the field under `status` that counts the
                  replicas that are ready.
                maxLength: 512
                type: string
              scope:
                description: Scope is as in the kind's CRD; Namespaced if absent.
                enum:
                - Namespaced
                - Cluster
                type: string
              shortName:
                description: ShortName is kubectl's, such as "ds".
                maxLength: 63
                type: string
              skip:
                description: Skip lists the objects for which the fields would not
                  work. They are never scheduled, whatever their annotations.
                items:
                  description: Check is an expression, and what to tell people while
                    it is true. One that cannot be evaluated counts as true.
                  properties:
                    message:
                      description: Message gives the cause, and what to change, such
                        as "its data lives in its pods; give it storage".
                      maxLength: 512
                      type: string
                    when:
                      description: When is the expression.
                      maxLength: 2048
                      type: string
                  required:
                  - message
                  - when
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-type: atomic
              sleep:
                description: Sleep is written for a count or a max of 0, and the count
                  or the bounds keep their originals.
                properties:
                  awake:
                    description: |-
                      Awake is written where a rule wakes an object that was off before Tidetable came. If absent, it is the opposite of a
                      boolean, and an annotation is removed; any other such object stays off.
                    x-kubernetes-preserve-unknown-fields: true
                  field:
                    description: Field is where the value goes.
                    maxLength: 512
                    type: string
                  instead:
                    description: Instead is for two fields that exclude each other.
                      It is used on an object that has its field.
                    properties:
                      awake:
                        description: |-
                          Awake is written where a rule wakes an object that was off before Tidetable came. If absent, it is the opposite of a
                          boolean, and an annotation is removed; any other such object stays off.
                        x-kubernetes-preserve-unknown-fields: true
                      field:
                        description: Field is where the value goes.
                        maxLength: 512
                        type: string
                      value:
                        description: Value is a string, a number or a boolean.
                        x-kubernetes-preserve-unknown-fields: true
                    required:
                    - field
                    - value
                    type: object
                  remove:
                    description: Remove lists fields that may not be set beside the
                      value. They come back on waking.
                    items:
                      maxLength: 512
                      type: string
                    maxItems: 8
                    type: array
                    x-kubernetes-list-type: atomic
                  value:
                    description: Value is a string, a number or a boolean.
                    x-kubernetes-preserve-unknown-fields: true
                required:
                - field
                - value
                type: object
              suspendJobs:
                description: 'SuspendJobs is written for `suspendJobs: true`.'
                properties:
                  awake:
                    description: |-
                      Awake is written where a rule wakes an object that was off before Tidetable came. If absent, it is the opposite of a
                      boolean, and an annotation is removed; any other such object stays off.
                    x-kubernetes-preserve-unknown-fields: true
                  field:
                    description: Field is where the value goes.
                    maxLength: 512
                    type: string
                  value:
                    description: Value is a string, a number or a boolean.
                    x-kubernetes-preserve-unknown-fields: true
                required:
                - field
                - value
                type: object
              unit:
                description: Unit is what the kind counts, if not replicas, such as
                  "node".
                maxLength: 32
                type: string
              versions:
                description: Versions are those that have these fields. The first
                  that is served is used; the group's preferred one if absent.
                items:
                  type: string
                maxItems: 8
                type: array
                x-kubernetes-list-type: atomic
              wave:
                description: Wave is the kind's place in the order of waking, lowest
                  first. The annotation `tidetable.dev/wave` on an object comes before
                  it.
                format: int32
                type: integer
            required:
            - kind
            type: object
          status:
            default:
              observedGeneration: -1
            description: TargetKindStatus says whether the kind can be scheduled.
            properties:
              conditions:
                description: Conditions are Ready and, while it applies, Stalled.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
