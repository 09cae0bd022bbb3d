apiVersion: v1
kind: Pod
metadata:
  name: pod-{{ .Index }}
spec:
  resourceClaims: [{name: gpu, resourceClaimName: gpu}]
  containers:
  - {name: main, image: app, resources: {requests: {cpu: 1}}}
