apiVersion: v1
kind: Pod
metadata:
  name: pod-{{ .Index }}
  finalizers: [example.com/keep]
spec:
  terminationGracePeriodSeconds: 0
  containers:
  - {name: main, image: app, resources: {requests: {cpu: 1}}}
