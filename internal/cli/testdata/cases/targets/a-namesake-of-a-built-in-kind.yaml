# Kruise has a StatefulSet of its own, so the built-in one is not meant. It has no Deployment, so that one is.
# until 2027-03-01T23:00:00Z
# want Deployment/web 2027-03-01T12:00:00Z {"replicas": 2}
# want Deployment/web 2027-03-01T20:00:00Z {"replicas": 0}
# want CloneSet/api 2027-03-01T12:00:00Z {"replicas": 4}
# want CloneSet/api 2027-03-01T20:00:00Z {"replicas": 0}
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec: {replicas: 2}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec: {replicas: 3}
---
apiVersion: apps.kruise.io/v1beta1
kind: CloneSet
metadata: {name: api}
spec: {replicas: 4}
---
apiVersion: tidetable.dev/v1alpha1
kind: Schedule
metadata: {name: plan}
spec:
  target: {apiVersion: apps.kruise.io/v1beta1, kinds: [StatefulSet, CloneSet, Deployment], selector: {}}
  rules:
  - name: night
    when: {during: "20:00-07:00"}
    set: {replicas: 0}
