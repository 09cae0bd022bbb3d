apiVersion: v1
kind: Pod
metadata:
  name: pod-{{ .Index }}
spec:
  resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
  containers:
  - {name: main, image: app, resources: {requests: {cpu: 100m}}}
