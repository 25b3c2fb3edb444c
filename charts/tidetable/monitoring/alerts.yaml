# A Prometheus rule file. docs/operations.md says what to do about each alert.
groups:
- name: tidetable
  rules:
  - alert: TidetableNoLeader
    expr: absent(tidetable_targets)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No Tidetable replica is leading, or none is scraped.
      description: Targets keep their present values, so what is asleep stays asleep. Look at the operator's pods and its Lease.
  - alert: TidetableEdgesLate
    expr: histogram_quantile(0.9, sum without (kind, instance, pod) (rate(tidetable_edge_lateness_seconds_bucket[15m]))) > 30
    labels: {severity: warning}
    annotations:
      summary: Scheduled changes are more than 30 seconds late.
      description: A tenth of the last 15 minutes' changes were {{ $value | humanizeDuration }} late or more. Look for a slow or throttling API server.
  - alert: TidetableCapacityNotReady
    expr: max without (instance, pod) (tidetable_targets_not_ready) > 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: Capacity is not ready in its window.
      description: Targets that are short of it number {{ $value }}. The CapacityReady condition of their Schedules names them.
  - alert: TidetablePaused
    expr: max without (instance, pod) (tidetable_paused_targets) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Tidetable is paused, so what is asleep will not wake.
      description: Targets that stay as they are number {{ $value }}. `kubectl get clusterpauses,pauses -A` says who paused them, why and until when.
  - alert: TidetableWritesFailing
    expr: sum without (instance, pod) (increase(tidetable_failed_writes_total[10m])) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Writes to a {{ $labels.kind }} keep failing.
      description: The error is in the Schedule's status, under its rule's failures, and in an Event.
  - alert: TidetableFight
    expr: max without (instance, pod) (tidetable_fights) > 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: Another writer keeps undoing scheduled values.
      description: Tidetable is backing off from {{ $value }} targets. The Schedule's Contested condition names the writer and the cure.
  - alert: TidetableSchedulesNotReady
    expr: max without (instance, pod) (tidetable_schedules_not_ready) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Schedules are not ready.
      description: There are {{ $value }}. `kubectl get schedules,clusterschedules -A -o wide` gives each cause.
  - alert: TidetableNodePoolHorizonNear
    expr: min without (instance, pod) (tidetable_nodepool_horizon_timestamp_seconds) - time() < 24 * 3600
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: A NodePool's written budgets are exact for less than a day more.
      description: Past the horizon the strictest budget holds. Look at the ClusterSchedule's conditions.
