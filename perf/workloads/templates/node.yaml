apiVersion: v1
kind: Node
metadata:
  name: worker-{{ printf "%05d" .Index }}
status:
  capacity: {cpu: "16", memory: 64Gi, pods: "110"}
