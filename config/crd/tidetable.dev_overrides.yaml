---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: overrides.tidetable.dev
spec:
  group: tidetable.dev
  names:
    categories:
    - tidetable
    kind: Override
    listKind: OverrideList
    plural: overrides
    singular: override
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.targets
      name: Targets
      type: integer
    - jsonPath: .status.endTime
      name: Ends
      type: string
    - jsonPath: .metadata.annotations.tidetable\.dev/author
      name: Author
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Override is a temporary demand, made without editing any Schedule.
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
            description: OverrideSpec is a temporary demand.
            properties:
              done:
                description: Done ends the Override for good. The operator sets it
                  at the end, so that a backup remembers it.
                type: boolean
              for:
                description: For is the length, such as "2h", in place of `until`.
                maxLength: 32
                type: string
              from:
                description: From is the start; the Override's creation if absent.
                format: date-time
                type: string
              set:
                description: Set is the demand. Its `min` and `original` only ever
                  raise.
                properties:
                  add:
                    description: Add is added to the count, or to both bounds.
                    format: int32
                    minimum: 1
                    type: integer
                  disruption:
                    description: Disruption lists a NodePool's disruption budgets.
                    items:
                      description: Budget is how many nodes Karpenter may disrupt
                        at once.
                      properties:
                        nodes:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Nodes is a count, or a percentage such as "10%".
                          x-kubernetes-int-or-string: true
                        reasons:
                          description: Reasons are those that the budget covers; all
                            if absent.
                          items:
                            enum:
                            - Drifted
                            - Empty
                            - Underutilized
                            type: string
                          maxItems: 3
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - nodes
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  limits:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: Limits are a NodePool's resource limits.
                    maxProperties: 32
                    type: object
                  max:
                    description: Max is a ceiling over a workload's count, or an autoscaler's
                      upper bound.
                    format: int32
                    minimum: 0
                    type: integer
                  min:
                    description: Min is a floor under a workload's count, or an autoscaler's
                      lower bound.
                    format: int32
                    minimum: 0
                    type: integer
                  original:
                    description: Original is short for the target's original values.
                    type: boolean
                  replicas:
                    description: Replicas is short for the same `min` and `max`. 0
                      puts the workload to sleep.
                    format: int32
                    minimum: 0
                    type: integer
                  suspendJobs:
                    description: SuspendJobs suspends or resumes a CronJob, a Job
                      or a kind like them.
                    type: boolean
                type: object
                x-kubernetes-validations:
                - message: replicas is short for min and max; give either replicas
                    or the bounds
                  rule: '!(has(self.replicas) && (has(self.min) || has(self.max)))'
                - message: min is above max; lower min or raise max
                  rule: '!(has(self.min) && has(self.max)) || self.min <= self.max'
              target:
                description: 'Target chooses what is held. With `set: {original: true}`,
                  a selector without a kind chooses whatever is scheduled.'
                properties:
                  apiVersion:
                    description: |-
                      APIVersion is needed only for a kind that Tidetable does not know, or whose name several projects use, such as "postgresql.cnpg.io/v1".
                      Beside `kinds`, a name that Tidetable knows means this group's kind if the group has one.
                    maxLength: 253
                    type: string
                  kind:
                    description: Kind is the kind of object, such as Deployment.
                    maxLength: 63
                    type: string
                  kinds:
                    description: Kinds stands for `kind` beside a selector. "*" is
                      every namespaced kind that Tidetable knows and may write, except
                      those that must be named.
                    items:
                      maxLength: 63
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  name:
                    description: Name is the one object to schedule.
                    maxLength: 253
                    type: string
                  namespaceSelector:
                    description: NamespaceSelector chooses the namespaces of a ClusterSchedule;
                      {} is all.
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector
                          requirements. The requirements are ANDed.
                        items:
                          description: |-
                            A label selector requirement is a selector that contains values, a key, and an operator that
                            relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector
                                applies to.
                              type: string
                            operator:
                              description: |-
                                operator represents a key's relationship to a set of values.
                                Valid operators are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: |-
                                values is an array of string values. If the operator is In or NotIn,
                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                the values array must be empty. This array is replaced during a strategic
                                merge patch.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: |-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                  selector:
                    description: Selector chooses objects by label; {} is all.
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector
                          requirements. The requirements are ANDed.
                        items:
                          description: |-
                            A label selector requirement is a selector that contains values, a key, and an operator that
                            relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector
                                applies to.
                              type: string
                            operator:
                              description: |-
                                operator represents a key's relationship to a set of values.
                                Valid operators are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: |-
                                values is an array of string values. If the operator is In or NotIn,
                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                the values array must be empty. This array is replaced during a strategic
                                merge patch.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: |-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                type: object
                x-kubernetes-validations:
                - message: 'give either name or selector; selector: {} is all'
                  rule: has(self.name) != has(self.selector)
                - message: give either kind or kinds
                  rule: '!(has(self.kind) && has(self.kinds))'
                - message: 'a name needs a kind, such as kind: Deployment'
                  rule: '!has(self.name) || has(self.kind)'
              ttlAfterFinished:
                description: TTLAfterFinished is how long an ended Override is kept;
                  24h if absent.
                maxLength: 32
                type: string
              until:
                description: Until is the end.
                format: date-time
                type: string
              whileJob:
                description: |-
                  WhileJob ends the Override when this Job finishes, or stays absent for five minutes.
                  A Job that finished before the Override started counts as absent.
                maxLength: 253
                type: string
            required:
            - set
            - target
            type: object
            x-kubernetes-validations:
            - message: give either until or for
              rule: '!(has(self.until) && has(self.__for__))'
            - message: an Override reaches only its own namespace; remove target.namespaceSelector
              rule: '!has(self.target.namespaceSelector)'
            - message: an Override that has ended stays ended; create a new one
              rule: '!(has(oldSelf.done) && oldSelf.done) || (has(self.done) && self.done)'
          status:
            default:
              observedGeneration: -1
            description: OverrideStatus says whether the demand holds and whether
              the capacity is there.
            properties:
              conditions:
                description: |-
                  Conditions are Ready, which is true while the Override is active and its capacity is up, Finished and,
                  while they apply, Stalled, Contested, Warning, Paused and DryRun.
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
              endTime:
                description: EndTime is when the Override ends, or ended.
                format: date-time
                type: string
              jobAbsentSince:
                description: JobAbsentSince is when the Job of `whileJob` was first
                  missed.
                format: date-time
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              phase:
                description: Phase is Pending, Active or Finished.
                enum:
                - Pending
                - Active
                - Finished
                type: string
              readyTargets:
                description: ReadyTargets counts those whose capacity is up.
                format: int32
                type: integer
              skipped:
                description: Skipped says what the target matches, and is left alone.
                properties:
                  count:
                    description: Count counts the objects.
                    format: int32
                    type: integer
                  notPermitted:
                    description: NotPermitted lists the kinds that the cluster serves
                      and that the operator may not write, such as "Service" or "Prometheus.monitoring.coreos.com".
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  objects:
                    description: Objects lists 20 of them at most, the excluded ones
                      last. `tidetable explain` tells of any.
                    items:
                      description: SkippedObject is one object that is left alone.
                      properties:
                        message:
                          description: Message gives the cause, and what to do.
                          type: string
                        object:
                          description: Object is such as "team-a/StatefulSet/prometheus-main".
                          type: string
                        reason:
                          description: Reason is the sort of cause.
                          type: string
                      required:
                      - message
                      - object
                      - reason
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              targets:
                description: Targets counts the chosen targets.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
