# flags: --downscaler=go
apiVersion: v1
kind: Namespace
metadata:
  name: dev
  annotations:
    downscaler/uptime: "Mon-Fri 07:30-20:00 Europe/Berlin"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: inherits
  namespace: dev
  annotations:
    downscaler/downtime: "Wed-Wed 12:00-13:00 Europe/Berlin"
spec:
  replicas: 4
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: night
  annotations:
    downscaler/downtime: "Mon-Fri 20:00-08:00 UTC"
spec:
  replicas: 4
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: some
  annotations:
    downscaler/uptime: "Mon-Fri 07:30-20:00 Europe/Berlin"
    downscaler/downtime-replicas: "50%"
    downscaler/downscale-replicas: "1"
spec:
  replicas: 4
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: hpa
  annotations:
    downscaler/uptime: "Mon-Fri 07:30-20:00 Europe/Berlin"
    downscaler/downtime-replicas: "2"
    downscaler/downscale-replicas: "2"
spec:
  minReplicas: 4
