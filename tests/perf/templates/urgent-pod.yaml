apiVersion: v1
kind: Pod
metadata:
  generateName: urgent-
spec:
  priority: 10
  containers:
  - {name: main, image: app, resources: {requests: {cpu: 1}}}
