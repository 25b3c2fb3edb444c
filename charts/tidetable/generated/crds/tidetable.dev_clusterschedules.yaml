---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clusterschedules.tidetable.dev
spec:
  group: tidetable.dev
  names:
    categories:
    - tidetable
    kind: ClusterSchedule
    listKind: ClusterScheduleList
    plural: clusterschedules
    singular: clusterschedule
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="CapacityReady")].reason
      name: Capacity
      type: string
    - jsonPath: .status.targets
      name: Targets
      type: integer
    - jsonPath: .status.activeRules
      name: Active
      type: string
    - jsonPath: .status.next
      name: Next
      type: string
    - jsonPath: .status.nextTime
      name: At
      type: string
    - jsonPath: .status.horizon
      name: Horizon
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
        description: ClusterSchedule holds rules for NodePools, or for targets in
          many namespaces.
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
            description: ScheduleSpec gives targets their values by time window.
            properties:
              default:
                description: Default applies beneath all rules. Without it a target
                  has its original values between windows.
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
              failedHistoryLimit:
                description: FailedHistoryLimit is how many failures each rule remembers;
                  3 if absent.
                format: int32
                maximum: 32
                minimum: 0
                type: integer
              lead:
                description: Lead brings capacity up this long before it is due; at
                  most 24h. With "auto" it is as long as the target has lately taken
                  to be ready.
                maxLength: 32
                type: string
              linger:
                description: Linger keeps capacity this long after it was due; at
                  most 24h.
                maxLength: 32
                type: string
              onDrift:
                description: OnDrift says what happens when someone else changes a
                  held value; Revert if absent.
                enum:
                - Revert
                - Keep
                type: string
              ramp:
                description: Ramp spreads a change of count over `lead` or `linger`,
                  in at most ten steps.
                type: boolean
              rules:
                description: Rules say what holds when.
                items:
                  description: Rule holds settings during a window.
                  properties:
                    name:
                      description: Name is unique within the Schedule.
                      maxLength: 253
                      minLength: 1
                      type: string
                    priority:
                      description: 'Priority orders active rules: a higher one is
                        applied later.'
                      format: int32
                      type: integer
                    set:
                      description: Set is what holds during the window.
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
                                description: Nodes is a count, or a percentage such
                                  as "10%".
                                x-kubernetes-int-or-string: true
                              reasons:
                                description: Reasons are those that the budget covers;
                                  all if absent.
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
                          description: Max is a ceiling over a workload's count, or
                            an autoscaler's upper bound.
                          format: int32
                          minimum: 0
                          type: integer
                        min:
                          description: Min is a floor under a workload's count, or
                            an autoscaler's lower bound.
                          format: int32
                          minimum: 0
                          type: integer
                        original:
                          description: Original is short for the target's original
                            values.
                          type: boolean
                        replicas:
                          description: Replicas is short for the same `min` and `max`.
                            0 puts the workload to sleep.
                          format: int32
                          minimum: 0
                          type: integer
                        suspendJobs:
                          description: SuspendJobs suspends or resumes a CronJob,
                            a Job or a kind like them.
                          type: boolean
                      type: object
                      x-kubernetes-validations:
                      - message: replicas is short for min and max; give either replicas
                          or the bounds
                        rule: '!(has(self.replicas) && (has(self.min) || has(self.max)))'
                      - message: min is above max; lower min or raise max
                        rule: '!(has(self.min) && has(self.max)) || self.min <= self.max'
                    suspend:
                      description: Suspend makes the rule count as absent.
                      type: boolean
                    when:
                      description: When is the window; always if absent.
                      properties:
                        at:
                          description: At is a cron. The rule holds from each firing
                            until another `at` rule of the Schedule fires.
                          maxLength: 256
                          type: string
                        calendar:
                          description: Calendar names a Calendar, whose dates are
                            read in this window's zone.
                          maxLength: 253
                          type: string
                        cron:
                          description: Cron opens the window at each firing, for `duration`.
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
                                description: Cron opens the window at each firing,
                                  for `duration`.
                                maxLength: 256
                                type: string
                              dates:
                                description: 'Dates lists whole local days: "2027-11-26",
                                  "2027-12-24..2027-12-26", or "12-31..01-02" for
                                  every year.'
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
                                description: 'During is days, clock times or both:
                                  "Mon-Fri 09:00-17:00", "22:00-06:00", "Sat,Sun",
                                  "Fri 18:00-Mon 08:00".'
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
                            - message: at cannot be inverted; add a second at rule
                                for the other value
                              rule: '!(has(self.at) && has(self.invert) && self.invert)'
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: atomic
                          x-kubernetes-validations:
                          - message: at cannot stand inside except; use cron with
                              duration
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
                          description: TimeZone is an IANA name that replaces the
                            Schedule's for this window.
                          maxLength: 64
                          type: string
                        until:
                          description: Until is the instant at which the window ends
                            for good, written like `from`.
                          maxLength: 64
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: 'cron and duration go together, as in {cron: "0 2
                          * * *", duration: 3h}'
                        rule: has(self.cron) == has(self.duration)
                      - message: 'start and end go together, as in {start: "0 9 *
                          * *", end: "0 17 * * *"}'
                        rule: has(self.start) == has(self.end)
                      - message: at cannot be inverted; add a second at rule for the
                          other value
                        rule: '!(has(self.at) && has(self.invert) && self.invert)'
                  required:
                  - name
                  - set
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              successfulHistoryLimit:
                description: SuccessfulHistoryLimit is how many changes each rule
                  remembers; 3 if absent.
                format: int32
                maximum: 32
                minimum: 0
                type: integer
              suspend:
                description: Suspend makes the Schedule count as absent.
                type: boolean
              target:
                description: Target chooses what is scheduled.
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
              timeZone:
                description: TimeZone is an IANA name; UTC if absent.
                maxLength: 64
                type: string
            required:
            - target
            type: object
            x-kubernetes-validations:
            - message: 'target needs a kind, such as kind: Deployment'
              rule: has(self.target.kind) || has(self.target.kinds)
          status:
            default:
              observedGeneration: -1
            description: ScheduleStatus says what is active, what is next and what
              happened.
            properties:
              activeRules:
                description: ActiveRules names the rules whose windows are open.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              conditions:
                description: Conditions are Ready, CapacityReady and, while they apply,
                  Stalled, Contested, Warning, Paused and DryRun.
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
              horizon:
                description: Horizon is the instant up to which the budgets written
                  to NodePools are exact. After it the strictest value holds.
                format: date-time
                type: string
              next:
                description: Next is the rule that starts or ends next, such as "office-hours
                  ends".
                type: string
              nextTime:
                description: NextTime is when that happens.
                format: date-time
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              rules:
                description: Rules has an entry for each rule, and one for the default.
                items:
                  description: RuleStatus is one rule's future and past.
                  properties:
                    active:
                      description: Active is true while the rule's window is open.
                      type: boolean
                    failures:
                      description: Failures are the latest changes that could not
                        be written, newest first.
                      items:
                        description: Change is what happened at one edge, to one target
                          or to many.
                        properties:
                          actualTime:
                            description: ActualTime is when the last write was acknowledged,
                              or failed.
                            format: date-time
                            type: string
                          dryRun:
                            description: DryRun is true if it was not written, since
                              the operator ran with --dry-run.
                            type: boolean
                          error:
                            description: Error is why the write failed.
                            type: string
                          raised:
                            description: Raised counts the targets to which it added
                              capacity.
                            format: int32
                            type: integer
                          readyTime:
                            description: ReadyTime is when all the capacity that the
                              change added was ready.
                            format: date-time
                            type: string
                          scheduledTime:
                            description: ScheduledTime is when the change was due.
                            format: date-time
                            type: string
                          target:
                            description: Target is the last target written.
                            type: string
                          targets:
                            description: Targets counts the targets, where there were
                              several.
                            format: int32
                            type: integer
                          values:
                            description: Values are those of that target, such as
                              "replicas=10".
                            type: string
                        required:
                        - actualTime
                        - scheduledTime
                        - target
                        - values
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    name:
                      description: Name is the rule's name, or "default".
                      type: string
                    nextEnd:
                      description: NextEnd is when the window next closes.
                      format: date-time
                      type: string
                    nextStart:
                      description: NextStart is when the window next opens.
                      format: date-time
                      type: string
                    successes:
                      description: Successes are the latest changes that the rule's
                        start or end caused, newest first.
                      items:
                        description: Change is what happened at one edge, to one target
                          or to many.
                        properties:
                          actualTime:
                            description: ActualTime is when the last write was acknowledged,
                              or failed.
                            format: date-time
                            type: string
                          dryRun:
                            description: DryRun is true if it was not written, since
                              the operator ran with --dry-run.
                            type: boolean
                          error:
                            description: Error is why the write failed.
                            type: string
                          raised:
                            description: Raised counts the targets to which it added
                              capacity.
                            format: int32
                            type: integer
                          readyTime:
                            description: ReadyTime is when all the capacity that the
                              change added was ready.
                            format: date-time
                            type: string
                          scheduledTime:
                            description: ScheduledTime is when the change was due.
                            format: date-time
                            type: string
                          target:
                            description: Target is the last target written.
                            type: string
                          targets:
                            description: Targets counts the targets, where there were
                              several.
                            format: int32
                            type: integer
                          values:
                            description: Values are those of that target, such as
                              "replicas=10".
                            type: string
                        required:
                        - actualTime
                        - scheduledTime
                        - target
                        - values
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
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
            x-kubernetes-map-type: atomic
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
