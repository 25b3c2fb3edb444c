apiVersion: v1
kind: Namespace
metadata:
  name: tidetable-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# Source: tidetable/templates/poddisruptionbudget.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tidetable
  namespace: "tidetable-system"
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: tidetable

---
# Source: tidetable/templates/serviceaccount.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tidetable
  namespace: "tidetable-system"
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
---
# Source: tidetable/templates/serviceaccount.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tidetable-uninstall
  namespace: "tidetable-system"
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"

---
# Source: tidetable/templates/webhook.yaml
apiVersion: v1
kind: Secret
metadata:
  name: tidetable-webhook
  namespace: "tidetable-system"
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
---
# Source: tidetable/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: v0.1.0
  name: calendars.tidetable.dev
spec:
  group: tidetable.dev
  names:
    categories:
    - tidetable
    kind: Calendar
    listKind: CalendarList
    plural: calendars
    singular: calendar
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.next[0].date
      name: Next
      type: string
    - jsonPath: .status.next[0].name
      name: Event
      type: string
    - jsonPath: .status.conditions[?(@.type=="Warning")].message
      name: Warning
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: 'Calendar is a named set of dates: holidays, sales, freezes.'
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
            description: CalendarSpec is the union of whichever sources are given.
            properties:
              dates:
                description: Dates lists whole days, written as in a window.
                items:
                  maxLength: 64
                  type: string
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
              exclude:
                description: Exclude drops the events and holidays whose name contains
                  one of these, in any case.
                items:
                  maxLength: 256
                  type: string
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              holidays:
                description: Holidays lists ISO 3166 codes, such as "US" or "DE-BY",
                  whose public holidays count, with the days on which they are observed.
                items:
                  maxLength: 32
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              ics:
                description: ICS is the text of an iCalendar file, up to 512 KiB.
                maxLength: 524288
                type: string
              include:
                description: Include keeps only the events and holidays whose name
                  contains one of these, in any case.
                items:
                  maxLength: 256
                  type: string
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              workingDays:
                description: |-
                  WorkingDays lists such codes too, for the days on which people work there: not the weekend or a holiday,
                  but any day of the weekend that is worked in exchange for one.
                items:
                  maxLength: 32
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
            type: object
            x-kubernetes-validations:
            - message: give dates, holidays, workingDays or ics
              rule: has(self.dates) || has(self.holidays) || has(self.workingDays)
                || has(self.ics)
          status:
            default:
              observedGeneration: -1
            description: CalendarStatus shows the coming dates.
            properties:
              conditions:
                description: Conditions are Ready and, while they apply, Stalled and
                  Warning.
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
              next:
                description: Next lists the next few dates.
                items:
                  description: CalendarDate is one coming entry of a Calendar.
                  properties:
                    date:
                      description: Date is a day, a range of days, or the start of
                        a timed event.
                      type: string
                    name:
                      description: Name is the holiday's or the event's name.
                      type: string
                  required:
                  - date
                  type: object
                type: array
                x-kubernetes-list-type: atomic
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
---
# Source: tidetable/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: v0.1.0
  name: clusterpauses.tidetable.dev
spec:
  group: tidetable.dev
  names:
    categories:
    - tidetable
    kind: ClusterPause
    listKind: ClusterPauseList
    plural: clusterpauses
    singular: clusterpause
  scope: Cluster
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
        description: ClusterPause keeps every target in the cluster as it is.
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
---
# Source: tidetable/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: v0.1.0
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
---
# Source: tidetable/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: v0.1.0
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
---
# Source: tidetable/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: v0.1.0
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
---
# Source: tidetable/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: v0.1.0
  name: publicclusterschedules.tidetable.dev
spec:
  group: tidetable.dev
  names:
    kind: PublicClusterSchedule
    listKind: PublicClusterScheduleList
    plural: publicclusterschedules
    singular: publicclusterschedule
  scope: Cluster
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          PublicClusterSchedule is the operator's copy of a ClusterSchedule, which everyone may read, so that a team can plan its
          namespace. It lacks the parts of the status that name other teams' objects.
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
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: Status has only `skipped.notPermitted`.
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: true
---
# Source: tidetable/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: v0.1.0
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
---
# Source: tidetable/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: v0.1.0
  name: schedules.tidetable.dev
