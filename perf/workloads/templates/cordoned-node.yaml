apiVersion: v1
kind: Node
metadata:
  generateName: joining-
spec:
  unschedulable: true
status:
  capacity: {cpu: "16", memory: 64Gi, pods: "110"}
