apiVersion: v1
kind: Pod
metadata:
  name: pod-{{ .Index }}
spec:
  schedulingGates: [{name: example.com/hold}]
  containers:
  - {name: main, image: app, resources: {requests: {cpu: 1}}}