spec:
  group: tidetable.dev
  names:
    categories:
    - tidetable
    kind: Schedule
    listKind: ScheduleList
    plural: schedules
    singular: schedule
  scope: Namespaced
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
        description: Schedule holds rules for targets in its own namespace.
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
        x-kubernetes-validations:
        - message: a Schedule reaches only its own namespace; use a ClusterSchedule
            for spec.target.namespaceSelector
          rule: '!has(self.spec.target.namespaceSelector)'
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: tidetable/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: v0.1.0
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
---
# Source: tidetable/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: v0.1.0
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

---
# Source: tidetable/templates/rbac-operator.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidetable
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
rules:
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - autoscaling
  resources:
  - horizontalpodautoscalers
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - tidetable.dev
  resources:
  - overrides
  verbs:
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - tidetable.dev
  resources:
  - overrides/status
  - schedules/status
  - spannerautoscalers/status
  verbs:
  - patch
  - update
- apiGroups:
  - tidetable.dev
  resources:
  - pauses
  - schedules
  - spannerautoscalers
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - tidetable.dev
  resources:
  - scheduledtargets
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
- apiGroups:
  - apiextensions.k8s.io
  resources:
  - customresourcedefinitions
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - rbac.authorization.k8s.io
  resourceNames:
  - tidetable
  - tidetable-custom-targets
  resources:
  - clusterroles
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - tidetable.dev
  resources:
  - calendars
  - clusterpauses
  - clusterschedules
  - targetkinds
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - tidetable.dev
  resources:
  - calendars/status
  - clusterschedules/status
  - targetkinds/status
  verbs:
  - patch
  - update
- apiGroups:
  - tidetable.dev
  resources:
  - publicclusterschedules
  verbs:
  - create
  - delete
  - list
  - update
  - watch
- apiGroups:
  - admissionregistration.k8s.io
  resourceNames:
  - tidetable-webhook
  resources:
  - mutatingwebhookconfigurations
  - validatingwebhookconfigurations
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - batch
  resources:
  - cronjobs
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - apps
  resources:
  - deployments/scale
  verbs:
  - patch
- apiGroups:
  - autoscaling.karmada.io
  resources:
  - federatedhpas
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - autoscaling
  resources:
  - horizontalpodautoscalers
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - karpenter.sh
  resources:
  - nodepools
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - keda.sh
  resources:
  - scaledobjects
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - tidetable.dev
  resources:
  - spannerautoscalers
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - apps
  resources:
  - statefulsets
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - apps
  resources:
  - statefulsets/scale
  verbs:
  - patch
---
# Source: tidetable/templates/rbac-operator.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidetable-custom-targets
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
aggregationRule:
  clusterRoleSelectors:
  - matchLabels:
      tidetable.dev/aggregate-to-operator: "true"
---
# Source: tidetable/templates/rbac-people.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidetable-cluster-editor
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
rules:
- apiGroups:
  - tidetable.dev
  resources:
  - calendars
  - clusterpauses
  - clusterschedules
  verbs:
  - create
  - delete
  - deletecollection
  - get
  - list
  - patch
  - update
  - watch
---
# Source: tidetable/templates/rbac-people.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidetable-editor
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
- apiGroups:
  - tidetable.dev
  resources:
  - overrides
  - pauses
  - schedules
  - spannerautoscalers
  verbs:
  - create
  - delete
  - deletecollection
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - tidetable.dev
  resources:
  - scheduledtargets
  verbs:
  - get
  - list
  - watch
