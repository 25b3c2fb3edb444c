# Everything in a development namespace sleeps at night, its database and its Prometheus too.
# First turn those on in the chart's values: targets: {Cluster: true, Prometheus: true}
apiVersion: tidetable.dev/v1alpha1
kind: Schedule
metadata:
  name: nights
spec:
  target: {kinds: ["*"], selector: {}}
  timeZone: Europe/Berlin
  rules:
  - name: closed
    when: {during: "Mon-Fri 07:00-20:00", invert: true}
    set: {replicas: 0, suspendJobs: true}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: nginx}]
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: db
spec:
  instances: 3
  storage: {size: 10Gi}
---
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata:
  name: main
spec:
  replicas: 2
  storage:
    volumeClaimTemplate:
      spec:
        resources: {requests: {storage: 10Gi}}
