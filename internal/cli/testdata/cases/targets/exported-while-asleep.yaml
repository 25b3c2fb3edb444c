# An object that was exported at night carries its original.
# until 2027-03-01T23:00:00Z
# want Deployment/web 2027-03-01T12:00:00Z {"replicas": 3}
# want Deployment/web 2027-03-01T20:00:00Z {"replicas": 0}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    tidetable.dev/originals: '{"object":"Deployment/web","fields":{"replicas":{"original":3,"held":[0]}}}'
spec: {replicas: 0}
---
apiVersion: tidetable.dev/v1alpha1
kind: Schedule
metadata: {name: plan}
spec:
  target: {kind: Deployment, name: web}
  rules:
  - name: night
    when: {during: "20:00-07:00"}
    set: {replicas: 0}