- {"apiGroups":["batch"],"resources":["cronjobs"],"verbs":["get","list","watch"]}
- {"apiGroups":["apps"],"resources":["deployments"],"verbs":["get","list","watch"]}
- {"apiGroups":["autoscaling.karmada.io"],"resources":["federatedhpas"],"verbs":["get","list","watch"]}
- {"apiGroups":["autoscaling"],"resources":["horizontalpodautoscalers"],"verbs":["get","list","watch"]}
- {"apiGroups":["karpenter.sh"],"resources":["nodepools"],"verbs":["get","list","watch"]}
- {"apiGroups":["keda.sh"],"resources":["scaledobjects"],"verbs":["get","list","watch"]}
- {"apiGroups":["tidetable.dev"],"resources":["spannerautoscalers"],"verbs":["get","list","watch"]}
- {"apiGroups":["apps"],"resources":["statefulsets"],"verbs":["get","list","watch"]}
---
# Source: tidetable/templates/rbac-people.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidetable-overrider
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
rules:
- apiGroups:
  - tidetable.dev
  resources:
  - overrides
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - tidetable.dev
  resources:
  - pauses
  - scheduledtargets
  - schedules
  verbs:
  - get
  - list
  - watch
---
# Source: tidetable/templates/rbac-people.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidetable-public-viewer
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
rules:
- apiGroups:
  - tidetable.dev
  resources:
  - calendars
  - clusterpauses
  - publicclusterschedules
  - targetkinds
  verbs:
  - get
  - list
  - watch
---
# Source: tidetable/templates/rbac-people.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidetable-viewer
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
- apiGroups:
  - tidetable.dev
  resources:
  - calendars
  - clusterschedules
  - overrides
  - pauses
  - scheduledtargets
  - schedules
  - spannerautoscalers
  verbs:
  - get
  - list
  - watch
---
# Source: tidetable/templates/rbac-operator.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tidetable
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tidetable
subjects:
- kind: ServiceAccount
  name: tidetable
  namespace: "tidetable-system"
- kind: ServiceAccount
  name: tidetable-uninstall
  namespace: "tidetable-system"
---
# Source: tidetable/templates/rbac-operator.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tidetable-custom-targets
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tidetable-custom-targets
subjects:
- kind: ServiceAccount
  name: tidetable
  namespace: "tidetable-system"
- kind: ServiceAccount
  name: tidetable-uninstall
  namespace: "tidetable-system"
---
# Source: tidetable/templates/rbac-people.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tidetable-public-viewer
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tidetable-public-viewer
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: Group
  name: system:authenticated

---
# Source: tidetable/templates/rbac-operator.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tidetable
  namespace: "tidetable-system"
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - tidetable
  resources:
  - leases
  verbs:
  - get
  - update
- apiGroups:
  - ""
  resourceNames:
  - tidetable-webhook
  resources:
  - secrets
  verbs:
  - get
  - list
  - update
  - watch
---
# Source: tidetable/templates/rbac-operator.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tidetable
  namespace: "tidetable-system"
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: tidetable
subjects:
- kind: ServiceAccount
  name: tidetable
  namespace: "tidetable-system"
- kind: ServiceAccount
  name: tidetable-uninstall
  namespace: "tidetable-system"

---
# Source: tidetable/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: tidetable
  namespace: "tidetable-system"
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
spec:
  selector:
    app.kubernetes.io/name: tidetable
  ports:
  - name: metrics
    port: 8080
    targetPort: metrics
  - name: webhook
    port: 443
    targetPort: webhook

