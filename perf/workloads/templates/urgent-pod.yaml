apiVersion: v1
kind: Pod
metadata:
  generateName: urgent-
spec:
  priority: 1000
  containers:
  - name: main
    image: registry.example/app:v1
    resources:
      requests: {cpu: "6", memory: 8Gi}
