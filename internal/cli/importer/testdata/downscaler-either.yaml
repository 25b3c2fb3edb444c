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
  name: follows
  namespace: dev
  annotations:
    downscaler/original-replicas: "6"
spec:
  replicas: 0
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: plain
  namespace: dev
spec:
  replicas: 4
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: excluded
  namespace: dev
  annotations:
    downscaler/exclude: "true"
spec:
  replicas: 4
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: own
  namespace: dev
  annotations:
    downscaler/uptime: "Mon-Sun 06:00-24:00 Europe/Berlin"
    downscaler/exclude-until: "2027-03-01T00:00:00Z"
    downscaler/grace-period: "60"
spec:
  replicas: 4
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: keda
  namespace: dev
  annotations:
    downscaler/exclude: "true"
spec:
  replicas: 4
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: keda
  namespace: dev
spec:
  scaleTargetRef: {name: keda}
  triggers:
  - type: cron
    metadata: {timezone: Europe/Prague, start: "0 8 * * *", end: "0 9 * * *", desiredReplicas: "2"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: periods
  annotations:
    downscaler/downscale-period: "Mon-Fri 19:00-20:00 UTC"
    downscaler/upscale-period: "Mon-Fri 07:00-08:00 UTC"
spec:
  replicas: 4
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: holiday
  annotations:
    downscaler/downscale-period: "2027-12-24T00:00:00+01:00-2027-12-24T01:00:00+01:00"
    downscaler/upscale-period: "2028-01-02T06:00:00+01:00-2028-01-02T07:00:00+01:00"
spec:
  replicas: 4
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: report
  annotations:
    downscaler/downtime: "Sat-Sun 00:00-24:00 UTC"
    downscaler/uptme: "always"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: stranded
  annotations:
    downscaler/original-replicas: "2"
spec:
  replicas: 0
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
  annotations:
    downscaler/uptime: "Mon-Fri 07:30-20:00 Europe/Berlin"
---
apiVersion: v1
kind: Service
metadata:
  name: web
  annotations:
    downscaler/uptime: "Mon-Fri 07:30-20:00 Europe/Berlin"
