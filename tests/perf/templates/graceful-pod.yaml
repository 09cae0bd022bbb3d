apiVersion: v1
kind: Pod
metadata:
  generateName: graceful-
spec:
  containers:
  - {name: main, image: app, resources: {requests: {cpu: 1}}}
