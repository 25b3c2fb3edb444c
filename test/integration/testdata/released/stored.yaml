# The objects of declared.yaml, their records and their Schedules, as v0.1.0 stored them. Never edit this file.
apiVersion: v1
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    creationTimestamp: "2027-01-02T03:04:38Z"
    generation: 2
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:replicas: {}
      manager: tidetable
      operation: Apply
      subresource: scale
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:selector: {}
          f:template:
            f:metadata:
              f:labels:
                f:app: {}
            f:spec:
              f:containers:
                k:{"name":"app"}:
                  .: {}
                  f:image: {}
                  f:name: {}
      manager: helm
      operation: Apply
      time: "2027-01-02T03:04:38Z"
    name: asleep
    namespace: default
    resourceVersion: "256"
    uid: 00d31736-d050-4515-b4e3-0fda7947ad1b
  spec:
    progressDeadlineSeconds: 600
    replicas: 0
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: shop
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: shop
      spec:
        containers:
        - image: example.invalid/app
          imagePullPolicy: Always
          name: app
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status: {}
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    creationTimestamp: "2027-01-02T03:04:38Z"
    generation: 2
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:replicas: {}
      manager: tidetable
      operation: Apply
      subresource: scale
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:selector: {}
          f:template:
            f:metadata:
              f:labels:
                f:app: {}
            f:spec:
              f:containers:
                k:{"name":"app"}:
                  .: {}
                  f:image: {}
                  f:name: {}
      manager: helm
      operation: Apply
      time: "2027-01-02T03:04:38Z"
    name: asleep-under-hpa
    namespace: default
    resourceVersion: "260"
    uid: caee0628-7be8-4334-962d-168b30204788
  spec:
    progressDeadlineSeconds: 600
    replicas: 0
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: shop
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: shop
      spec:
        containers:
        - image: example.invalid/app
          imagePullPolicy: Always
          name: app
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status: {}
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    creationTimestamp: "2027-01-02T03:04:38Z"
    generation: 2
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:replicas: {}
      manager: tidetable
      operation: Apply
      subresource: scale
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:selector: {}
          f:template:
            f:metadata:
              f:labels:
                f:app: {}
            f:spec:
              f:containers:
                k:{"name":"app"}:
                  .: {}
                  f:image: {}
                  f:name: {}
      manager: helm
      operation: Apply
      time: "2027-01-02T03:04:38Z"
    name: asleep-under-keda
    namespace: default
    resourceVersion: "267"
    uid: ff64263b-1b07-4da9-8f1c-7b97ef8be3ed
  spec:
    progressDeadlineSeconds: 600
    replicas: 0
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: shop
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: shop
      spec:
        containers:
        - image: example.invalid/app
          imagePullPolicy: Always
          name: app
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status: {}
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    creationTimestamp: "2027-01-02T03:04:38Z"
    generation: 2
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:selector: {}
          f:template:
            f:metadata:
              f:labels:
                f:app: {}
            f:spec:
              f:containers:
                k:{"name":"app"}:
                  .: {}
                  f:image: {}
                  f:name: {}
      manager: helm
      operation: Apply
      time: "2027-01-02T03:04:38Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:replicas: {}
      manager: tidetable
      operation: Update
      subresource: scale
    name: floor
    namespace: default
    resourceVersion: "264"
    uid: 456a29d4-1f1d-4e3f-ab61-c9a962f2007c
  spec:
    progressDeadlineSeconds: 600
    replicas: 10
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: shop
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: shop
      spec:
        containers:
        - image: example.invalid/app
          imagePullPolicy: Always
          name: app
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status: {}
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    creationTimestamp: "2027-01-02T03:04:38Z"
    generation: 3
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:selector: {}
          f:template:
            f:metadata:
              f:labels:
                f:app: {}
            f:spec:
              f:containers:
                k:{"name":"app"}:
                  .: {}
                  f:image: {}
                  f:name: {}
      manager: helm
      operation: Apply
      time: "2027-01-02T03:04:38Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:replicas: {}
      manager: tidetable
      operation: Update
      subresource: scale
    name: released
    namespace: default
    resourceVersion: "293"
    uid: e8dd4aa6-cd83-45b0-9c06-84fddfa85f31
  spec:
    progressDeadlineSeconds: 600
    replicas: 3
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: shop
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: shop
      spec:
        containers:
        - image: example.invalid/app
          imagePullPolicy: Always
          name: app
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status: {}
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata:
    creationTimestamp: "2027-01-02T03:04:38Z"
    managedFields:
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:maxReplicas: {}
          f:minReplicas: {}
          f:scaleTargetRef:
            f:apiVersion: {}
            f:kind: {}
            f:name: {}
      manager: helm
      operation: Apply
      time: "2027-01-02T03:04:38Z"
    name: asleep-under-hpa
    namespace: default
    resourceVersion: "232"
    uid: ec0655a5-f04b-4a59-9969-3dfbdb0c27df
  spec:
    maxReplicas: 8
    metrics:
    - resource:
        name: cpu
        target:
          averageUtilization: 80
          type: Utilization
      type: Resource
    minReplicas: 3
    scaleTargetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: asleep-under-hpa
  status:
    currentMetrics: null
    desiredReplicas: 0
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata:
    creationTimestamp: "2027-01-02T03:04:38Z"
    managedFields:
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:scaleTargetRef:
            f:apiVersion: {}
            f:kind: {}
            f:name: {}
      manager: helm
      operation: Apply
      time: "2027-01-02T03:04:38Z"
    - apiVersion: autoscaling/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:maxReplicas: {}
          f:minReplicas: {}
      manager: tidetable
      operation: Update
      time: "2027-01-02T03:04:40Z"
    name: floor
    namespace: default
    resourceVersion: "261"
    uid: b85c42a2-291b-4ed2-890c-5ba676efd97c
  spec:
    maxReplicas: 20
    metrics:
    - resource:
        name: cpu
        target:
          averageUtilization: 80
          type: Utilization
      type: Resource
    minReplicas: 10
    scaleTargetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: floor
  status:
    currentMetrics: null
    desiredReplicas: 0
- apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata:
    annotations:
      autoscaling.keda.sh/paused-replicas: "0"
    creationTimestamp: "2027-01-02T03:04:38Z"
    generation: 1
    managedFields:
    - apiVersion: keda.sh/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:minReplicaCount: {}
          f:scaleTargetRef:
            .: {}
            f:name: {}
          f:triggers: {}
      manager: helm
      operation: Apply
      time: "2027-01-02T03:04:38Z"
    - apiVersion: keda.sh/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:autoscaling.keda.sh/paused-replicas: {}
      manager: tidetable
      operation: Update
      time: "2027-01-02T03:04:40Z"
    name: asleep-under-keda
    namespace: default
    resourceVersion: "263"
    uid: faa932bf-0e4d-4615-93c4-af153d2d8ffa
  spec:
    minReplicaCount: 3
    scaleTargetRef:
      name: asleep-under-keda
    triggers:
    - metadata:
        value: "50"
      type: cpu
- apiVersion: batch/v1
  kind: CronJob
  metadata:
    creationTimestamp: "2027-01-02T03:04:38Z"
    generation: 2
    managedFields:
    - apiVersion: batch/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:jobTemplate:
            f:spec:
              f:template:
                f:spec:
                  f:containers:
                    k:{"name":"app"}:
                      .: {}
                      f:image: {}
                      f:name: {}
                  f:restartPolicy: {}
          f:schedule: {}
      manager: helm
      operation: Apply
      time: "2027-01-02T03:04:38Z"
    - apiVersion: batch/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:suspend: {}
      manager: tidetable
      operation: Update
      time: "2027-01-02T03:04:40Z"
    name: report
    namespace: default
    resourceVersion: "269"
    uid: 12961789-3320-46bc-9738-1b34e495d3eb
  spec:
    concurrencyPolicy: Allow
    failedJobsHistoryLimit: 1
    jobTemplate:
      metadata: {}
      spec:
        template:
          metadata: {}
          spec:
            containers:
            - image: example.invalid/app
              imagePullPolicy: Always
              name: app
              resources: {}
              terminationMessagePath: /dev/termination-log
              terminationMessagePolicy: File
            dnsPolicy: ClusterFirst
            restartPolicy: Never
            schedulerName: default-scheduler
            securityContext: {}
            terminationGracePeriodSeconds: 30
    schedule: '@daily'
    successfulJobsHistoryLimit: 3
    suspend: true
  status: {}
- apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata:
    creationTimestamp: "2027-01-02T03:04:38Z"
    generation: 2
    managedFields:
    - apiVersion: karpenter.sh/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:disruption:
            f:consolidateAfter: {}
          f:limits: {}
          f:template:
            .: {}
            f:spec:
              .: {}
              f:nodeClassRef:
                .: {}
                f:group: {}
                f:kind: {}
                f:name: {}
              f:requirements: {}
      manager: helm
      operation: Apply
      time: "2027-01-02T03:04:38Z"
    - apiVersion: karpenter.sh/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:disruption:
            f:budgets: {}
          f:limits:
            f:cpu: {}
      manager: tidetable
      operation: Update
      time: "2027-01-02T03:04:40Z"
    name: general
    resourceVersion: "270"
    uid: f22bd7f6-de97-4594-8a8e-2f110452da20
  spec:
    disruption:
      budgets:
      - nodes: "0"
      consolidateAfter: 0s
    limits:
      cpu: "0"
    template:
      spec:
        nodeClassRef:
          group: example.com
          kind: NodeClass
          name: default
        requirements: []
- apiVersion: tidetable.dev/v1alpha1
  kind: ScheduledTarget
  metadata:
    creationTimestamp: "2027-01-02T03:04:40Z"
    generation: 2
    name: cronjob-report
    namespace: default
    resourceVersion: "278"
    uid: a760d9bf-db7d-4296-a610-8fe8ca2d5eb7
  spec:
    objects:
    - apiVersion: batch/v1
      fields:
      - applied: "true"
        held: true
        name: suspend
        original: "false"
      generation: 2
      kind: CronJob
      name: report
      resourceVersion: "269"
      uid: 12961789-3320-46bc-9738-1b34e495d3eb
    original: suspendJobs=false
    present:
      because:
      - Schedule/report/held
      values: suspendJobs=true
    sources:
    - Schedule/report
    target:
      apiVersion: batch/v1
      kind: CronJob
      name: report
- apiVersion: tidetable.dev/v1alpha1
  kind: ScheduledTarget
  metadata:
    creationTimestamp: "2027-01-02T03:04:40Z"
    generation: 2
    name: deployment-asleep
    namespace: default
    resourceVersion: "273"
    uid: d5ccbacd-3aee-4030-b1cb-0c6724c71d92
  spec:
    objects:
    - apiVersion: apps/v1
      fields:
      - applied: "0"
        held: true
        name: replicas
        original: "3"
      generation: 2
      kind: Deployment
      name: asleep
      resourceVersion: "256"
      uid: 00d31736-d050-4515-b4e3-0fda7947ad1b
    original: replicas=3
    present:
      because:
      - Schedule/asleep/held
      values: replicas=0
    sources:
    - Schedule/asleep
    target:
      apiVersion: apps/v1
      kind: Deployment
      name: asleep
