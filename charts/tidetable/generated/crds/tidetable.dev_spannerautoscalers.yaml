---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: spannerautoscalers.tidetable.dev
spec:
  group: tidetable.dev
  names:
    categories:
    - tidetable
    kind: SpannerAutoscaler
    listKind: SpannerAutoscalerList
    plural: spannerautoscalers
    singular: spannerautoscaler
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.instance.instanceId
      name: Instance
      type: string
    - jsonPath: .spec.processingUnits.min
      name: Min
      type: integer
    - jsonPath: .spec.processingUnits.max
      name: Max
      type: integer
    - jsonPath: .status.processingUnits
      name: Size
      type: integer
    - jsonPath: .status.desiredProcessingUnits
      name: Wanted
      type: integer
    - jsonPath: .status.cpu.highPriority
      name: CPU
      type: integer
    - jsonPath: .status.cpu.total
      name: Total CPU
      priority: 1
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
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
        description: SpannerAutoscaler is to a Cloud Spanner instance what an HPA
          is to a Deployment.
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
            description: SpannerAutoscalerSpec keeps an instance within bounds.
            properties:
              credentials:
                description: Credentials say who calls Google. Without them it is
                  the operator's own identity, which must be granted.
                properties:
                  impersonate:
                    description: Impersonate is the e-mail address of a service account
                      to act as.
                    maxLength: 254
                    pattern: ^([a-z0-9][-a-z0-9_.]*@[a-z0-9][-a-z0-9.]*\.gserviceaccount\.com)?$
                    type: string
                  secretRef:
                    description: SecretRef is a service-account key in this namespace.
                    properties:
                      key:
                        description: Key is the entry's key.
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                      name:
                        description: Name is the Secret's name.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - key
                    - name
                    type: object
                type: object
              instance:
                description: Instance is the Cloud Spanner instance. It cannot be
                  changed.
                properties:
                  instanceId:
                    description: InstanceID is the instance within it.
                    maxLength: 64
                    pattern: ^[a-z][-a-z0-9]*[a-z0-9]$
                    type: string
                  projectId:
                    description: ProjectID is the Google Cloud project's ID, not its
                      number.
                    maxLength: 128
                    pattern: ^([a-z0-9][-a-z0-9.]*:)?[a-z]([-a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - instanceId
                - projectId
                type: object
                x-kubernetes-validations:
                - message: instance cannot be changed; delete this SpannerAutoscaler
                    and create another
                  rule: self == oldSelf
              processingUnits:
                description: ProcessingUnits are the bounds, which Schedules and Overrides
                  move.
                properties:
                  max:
                    description: Max is the largest size.
                    format: int32
                    type: integer
                    x-kubernetes-validations:
                    - message: must be at least 100 processing units; one node is
                        written 1000
                      rule: self >= 100
                  min:
                    description: Min is the smallest size.
                    format: int32
                    type: integer
                    x-kubernetes-validations:
                    - message: must be at least 100 processing units; one node is
                        written 1000
                      rule: self >= 100
                required:
                - max
                - min
                type: object
                x-kubernetes-validations:
                - message: min is above max; lower min or raise max
                  rule: self.min <= self.max
              scaleDown:
                description: ScaleDown slows shrinking.
                properties:
                  interval:
                    description: Interval is the least time from one resize to the
                      next shrink; 55m if absent.
                    maxLength: 32
                    type: string
                  step:
                    description: Step is the most processing units removed at once;
                      2000 if absent.
                    format: int32
                    type: integer
                    x-kubernetes-validations:
                    - message: must be at least 100 processing units; one node is
                        written 1000
                      rule: self >= 100
                  when:
                    description: When is the window in which shrinking is allowed;
                      always if absent. It is read in UTC unless it has a timeZone.
                    properties:
                      at:
                        description: At is a cron. The rule holds from each firing
                          until another `at` rule of the Schedule fires.
                        maxLength: 256
                        type: string
                      calendar:
                        description: Calendar names a Calendar, whose dates are read
                          in this window's zone.
                        maxLength: 253
                        type: string
                      cron:
                        description: Cron opens the window at each firing, for `duration`.
                        maxLength: 256
                        type: string
                      dates:
                        description: 'Dates lists whole local days: "2027-11-26",
                          "2027-12-24..2027-12-26", or "12-31..01-02" for every year.'
                        items:
                          maxLength: 64
                          type: string
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-type: atomic
                      duration:
                        description: Duration is how long each firing of `cron` lasts,
                          such as "90m" or "1d12h"; at most 366d.
                        maxLength: 32
                        type: string
                      during:
                        description: 'During is days, clock times or both: "Mon-Fri
                          09:00-17:00", "22:00-06:00", "Sat,Sun", "Fri 18:00-Mon 08:00".'
                        maxLength: 256
                        type: string
                      end:
                        description: End is the cron that closes the window.
                        maxLength: 256
                        type: string
                      except:
                        description: Except lists windows that are cut out of this
                          one.
                        items:
                          description: Span is a window without exceptions.
                          properties:
                            at:
                              description: At is a cron. The rule holds from each
                                firing until another `at` rule of the Schedule fires.
                              maxLength: 256
                              type: string
                            calendar:
                              description: Calendar names a Calendar, whose dates
                                are read in this window's zone.
                              maxLength: 253
                              type: string
                            cron:
                              description: Cron opens the window at each firing, for
                                `duration`.
                              maxLength: 256
                              type: string
                            dates:
                              description: 'Dates lists whole local days: "2027-11-26",
                                "2027-12-24..2027-12-26", or "12-31..01-02" for every
                                year.'
                              items:
                                maxLength: 64
                                type: string
                              maxItems: 1000
                              type: array
                              x-kubernetes-list-type: atomic
                            duration:
                              description: Duration is how long each firing of `cron`
                                lasts, such as "90m" or "1d12h"; at most 366d.
                              maxLength: 32
                              type: string
                            during:
                              description: 'During is days, clock times or both: "Mon-Fri
                                09:00-17:00", "22:00-06:00", "Sat,Sun", "Fri 18:00-Mon
                                08:00".'
                              maxLength: 256
                              type: string
                            end:
                              description: End is the cron that closes the window.
                              maxLength: 256
                              type: string
                            from:
                              description: 'From is the earliest instant: "2027-03-01",
                                "2027-03-01T09:00" or RFC 3339.'
                              maxLength: 64
                              type: string
                            invert:
                              description: Invert selects everything else.
                              type: boolean
                            start:
                              description: Start is the cron that opens the window.
                              maxLength: 256
                              type: string
                            timeZone:
                              description: TimeZone is an IANA name that replaces
                                the Schedule's for this window.
                              maxLength: 64
                              type: string
                            until:
                              description: Until is the instant at which the window
                                ends for good, written like `from`.
                              maxLength: 64
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: 'cron and duration go together, as in {cron:
                              "0 2 * * *", duration: 3h}'
                            rule: has(self.cron) == has(self.duration)
                          - message: 'start and end go together, as in {start: "0
                              9 * * *", end: "0 17 * * *"}'
                            rule: has(self.start) == has(self.end)
                          - message: at cannot be inverted; add a second at rule for
                              the other value
                            rule: '!(has(self.at) && has(self.invert) && self.invert)'
                        maxItems: 32
                        type: array
                        x-kubernetes-list-type: atomic
                        x-kubernetes-validations:
                        - message: at cannot stand inside except; use cron with duration
                          rule: self.all(e, !has(e.at))
                      from:
                        description: 'From is the earliest instant: "2027-03-01",
                          "2027-03-01T09:00" or RFC 3339.'
                        maxLength: 64
                        type: string
                      invert:
                        description: Invert selects everything else.
                        type: boolean
                      start:
                        description: Start is the cron that opens the window.
                        maxLength: 256
                        type: string
                      timeZone:
                        description: TimeZone is an IANA name that replaces the Schedule's
                          for this window.
                        maxLength: 64
                        type: string
                      until:
                        description: Until is the instant at which the window ends
                          for good, written like `from`.
                        maxLength: 64
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: at needs a second rule to end it; use during, or cron
                        with duration
                      rule: '!has(self.at)'
                    - message: 'cron and duration go together, as in {cron: "0 2 *
                        * *", duration: 3h}'
                      rule: has(self.cron) == has(self.duration)
                    - message: 'start and end go together, as in {start: "0 9 * *
                        *", end: "0 17 * * *"}'
                      rule: has(self.start) == has(self.end)
                    - message: at cannot be inverted; add a second at rule for the
                        other value
                      rule: '!(has(self.at) && has(self.invert) && self.invert)'
                type: object
              targetCPU:
                description: TargetCPU is the load to aim for. Without it the size
                  follows `min`.
                properties:
                  highPriority:
                    description: HighPriority is the target for high-priority CPU.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  total:
                    description: Total is the target for CPU of all priorities.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: 'give highPriority, total or both, as in {highPriority:
                    60}, or leave targetCPU out'
                  rule: has(self.highPriority) || has(self.total)
            required:
            - instance
            - processingUnits
            type: object
          status:
            default:
              observedGeneration: -1
            description: SpannerAutoscalerStatus shows the instance as last seen.
            properties:
              conditions:
                description: |-
                  Conditions are Ready, whose reason says what the autoscaler is doing or waiting for, Authorized and,
                  while they apply, Stalled, Warning, ScalingLimited and ManagedAutoscaler.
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
              cpu:
                description: CPU is the recent peak in the busiest region.
                properties:
                  highPriority:
                    description: HighPriority is high-priority CPU.
                    format: int32
                    type: integer
                  total:
                    description: Total is CPU of all priorities.
                    format: int32
                    type: integer
                type: object
              desiredProcessingUnits:
                description: DesiredProcessingUnits is the size that the bounds, CPU
                  and storage call for.
                format: int32
                type: integer
              lastResize:
                description: LastResize is the latest change of size, whoever made
                  it.
                properties:
                  processingUnits:
                    description: ProcessingUnits is the size that it left.
                    format: int32
                    type: integer
                  time:
                    description: Time is when it ended; absent if that is not known.
                    format: date-time
                    type: string
                required:
                - processingUnits
                type: object
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              processingUnits:
                description: |-
                  ProcessingUnits is the capacity that the instance has. It rises once a resize has finished, falls as
                  soon as one is requested, and is absent while the instance cannot be read.
                format: int32
                type: integer
              resize:
                description: Resize is the change under way. It is stored before it
                  is sent to Google.
                properties:
                  autoscalingLimits:
                    description: AutoscalingLimits are the limits asked of Google's
                      managed autoscaler; absent if the update sets none.
                    properties:
                      max:
                        description: Max is the largest size.
                        format: int32
                        type: integer
                        x-kubernetes-validations:
                        - message: must be at least 100 processing units; one node
                            is written 1000
                          rule: self >= 100
                      min:
                        description: Min is the smallest size.
                        format: int32
                        type: integer
                        x-kubernetes-validations:
                        - message: must be at least 100 processing units; one node
                            is written 1000
                          rule: self >= 100
                    required:
                    - max
                    - min
                    type: object
                    x-kubernetes-validations:
                    - message: min is above max; lower min or raise max
                      rule: self.min <= self.max
                  operation:
                    description: Operation is Google's name for it; absent until Google
                      has answered.
                    type: string
                  processingUnits:
                    description: ProcessingUnits is the size asked for; absent if
                      the update sets none, as under Google's managed autoscaler.
                    format: int32
                    type: integer
                  startTime:
                    description: StartTime is when it was requested, or first seen.
                    format: date-time
                    type: string
                required:
                - startTime
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