---
# Source: tidetable/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tidetable
  namespace: "tidetable-system"
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
    tidetable.dev/exclude: "true"
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: tidetable
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tidetable
        app.kubernetes.io/version: v0.1.0
    spec:
      serviceAccountName: tidetable
      automountServiceAccountToken: true
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        matchLabelKeys: [pod-template-hash]
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: tidetable
      - topologyKey: topology.kubernetes.io/zone
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        matchLabelKeys: [pod-template-hash]
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: tidetable
      containers:
      - name: tidetable
        image: "localhost/tidetable:v0.1.0"
        imagePullPolicy: IfNotPresent
        env:
        - name: GOMEMLIMIT
          valueFrom:
            resourceFieldRef:
              divisor: "1"
              resource: limits.memory
        resources:
          limits:
            memory: 1Gi
          requests:
            cpu: 100m
            memory: 128Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        args:
        - run
        - --namespace=tidetable-system
        - --leader-elect=true
        - --metrics-bind-address=:8080
        - --health-probe-bind-address=:8081
        - --webhook-bind-address=:9443
        ports:
        - name: metrics
          containerPort: 8080
        - name: health
          containerPort: 8081
        - name: webhook
          containerPort: 9443
        # Patient, because the busiest moment is an edge, which is the worst one for a restart.
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          timeoutSeconds: 5
          failureThreshold: 6
        readinessProbe:
          httpGet: {path: /readyz, port: health}
          periodSeconds: 5
          timeoutSeconds: 5

---
# Source: tidetable/templates/webhook.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: tidetable-webhook
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
webhooks:
- name: deploy.tidetable.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: 3
  clientConfig:
    service:
      name: tidetable
      namespace: "tidetable-system"
      path: /deploy
      port: 443
  rules:
  - {apiGroups: [tidetable.dev], apiVersions: [v1alpha1], operations: [CREATE, UPDATE], resources: [overrides], scope: "*"}
  - apiGroups: ["batch"]
    apiVersions: ["*"]
    operations: [UPDATE]
    resources: ["cronjobs"]
    scope: "*"
  - apiGroups: ["apps"]
    apiVersions: ["*"]
    operations: [UPDATE]
    resources: ["deployments"]
    scope: "*"
  - apiGroups: ["autoscaling.karmada.io"]
    apiVersions: ["*"]
    operations: [UPDATE]
    resources: ["federatedhpas"]
    scope: "*"
  - apiGroups: ["autoscaling"]
    apiVersions: ["v2"]
    operations: [UPDATE]
    resources: ["horizontalpodautoscalers"]
    scope: "*"
  - apiGroups: ["karpenter.sh"]
    apiVersions: ["*"]
    operations: [UPDATE]
    resources: ["nodepools"]
    scope: "*"
  - apiGroups: ["keda.sh"]
    apiVersions: ["*"]
    operations: [UPDATE]
    resources: ["scaledobjects"]
    scope: "*"
  - apiGroups: ["tidetable.dev"]
    apiVersions: ["*"]
    operations: [UPDATE]
    resources: ["spannerautoscalers"]
    scope: "*"
  - apiGroups: ["apps"]
    apiVersions: ["*"]
    operations: [UPDATE]
    resources: ["statefulsets"]
    scope: "*"
  matchConditions:
  # An Override gets its author, unless the live page names one. Of a target the old object decides, since `replace` and `rollout undo` drop the annotation.
  - name: chosen
    expression: >-
      request.resource.group == "tidetable.dev" && request.resource.resource == "overrides" ? !(request.userInfo.username in ["system:serviceaccount:tidetable-system:tidetable", "system:serviceaccount:tidetable-system:tidetable-ui"]) :
      has(oldObject.metadata.annotations) && "tidetable.dev/originals" in oldObject.metadata.annotations
  # Neither an edge nor `tidetable restore` waits for the webhook.
  - name: not-tidetable
    expression: 'request.resource.group == "tidetable.dev" && request.resource.resource == "overrides" || !has(request.options.fieldManager) || request.options.fieldManager != "tidetable"'
  # Karmada gives a member's copy the annotations of the whole, but only its share of the count.
  - name: not-a-copy-in-a-karmada-member
    expression: 'request.resource.group == "tidetable.dev" && request.resource.resource == "overrides" || !has(oldObject.metadata.labels) || !("karmada.io/managed" in oldObject.metadata.labels)'

---
# Source: tidetable/templates/webhook.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: tidetable-webhook
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
webhooks:
- name: validate.tidetable.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: 3
  clientConfig:
    service:
      name: tidetable
      namespace: "tidetable-system"
      path: /validate
      port: 443
  rules:
  - apiGroups: [tidetable.dev]
    apiVersions: [v1alpha1]
    operations: [CREATE, UPDATE]
    resources: [schedules, clusterschedules, overrides, calendars, spannerautoscalers, targetkinds]
    scope: "*"
  matchConditions:
  # A write at an edge never waits for the webhook.
  - name: not-the-operator
    expression: request.userInfo.username != "system:serviceaccount:tidetable-system:tidetable"
