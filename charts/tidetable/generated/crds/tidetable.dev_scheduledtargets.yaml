---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: scheduledtargets.tidetable.dev
spec:
  group: tidetable.dev
  names:
    categories:
    - tidetable
    kind: ScheduledTarget
    listKind: ScheduledTargetList
    plural: scheduledtargets
    singular: scheduledtarget
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.original
      name: Original
      type: string
    - jsonPath: .spec.present.values
      name: Present
      type: string
    - jsonPath: .spec.present.because[-1:]
      name: Because
      type: string
    - jsonPath: .spec.next.values
      name: Next
      type: string
    - jsonPath: .spec.next.at
      name: At
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ScheduledTarget is the operator's record of one target. Only
          the operator writes it.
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
              ScheduledTargetSpec is everything the operator must remember about a target. It is all in the spec,
              since a backup drops status.
            properties:
              ahead:
                description: Ahead describes the budgets written ahead of time to
                  a NodePool.
                properties:
                  from:
                    description: From is the instant from which they were calculated.
                    format: date-time
                    type: string
                  horizon:
                    description: Horizon is the instant up to which they are exact.
                    format: date-time
                    type: string
                required:
                - from
                - horizon
                type: object
              asleep:
                description: Asleep is true while the target sleeps, even if it is
                  due to wake.
                type: boolean
              clusterScoped:
                description: ClusterScoped is true for a target that is in no namespace.
                type: boolean
              lastTimed:
                description: LastTimed is the start of the window of the last of those.
                  The steps of one ramp count as one raise.
                format: date-time
                type: string
              lead:
                description: 'Lead is what `lead: auto` comes to.'
                properties:
                  duration:
                    description: Duration includes the leads of the higher waves.
                    type: string
                  previous:
                    description: Previous is the lead of the edges that had begun
                      when it last changed.
                    type: string
                  previousThrough:
                    description: PreviousThrough is after the last of those edges.
                    format: date-time
                    type: string
                required:
                - duration
                type: object
              next:
                description: Next is the next different answer.
                properties:
                  at:
                    description: At is when a coming answer takes effect.
                    format: date-time
                    type: string
                  because:
                    description: Because names the rules that decide them; it is empty
                      for the originals.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  values:
                    description: Values are such as "min=2 max=10".
                    type: string
                required:
                - values
                type: object
              objects:
                description: Objects hold the originals, field by field.
                items:
                  description: ObjectRecord holds the originals of one object.
                  properties:
                    annotationHash:
                      description: AnnotationHash identifies the object's annotation
                        of originals as it was seen. A different one is newer than
                        this record.
                      type: string
                    apiVersion:
                      description: APIVersion is the object's group and version.
                      type: string
                    fields:
                      description: Fields are those that Tidetable may write.
                      items:
                        description: FieldRecord is the account of one field. Values
                          are text, and an empty one is an absent field.
                        properties:
                          announced:
                            description: Announced lists the values that Tidetable
                              may write next, so that it knows them as its own after
                              a crash.
                            items:
                              description: Announcement is a write that may happen.
                              properties:
                                held:
                                  description: Held is false where the original is
                                    given back.
                                  type: boolean
                                notBefore:
                                  description: NotBefore is when it is due.
                                  format: date-time
                                  type: string
                                value:
                                  description: Value is what is written.
                                  type: string
                              required:
                              - notBefore
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          applied:
                            description: Applied is the value at which it is held.
                            type: string
                          held:
                            description: Held is true while the field is Tidetable's
                              to set.
                            type: boolean
                          name:
                            description: Name is the field, such as "replicas".
                            type: string
                          original:
                            description: Original is the value to give back.
                            type: string
                          seen:
                            description: Seen is someone else's value that has been
                              accounted for, and is not yet overwritten.
                            type: string
                        required:
                        - name
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    generation:
                      description: Generation is the generation that was seen.
                      format: int64
                      type: integer
                    kind:
                      description: Kind is the object's kind.
                      type: string
                    missingSince:
                      description: MissingSince is when the object vanished while
                        it was held. Its originals wait an hour for its return.
                      format: date-time
                      type: string
                    name:
                      description: Name is the object's name.
                      type: string
                    resourceVersion:
                      description: ResourceVersion is the version that was seen; an
                        older one is a stale read.
                      type: string
                    uid:
                      description: UID tells the object from a restored or recreated
                        one.
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              original:
                description: Original shows the original values, such as "replicas=2".
                type: string
              present:
                description: Present is the answer now.
                properties:
                  at:
                    description: At is when a coming answer takes effect.
                    format: date-time
                    type: string
                  because:
                    description: Because names the rules that decide them; it is empty
                      for the originals.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  values:
                    description: Values are such as "min=2 max=10".
                    type: string
                required:
                - values
                type: object
              raise:
                description: Raise is the capacity that the present answer added.
                properties:
                  count:
                    description: Count is how many replicas or units must be ready.
                    format: int32
                    type: integer
                  readyTime:
                    description: 'ReadyTime is when the capacity was ready. Without
                      `lead: auto` or waves, only the Schedule''s history has it.'
                    format: date-time
                    type: string
                  startTime:
                    description: StartTime is when the start-up time began to count.
                      Like WriteTime, it is absent if a restart lost it.
                    format: date-time
                    type: string
                  wakes:
                    description: Wakes is true if the target was asleep.
                    type: boolean
                  windowStart:
                    description: WindowStart is when the capacity is due, without
                      the lead.
                    format: date-time
                    type: string
                  writeTime:
                    description: WriteTime is when the write was acknowledged.
                    format: date-time
                    type: string
                required:
                - count
                - windowStart
                type: object
              scheduled:
                description: Scheduled is what the Schedules give beneath an Override.
                  It stands in for them while one is invalid.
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
              sources:
                description: Sources are the Schedules, ClusterSchedules and Overrides
                  that have a say, as "Schedule/shop".
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              startupTimes:
                description: StartupTimes are how long the last ten raises took to
                  be ready, oldest first.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              target:
                description: Target is the workload, or the object that stands alone.
                properties:
                  apiVersion:
                    description: APIVersion is the object's group and version.
                    type: string
                  kind:
                    description: Kind is the object's kind.
                    type: string
                  name:
                    description: Name is the object's name.
                    type: string
                required:
                - apiVersion
                - kind
                - name
                type: object
              waitingSince:
                description: WaitingSince is when it began to wait for another wave.
                format: date-time
                type: string
            required:
            - target
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
