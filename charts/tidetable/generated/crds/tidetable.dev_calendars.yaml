---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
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