---
# Source: tidetable/templates/admission-policy.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tidetable
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    # The defaults are spelled out, or every apply would see a change.
    matchPolicy: Exact
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
    - {apiGroups: ["*"], apiVersions: ["*"], operations: [UPDATE], resources: ["*"], scope: "*"}
    excludeResourceRules:
    # What the operator keeps itself, and what is written too often to be worth a look.
    - {apiGroups: [tidetable.dev], apiVersions: ["*"], operations: [UPDATE], resources: [scheduledtargets, overrides, publicclusterschedules], scope: "*"}
    - {apiGroups: [""], apiVersions: ["*"], operations: [UPDATE], resources: [secrets, events, endpoints, configmaps, nodes], scope: "*"}
    - {apiGroups: [coordination.k8s.io, events.k8s.io, discovery.k8s.io], apiVersions: ["*"], operations: [UPDATE], resources: ["*"], scope: "*"}
  matchConditions:
  - name: tidetable
    expression: >-
      request.userInfo.username in ["system:serviceaccount:tidetable-system:tidetable",
      "system:serviceaccount:tidetable-system:tidetable-uninstall"]
  variables:
  - name: resource
    expression: request.resource.resource + "." + request.resource.group
  # Each is a path with a space before each key. A workload has none, since its count goes through /scale.
  - name: fields
    expression: >-
      [" webhooks", " metadata annotations tidetable.dev/originals", " metadata managedFields", " metadata generation"] + {
        "advancedcronjobs.apps.kruise.io": [" spec paused"],
        "autoscalingrunnersets.actions.github.com": [" spec minRunners"," spec maxRunners"],
        "capacitybuffers.autoscaling.x-k8s.io": [" spec replicas"],
        "clusterqueues.kueue.x-k8s.io": [" spec stopPolicy"],
        "clusters.postgresql.cnpg.io": [" metadata annotations cnpg.io/hibernation"],
        "cronjobs.batch": [" spec suspend"],
        "cronworkflows.argoproj.io": [" spec suspend"],
        "daemonsets.apps": [" metadata annotations deprecated.daemonset.template.generation"," spec template spec nodeSelector tidetable.dev/asleep"],
        "federatedhpas.autoscaling.karmada.io": [" spec minReplicas"," spec maxReplicas"],
        "flinkdeployments.flink.apache.org": [" spec job state"],
        "gateways.gateway.networking.k8s.io": [" spec gatewayClassName"],
        "horizontalpodautoscalers.autoscaling": [" spec minReplicas"," spec maxReplicas"],
        "inferenceservices.serving.kserve.io": [" metadata annotations serving.kserve.io/deploymentMode"," spec predictor minReplicas"," spec predictor maxReplicas"," metadata annotations serving.kserve.io/stop"],
        "ingresses.networking.k8s.io": [" spec ingressClassName"," metadata annotations kubernetes.io/ingress.class"],
        "jobs.batch": [" spec suspend"],
        "kafkaconnectors.kafka.strimzi.io": [" spec state"],
        "kibanas.kibana.k8s.elastic.co": [" spec count"],
        "localqueues.kueue.x-k8s.io": [" spec stopPolicy"],
        "mariadbs.k8s.mariadb.com": [" spec replicas"],
        "nodepools.karpenter.sh": [" spec replicas"," spec disruption budgets"," spec limits"],
        "perconapgclusters.pgv2.percona.com": [" spec pause"],
        "perconaservermongodbs.psmdb.percona.com": [" spec pause"],
        "perconaservermysqls.ps.percona.com": [" spec pause"],
        "perconaxtradbclusters.pxc.percona.com": [" spec pause"],
        "poddisruptionbudgets.policy": [" spec minAvailable"," spec maxUnavailable"],
        "postgresclusters.postgres-operator.crunchydata.com": [" spec shutdown"],
        "postgresqls.acid.zalan.do": [" spec numberOfInstances"],
        "prometheusagents.monitoring.coreos.com": [" spec replicas"],
        "prometheuses.monitoring.coreos.com": [" spec replicas"],
        "rabbitmqclusters.rabbitmq.com": [" spec replicas"],
        "rayclusters.ray.io": [" spec suspend"],
        "scaledjobs.keda.sh": [" spec minReplicaCount"," spec maxReplicaCount"," metadata annotations autoscaling.keda.sh/paused"],
        "scaledobjects.keda.sh": [" spec minReplicaCount"," spec maxReplicaCount"," metadata annotations autoscaling.keda.sh/paused-replicas"],
        "services.": [" spec ports"," spec healthCheckNodePort"," status loadBalancer"," spec type"," spec allocateLoadBalancerNodePorts"," spec externalTrafficPolicy"," spec loadBalancerClass"," spec loadBalancerSourceRanges"," metadata annotations service.beta.kubernetes.io/load-balancer-source-ranges"],
        "services.serving.knative.dev": [" metadata annotations serving.knative.dev/lastModifier"," spec template metadata annotations autoscaling.knative.dev/min-scale"," spec template metadata annotations autoscaling.knative.dev/max-scale"],
        "spannerautoscalers.tidetable.dev": [" spec processingUnits min"," spec processingUnits max"],
        "sqlinstances.sql.cnrm.cloud.google.com": [" spec settings activationPolicy"],
        "thanosrulers.monitoring.coreos.com": [" spec replicas"],
        "virtualmachines.kubevirt.io": [" spec runStrategy"," spec running"],
      }[?variables.resource].orValue([])
  # A kind of your own that lists no fields may have its annotations changed, and the numbers and booleans near the top of its spec.
  - name: unlisted
    expression: variables.resource in []
  validations:
  - message: Tidetable may not change a field that it does not schedule; a TargetKind's field may need listing in the chart's customTargets
    expression: >-
      [[dyn(object), dyn(oldObject), dyn("")]].all(at0,
      (at0[0].map(k, k) + at0[1].filter(k, !(k in at0[0]))).all(key0,
      key0 in at0[0] && key0 in at0[1] && at0[0][key0] == at0[1][key0] || at0[2] + ' ' + key0 in variables.fields ||
      [at0[0][?key0], at0[1][?key0]].all(v, type(dyn(v.orValue({}))) == map) &&
      [[dyn(at0[0][?key0].orValue({})), dyn(at0[1][?key0].orValue({})), dyn(at0[2] + ' ' + key0)]].all(at1,
      (at1[0].map(k, k) + at1[1].filter(k, !(k in at1[0]))).all(key1,
      key1 in at1[0] && key1 in at1[1] && at1[0][key1] == at1[1][key1] || at1[2] + ' ' + key1 in variables.fields ||
      variables.unlisted && (at1[2] == ' metadata annotations' || at1[2] == ' spec' && [at1[0][?key1], at1[1][?key1]].all(v, type(dyn(v.orValue(0))) == int || type(dyn(v.value())) == bool)) ||
      [at1[0][?key1], at1[1][?key1]].all(v, type(dyn(v.orValue({}))) == map) &&
      [[dyn(at1[0][?key1].orValue({})), dyn(at1[1][?key1].orValue({})), dyn(at1[2] + ' ' + key1)]].all(at2,
      (at2[0].map(k, k) + at2[1].filter(k, !(k in at2[0]))).all(key2,
      key2 in at2[0] && key2 in at2[1] && at2[0][key2] == at2[1][key2] || at2[2] + ' ' + key2 in variables.fields ||
      variables.unlisted && (at2[2] == ' metadata annotations' || at1[2] == ' spec' && [at2[0][?key2], at2[1][?key2]].all(v, type(dyn(v.orValue(0))) == int || type(dyn(v.value())) == bool)) ||
      [at2[0][?key2], at2[1][?key2]].all(v, type(dyn(v.orValue({}))) == map) &&
      [[dyn(at2[0][?key2].orValue({})), dyn(at2[1][?key2].orValue({})), dyn(at2[2] + ' ' + key2)]].all(at3,
      (at3[0].map(k, k) + at3[1].filter(k, !(k in at3[0]))).all(key3,
      key3 in at3[0] && key3 in at3[1] && at3[0][key3] == at3[1][key3] || at3[2] + ' ' + key3 in variables.fields ||
      [at3[0][?key3], at3[1][?key3]].all(v, type(dyn(v.orValue({}))) == map) &&
      [[dyn(at3[0][?key3].orValue({})), dyn(at3[1][?key3].orValue({})), dyn(at3[2] + ' ' + key3)]].all(at4,
      (at4[0].map(k, k) + at4[1].filter(k, !(k in at4[0]))).all(key4,
      key4 in at4[0] && key4 in at4[1] && at4[0][key4] == at4[1][key4] || at4[2] + ' ' + key4 in variables.fields ||
      [at4[0][?key4], at4[1][?key4]].all(v, type(dyn(v.orValue({}))) == map) &&
      [[dyn(at4[0][?key4].orValue({})), dyn(at4[1][?key4].orValue({})), dyn(at4[2] + ' ' + key4)]].all(at5,
      (at5[0].map(k, k) + at5[1].filter(k, !(k in at5[0]))).all(key5,
      key5 in at5[0] && key5 in at5[1] && at5[0][key5] == at5[1][key5] || at5[2] + ' ' + key5 in variables.fields ||
      [at5[0][?key5], at5[1][?key5]].all(v, type(dyn(v.orValue({}))) == map) &&
      [[dyn(at5[0][?key5].orValue({})), dyn(at5[1][?key5].orValue({})), dyn(at5[2] + ' ' + key5)]].all(at6,
      (at6[0].map(k, k) + at6[1].filter(k, !(k in at6[0]))).all(key6,
      key6 in at6[0] && key6 in at6[1] && at6[0][key6] == at6[1][key6] || at6[2] + ' ' + key6 in variables.fields))))))))))))))
  - message: Tidetable may not change what its webhook sees
    expression: >-
      [[dyn(object.?webhooks.orValue([{}])[0]), dyn(oldObject.?webhooks.orValue([{}])[0])]].all(pair, pair.all(side, side.all(key,
      key in ["clientConfig"] || key in pair[0] && key in pair[1] && pair[0][key] == pair[1][key])))
  - message: Tidetable may not change where its webhook is
    expression: >-
      [[dyn(object.?webhooks.orValue([{}])[0].?clientConfig.orValue({})), dyn(oldObject.?webhooks.orValue([{}])[0].?clientConfig.orValue({}))]].all(pair, pair.all(side, side.all(key,
      key in ["caBundle"] || key in pair[0] && key in pair[1] && pair[0][key] == pair[1][key])))
  - message: Tidetable may not add or remove a webhook
    expression: size(object.?webhooks.orValue([])) == size(oldObject.?webhooks.orValue([]))
---
# Source: tidetable/templates/author-policy.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tidetable-authors
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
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
      request.userInfo.username == "system:serviceaccount:tidetable-system:tidetable-ui" ||
      authorizer.group("").resource("users").name(variables.author).check("impersonate").allowed())
    messageExpression: >-
      "the annotation tidetable.dev/author " + (variables.making ? "can name only you, " + request.userInfo.username + "; remove it" : "cannot be changed; keep it as it is")
---
# Source: tidetable/templates/admission-policy.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tidetable
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
spec:
  policyName: tidetable
  validationActions: [Deny]

---
# Source: tidetable/templates/author-policy.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tidetable-authors
  labels:
    app.kubernetes.io/name: tidetable
    app.kubernetes.io/version: "v0.1.0"
spec:
  policyName: tidetable-authors
  validationActions: [Deny]
