# What a team applied, as the field manager "helm", before v0.1.0 took the objects up. stored.yaml is the result.
apiVersion: apps/v1
kind: Deployment
metadata: {name: asleep}
spec:
  replicas: 3
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec: {containers: [{name: app, image: example.invalid/app}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: floor}
spec:
  replicas: 3
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec: {containers: [{name: app, image: example.invalid/app}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: asleep-under-hpa}
spec:
  replicas: 3
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec: {containers: [{name: app, image: example.invalid/app}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: asleep-under-keda}
spec:
  replicas: 3
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec: {containers: [{name: app, image: example.invalid/app}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: released}
spec:
  replicas: 3
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec: {containers: [{name: app, image: example.invalid/app}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: floor}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: floor}, minReplicas: 3, maxReplicas: 8}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: asleep-under-hpa}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: asleep-under-hpa}, minReplicas: 3, maxReplicas: 8}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: asleep-under-keda}
spec: {scaleTargetRef: {name: asleep-under-keda}, minReplicaCount: 3, triggers: [{type: cpu, metadata: {value: "50"}}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: "@daily"
  suspend: false
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: example.invalid/app}]}}}}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: general}
spec:
  template: {spec: {nodeClassRef: {group: example.com, kind: NodeClass, name: default}, requirements: []}}
  limits: {cpu: "100"}
  disruption: {consolidateAfter: 0s, budgets: [{nodes: 20%}]}
