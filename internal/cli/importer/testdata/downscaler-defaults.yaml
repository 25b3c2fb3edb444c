# flags: --downscaler-default=uptime=08:00-18:00 --downscaler-default=weekframe=Mon-Fri --controller-zone=Europe/Paris --downscaler-kinds=deployments,cronjobs
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  replicas: 4
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dns
  namespace: kube-system
spec:
  replicas: 4
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
  namespace: shop
spec:
  replicas: 4
