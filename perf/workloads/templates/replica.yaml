apiVersion: v1
kind: Pod
metadata:
  generateName: replica-
  labels:
    app: app-{{ mod .Index 50 }}
spec:
  topologySpreadConstraints:
  - topologyKey: topology.kubernetes.io/zone
    maxSkew: 1
    whenUnsatisfiable: {{ if eq (mod .Index 5) 0 }}DoNotSchedule{{ else }}ScheduleAnyway{{ end }}
    labelSelector:
      matchLabels:
        app: app-{{ mod .Index 50 }}
  containers:
  - name: main
    image: registry.example/app:v1
    resources:
      requests:
        cpu: 1{{ mod .Index 50 }}0m
        memory: 512Mi