- apiVersion: tidetable.dev/v1alpha1
  kind: ScheduledTarget
  metadata:
    creationTimestamp: "2027-01-02T03:04:40Z"
    generation: 2
    name: deployment-asleep-under-hpa
    namespace: default
    resourceVersion: "280"
    uid: efad496a-4c4a-4c76-a1ed-d844e5bc7865
  spec:
    objects:
    - apiVersion: autoscaling/v2
      fields:
      - name: minReplicas
        original: "3"
      - name: maxReplicas
        original: "8"
      kind: HorizontalPodAutoscaler
      name: asleep-under-hpa
      resourceVersion: "232"
      uid: ec0655a5-f04b-4a59-9969-3dfbdb0c27df
    - apiVersion: apps/v1
      fields:
      - applied: "0"
        held: true
        name: replicas
        original: "3"
      generation: 2
      kind: Deployment
      name: asleep-under-hpa
      resourceVersion: "260"
      uid: caee0628-7be8-4334-962d-168b30204788
    original: min=3 max=8
    present:
      because:
      - Schedule/asleep-under-hpa/held
      values: min=0 max=0
    sources:
    - Schedule/asleep-under-hpa
    target:
      apiVersion: apps/v1
      kind: Deployment
      name: asleep-under-hpa
- apiVersion: tidetable.dev/v1alpha1
  kind: ScheduledTarget
  metadata:
    creationTimestamp: "2027-01-02T03:04:40Z"
    generation: 2
    name: deployment-asleep-under-keda
    namespace: default
    resourceVersion: "274"
    uid: fcfe06d7-4bfe-4573-84a9-7bfdd59316cc
  spec:
    objects:
    - apiVersion: keda.sh/v1alpha1
      fields:
      - name: minReplicaCount
        original: "3"
      - name: maxReplicaCount
      - applied: '"0"'
        held: true
        name: autoscaling.keda.sh/paused-replicas
      generation: 1
      kind: ScaledObject
      name: asleep-under-keda
      resourceVersion: "263"
      uid: faa932bf-0e4d-4615-93c4-af153d2d8ffa
    - apiVersion: apps/v1
      fields:
      - applied: "0"
        held: true
        name: replicas
        original: "3"
      generation: 2
      kind: Deployment
      name: asleep-under-keda
      resourceVersion: "267"
      uid: ff64263b-1b07-4da9-8f1c-7b97ef8be3ed
    original: min=3 max=100
    present:
      because:
      - Schedule/asleep-under-keda/held
      values: min=0 max=0
    sources:
    - Schedule/asleep-under-keda
    target:
      apiVersion: apps/v1
      kind: Deployment
      name: asleep-under-keda
- apiVersion: tidetable.dev/v1alpha1
  kind: ScheduledTarget
  metadata:
    creationTimestamp: "2027-01-02T03:04:40Z"
    generation: 2
    name: deployment-floor
    namespace: default
    resourceVersion: "272"
    uid: 098a591d-4bd0-4bcf-9203-fd596cb683ad
  spec:
    objects:
    - apiVersion: autoscaling/v2
      fields:
      - applied: "10"
        held: true
        name: minReplicas
        original: "3"
      - applied: "20"
        held: true
        name: maxReplicas
        original: "8"
      kind: HorizontalPodAutoscaler
      name: floor
      resourceVersion: "261"
      uid: b85c42a2-291b-4ed2-890c-5ba676efd97c
    - apiVersion: apps/v1
      fields:
      - held: true
        name: replicas
        original: "3"
      generation: 2
      kind: Deployment
      name: floor
      resourceVersion: "264"
      uid: 456a29d4-1f1d-4e3f-ab61-c9a962f2007c
    original: min=3 max=8
    present:
      because:
      - Schedule/floor/held
      values: min=10 max=20
    sources:
    - Schedule/floor
    target:
      apiVersion: apps/v1
      kind: Deployment
      name: floor
