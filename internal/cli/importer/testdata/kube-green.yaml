apiVersion: kube-green.com/v1alpha1
kind: SleepInfo
metadata:
  name: nights
  namespace: dev
spec:
  weekdays: "1-5"
  sleepAt: "20:00"
  wakeUpAt: "08:00"
  timeZone: Europe/Rome
  suspendCronJobs: true
  excludeRef:
  - {apiVersion: apps/v1, kind: Deployment, name: gateway}
  - matchLabels: {tier: db, critical: "true"}
  patches:
  - {target: {group: example.com, kind: Thing}, patch: "[]"}
status: {operation: SLEEP}
---
apiVersion: kube-green.com/v1alpha1
kind: SleepInfo
metadata:
  name: one
  namespace: test
spec:
  weekdays: "*"
  sleepAt: "20:00"
  wakeUpAt: "08:00"
  includeRef:
  - {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: kube-green.com/v1alpha1
kind: SleepInfo
metadata:
  name: for-good
  namespace: old
spec:
  weekdays: "*"
  sleepAt: "20:00"
