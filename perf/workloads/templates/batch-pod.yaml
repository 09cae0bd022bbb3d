apiVersion: v1
kind: Pod
metadata:
  generateName: batch-
spec:
  terminationGracePeriodSeconds: 0
  containers:
  - name: main
    image: registry.example/batch:v1
    resources:
      requests: {cpu: "4", memory: 8Gi}
