apiVersion: v1
kind: Node
metadata:
  name: node-{{ .Index }}
status:
  capacity: {cpu: 2, memory: 8Gi, pods: 110}
