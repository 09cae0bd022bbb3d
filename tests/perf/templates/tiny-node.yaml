apiVersion: v1
kind: Node
metadata:
  name: node-{{ .Index }}
status:
  capacity: {cpu: 100m, memory: 200Mi, pods: 110}
