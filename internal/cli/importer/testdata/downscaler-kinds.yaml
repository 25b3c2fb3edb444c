# flags: --downscaler=go --downscaler-kinds=prometheuses,daemonsets,poddisruptionbudgets,autoscalingrunnersets,jobs,awsnlbservices,Ingress
apiVersion: v1
kind: Namespace
metadata:
  name: dev
  annotations:
    downscaler/downtime: "Sat-Sun 00:00-24:00 UTC"
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
  namespace: dev
  annotations: {downscaler/original-replicas: "false"}
spec:
  template:
    spec:
      nodeSelector: {downscaler/match-none: "true"}
---
apiVersion: v1
kind: Service
metadata:
  name: nlb
  namespace: dev
  annotations: {service.beta.kubernetes.io/aws-load-balancer-type: NLB}
spec: {type: LoadBalancer}
---
apiVersion: v1
kind: Service
metadata: {name: elb, namespace: dev}
spec: {type: LoadBalancer}
---
apiVersion: v1
kind: Service
metadata:
  name: owned
  namespace: dev
  annotations: {service.beta.kubernetes.io/aws-load-balancer-type: nlb}
  ownerReferences: [{apiVersion: example.com/v1, kind: Proxy, name: a, uid: a, controller: true}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: web
  namespace: dev
  annotations: {downscaler/downscale-replicas: "1", downscaler/original-replicas: "3"}
spec: {minAvailable: 2}
---
apiVersion: actions.github.com/v1alpha1
kind: AutoscalingRunnerSet
metadata:
  name: ci
  namespace: dev
  annotations: {downscaler/downscale-replicas: "3"}
spec: {minRunners: 2}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: report-29000000
  namespace: dev
  annotations: {downscaler/uptime: "Mon-Fri 08:00-18:00 UTC"}
  ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: report, uid: b, controller: true}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: edge
  namespace: dev
  annotations: {downscaler/uptime: "Mon-Fri 08:00-18:00 UTC"}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata:
  name: render
  namespace: dev
  annotations: {downscaler/uptime: "Mon-Fri 08:00-18:00 UTC"}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: twice
  namespace: dev
  annotations: {kubernetes.io/ingress.class: nginx, downscaler/original-replicas: nginx}
spec: {ingressClassName: kube-downscaler-ingress-class}