- apiVersion: tidetable.dev/v1alpha1
  kind: ScheduledTarget
  metadata:
    creationTimestamp: "2027-01-02T03:04:40Z"
    generation: 2
    name: nodepool-general
    namespace: tidetable-system
    resourceVersion: "271"
    uid: 74880be5-d5d7-4026-b69e-338afdc2315f
  spec:
    objects:
    - apiVersion: karpenter.sh/v1
      fields:
      - applied: '[{"nodes":"0"}]'
        held: true
        name: budgets
        original: '[{"nodes":"20%"}]'
      - applied: '"0"'
        held: true
        name: limits.cpu
        original: '"100"'
      generation: 2
      kind: NodePool
      name: general
      resourceVersion: "270"
      uid: f22bd7f6-de97-4594-8a8e-2f110452da20
    original: disruption=20% cpu=100
    present:
      because:
      - ClusterSchedule/general/held
      values: disruption=0 cpu=0
    sources:
    - ClusterSchedule/general
    target:
      apiVersion: karpenter.sh/v1
      kind: NodePool
      name: general
- apiVersion: tidetable.dev/v1alpha1
  kind: Schedule
  metadata:
    creationTimestamp: "2027-01-02T03:04:38Z"
    generation: 1
    managedFields:
    - apiVersion: tidetable.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:rules:
            k:{"name":"held"}:
              .: {}
              f:name: {}
              f:set:
                f:replicas: {}
              f:when:
                f:from: {}
                f:until: {}
          f:target:
            f:kind: {}
            f:name: {}
      manager: controlplane
      operation: Apply
      time: "2027-01-02T03:04:38Z"
    - apiVersion: tidetable.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:activeRules: {}
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
          f:rules: {}
          f:targets: {}
      manager: tidetable
      operation: Update
      subresource: status
      time: "2027-01-02T03:04:40Z"
    name: asleep
    namespace: default
    resourceVersion: "276"
    uid: 13e3ecb1-974f-4654-b67a-6c67ab18ae91
  spec:
    rules:
    - name: held
      set:
        replicas: 0
      when:
        from: "2020-01-01"
        until: "2055-03-01T17:00:00Z"
    target:
      kind: Deployment
      name: asleep
  status:
    activeRules:
    - held
    conditions:
    - lastTransitionTime: "2027-01-02T03:04:40Z"
      message: Following the schedule on 1 target
      observedGeneration: 1
      reason: Scheduled
      status: "True"
      type: Ready
    observedGeneration: 1
    rules:
    - active: true
      name: held
      successes:
      - actualTime: "2027-01-02T03:04:40.939175Z"
        scheduledTime: "2027-01-02T03:04:38.924000Z"
        target: default/Deployment/asleep
        values: replicas=0
    targets: 1
- apiVersion: tidetable.dev/v1alpha1
  kind: Schedule
  metadata:
    creationTimestamp: "2027-01-02T03:04:38Z"
    generation: 1
    managedFields:
    - apiVersion: tidetable.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:rules:
            k:{"name":"held"}:
              .: {}
              f:name: {}
              f:set:
                f:replicas: {}
              f:when:
                f:from: {}
                f:until: {}
          f:target:
            f:kind: {}
            f:name: {}
      manager: controlplane
      operation: Apply
      time: "2027-01-02T03:04:38Z"
    - apiVersion: tidetable.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:activeRules: {}
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
          f:rules: {}
          f:targets: {}
      manager: tidetable
      operation: Update
      subresource: status
      time: "2027-01-02T03:04:40Z"
    name: asleep-under-hpa
    namespace: default
    resourceVersion: "288"
    uid: 613b10f4-5414-4a12-b888-dfbc69223568
  spec:
    rules:
    - name: held
      set:
        replicas: 0
      when:
        from: "2020-01-01"
        until: "2055-03-01T17:00:00Z"
    target:
      kind: Deployment
      name: asleep-under-hpa
  status:
    activeRules:
    - held
    conditions:
    - lastTransitionTime: "2027-01-02T03:04:40Z"
      message: Following the schedule on 1 target
      observedGeneration: 1
      reason: Scheduled
      status: "True"
      type: Ready
    observedGeneration: 1
    rules:
    - active: true
      name: held
      successes:
      - actualTime: "2027-01-02T03:04:40.947013Z"
        scheduledTime: "2027-01-02T03:04:38.928079Z"
        target: default/Deployment/asleep-under-hpa
        values: min=0 max=0
    targets: 1
