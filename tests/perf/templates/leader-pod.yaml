apiVersion: v1
kind: Pod
metadata:
  name: leader-{{ .Index }}
  labels: {leader: "{{ .Index }}"}
spec:
  containers: [{name: main, image: app}]
