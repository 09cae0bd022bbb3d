apiVersion: v1
kind: Pod
metadata:
  name: pod-{{ .Index }}
spec:
  terminationGracePeriodSeconds: 0
  containers:
  - {name: main, image: app, resources: {requests: {cpu: 0.0001}}}