- apiVersion: tidetable.dev/v1alpha1
  kind: Schedule
  metadata:
    creationTimestamp: "2027-01-02T03:04:38Z"
    generation: 1
    managedFields:
    - apiVersion: tidetable.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:rules:
            k:{"name":"held"}:
              .: {}
              f:name: {}
              f:set:
                f:replicas: {}
              f:when:
                f:from: {}
                f:until: {}
          f:target:
            f:kind: {}
            f:name: {}
      manager: controlplane
      operation: Apply
      time: "2027-01-02T03:04:38Z"
    - apiVersion: tidetable.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:activeRules: {}
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
          f:rules: {}
          f:targets: {}
      manager: tidetable
      operation: Update
      subresource: status
      time: "2027-01-02T03:04:40Z"
    name: asleep-under-keda
    namespace: default
    resourceVersion: "277"
    uid: b8ccfed9-4837-4ff6-b586-a9b8da29a772
  spec:
    rules:
    - name: held
      set:
        replicas: 0
      when:
        from: "2020-01-01"
        until: "2055-03-01T17:00:00Z"
    target:
      kind: Deployment
      name: asleep-under-keda
  status:
    activeRules:
    - held
    conditions:
    - lastTransitionTime: "2027-01-02T03:04:40Z"
      message: Following the schedule on 1 target
      observedGeneration: 1
      reason: Scheduled
      status: "True"
      type: Ready
    observedGeneration: 1
    rules:
    - active: true
      name: held
      successes:
      - actualTime: "2027-01-02T03:04:40.953462Z"
        scheduledTime: "2027-01-02T03:04:38.931032Z"
        target: default/Deployment/asleep-under-keda
        values: min=0 max=0
    targets: 1
- apiVersion: tidetable.dev/v1alpha1
  kind: Schedule
  metadata:
    creationTimestamp: "2027-01-02T03:04:38Z"
    generation: 1
    managedFields:
    - apiVersion: tidetable.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:rules:
            k:{"name":"held"}:
              .: {}
              f:name: {}
              f:set:
                f:max: {}
                f:min: {}
              f:when:
                f:from: {}
                f:until: {}
          f:target:
            f:kind: {}
            f:name: {}
      manager: controlplane
      operation: Apply
      time: "2027-01-02T03:04:38Z"
    - apiVersion: tidetable.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:activeRules: {}
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
          f:rules: {}
          f:targets: {}
      manager: tidetable
      operation: Update
      subresource: status
      time: "2027-01-02T03:04:40Z"
    name: floor
    namespace: default
    resourceVersion: "275"
    uid: d76f0bec-b447-4511-99d4-e141f5d061c5
  spec:
    rules:
    - name: held
      set:
        max: 20
        min: 10
      when:
        from: "2020-01-01"
        until: "2055-03-01T17:00:00Z"
    target:
      kind: Deployment
      name: floor
  status:
    activeRules:
    - held
    conditions:
    - lastTransitionTime: "2027-01-02T03:04:40Z"
      message: Following the schedule on 1 target
      observedGeneration: 1
      reason: Scheduled
      status: "True"
      type: Ready
    observedGeneration: 1
    rules:
    - active: true
      name: held
      successes:
      - actualTime: "2027-01-02T03:04:40.948446Z"
        scheduledTime: "2027-01-02T03:04:38.935824Z"
        target: default/Deployment/floor
        values: min=10 max=20
    targets: 1
