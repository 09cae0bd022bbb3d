apiVersion: v1
kind: Pod
metadata:
  name: follower-{{ .Index }}
spec:
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        namespaces: [test]
        labelSelector:
          matchLabels: {leader: "{{ .Index }}"}
  containers: [{name: main, image: app}]
