apiVersion: v1
kind: Pod
metadata:
  name: pod-{{ .Index }}
  labels:
    parity: {{ if mod .Index 2 }}odd{{ else }}even{{ end }}
spec:
  terminationGracePeriodSeconds: 0
  containers:
  - {name: main, image: app, resources: {requests: {cpu: 1}}}