- apiVersion: tidetable.dev/v1alpha1
  kind: Schedule
  metadata:
    creationTimestamp: "2027-01-02T03:04:38Z"
    generation: 1
    managedFields:
    - apiVersion: tidetable.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:rules:
            k:{"name":"held"}:
              .: {}
              f:name: {}
              f:set:
                f:suspendJobs: {}
              f:when:
                f:from: {}
                f:until: {}
          f:target:
            f:kind: {}
            f:name: {}
      manager: controlplane
      operation: Apply
      time: "2027-01-02T03:04:38Z"
    - apiVersion: tidetable.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:activeRules: {}
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Warning"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
          f:rules: {}
          f:targets: {}
      manager: tidetable
      operation: Update
      subresource: status
      time: "2027-01-02T03:04:40Z"
    name: report
    namespace: default
    resourceVersion: "286"
    uid: ff6c6f71-86da-4405-a1f9-346a8b7a43c7
  spec:
    rules:
    - name: held
      set:
        suspendJobs: true
      when:
        from: "2020-01-01"
        until: "2055-03-01T17:00:00Z"
    target:
      kind: CronJob
      name: report
  status:
    activeRules:
    - held
    conditions:
    - lastTransitionTime: "2027-01-02T03:04:40Z"
      message: Following the schedule on 1 target
      observedGeneration: 1
      reason: Scheduled
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T03:04:40Z"
      message: 'spec.rules[0].set.suspendJobs: when default/CronJob/report is resumed,
        its last missed run starts at once; to skip that run give it startingDeadlineSeconds:
        60'
      observedGeneration: 1
      reason: CheckTheSpec
      status: "True"
      type: Warning
    observedGeneration: 1
    rules:
    - active: true
      name: held
      successes:
      - actualTime: "2027-01-02T03:04:40.957236Z"
        scheduledTime: "2027-01-02T03:04:38.943900Z"
        target: default/CronJob/report
        values: suspendJobs=true
    targets: 1
- apiVersion: tidetable.dev/v1alpha1
  kind: ClusterSchedule
  metadata:
    creationTimestamp: "2027-01-02T03:04:38Z"
    generation: 1
    managedFields:
    - apiVersion: tidetable.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:rules:
            k:{"name":"held"}:
              .: {}
              f:name: {}
              f:set:
                f:disruption: {}
                f:limits:
                  f:cpu: {}
              f:when:
                f:from: {}
                f:until: {}
          f:target:
            f:kind: {}
            f:name: {}
      manager: controlplane
      operation: Apply
      time: "2027-01-02T03:04:38Z"
    - apiVersion: tidetable.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:activeRules: {}
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Warning"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
          f:rules: {}
          f:targets: {}
      manager: tidetable
      operation: Update
      subresource: status
      time: "2027-01-02T03:04:40Z"
    name: general
    resourceVersion: "279"
    uid: 63cedfd9-30de-477a-8ae4-6fb6dbe35f35
  spec:
    rules:
    - name: held
      set:
        disruption:
        - nodes: 0
        limits:
          cpu: 0
      when:
        from: "2020-01-01"
        until: "2055-03-01T17:00:00Z"
    target:
      kind: NodePool
      name: general
  status:
    activeRules:
    - held
    conditions:
    - lastTransitionTime: "2027-01-02T03:04:40Z"
      message: Following the schedule on 1 target
      observedGeneration: 1
      reason: Scheduled
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T03:04:40Z"
      message: 'spec.rules[0].set.disruption: nodes of NodePool/general expire after
        720h, and expiry ignores budgets; for a full freeze the pool needs expireAfter:
        Never'
      observedGeneration: 1
      reason: CheckTheSpec
      status: "True"
      type: Warning
    observedGeneration: 1
    rules:
    - active: true
      name: held
      successes:
      - actualTime: "2027-01-02T03:04:40.958423Z"
        scheduledTime: "2027-01-02T03:04:38.947571Z"
        target: NodePool/general
        values: disruption=0 cpu=0
    targets: 1
kind: List
metadata:
  resourceVersion: ""
