# A small estate with every kind of chart. docs/images/timeline.png is its plan.
apiVersion: tidetable.dev/v1alpha1
kind: Calendar
metadata: {name: holidays}
spec:
  holidays: [DE-BY]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: shop, namespace: prod}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  minReplicas: 12
  maxReplicas: 30
---
apiVersion: tidetable.dev/v1alpha1
kind: Schedule
metadata: {name: shop, namespace: prod}
spec:
  target: {kind: Deployment, name: shop}
  timeZone: Europe/Berlin
  lead: 30m
  ramp: true
  default: {min: 3}
  rules:
  - name: office-hours
    when:
      during: "Mon-Fri 08:00-19:00"
      except: [{calendar: holidays}]
    set: {min: 12}
  - name: month-end
    when: {cron: "0 20 L * *", duration: 6h}
    set: {min: 20, max: 40}
---
apiVersion: tidetable.dev/v1alpha1
kind: Override
metadata: {name: easter-sale, namespace: prod}
spec:
  target: {kind: Deployment, name: shop}
  set: {min: 18}
  from: "2027-03-27T09:00:00Z"
  until: "2027-03-27T19:00:00Z"
---
apiVersion: v1
kind: Namespace
metadata: {name: staging, labels: {env: dev}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: checkout, namespace: staging}
spec:
  replicas: 6
  template: {spec: {containers: [{name: app, resources: {requests: {cpu: 500m, memory: 1Gi}}}]}}
---
apiVersion: tidetable.dev/v1alpha1
kind: ClusterSchedule
metadata: {name: dev}
spec:
  target:
    kind: Deployment
    selector: {}
    namespaceSelector: {matchLabels: {env: dev}}
  timeZone: Europe/Berlin
  rules:
  - name: asleep
    when:
      during: "Mon-Fri 07:00-20:00"
      except: [{calendar: holidays}]
      invert: true
    set: {replicas: 0}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: general}
spec:
  template: {spec: {expireAfter: Never}}
  disruption:
    budgets: [{nodes: "10%"}]
---
apiVersion: tidetable.dev/v1alpha1
kind: ClusterSchedule
metadata: {name: pools}
spec:
  target: {kind: NodePool, name: general}
  timeZone: Europe/Berlin
  rules:
  - name: easter-freeze
    when: {dates: ["2027-03-26..2027-03-29"]}
    set: {disruption: [{nodes: 0}]}
  - name: quiet-days
    when: {during: "Mon-Fri 08:00-19:00"}
    set: {disruption: [{nodes: 0, reasons: [Drifted, Underutilized]}]}
