# A workload of every kind, with the options that change the pods which it makes.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, tenant: a}, annotations: {example.com/note: kept}}
    spec:
      initContainers:
        - {name: proxy, image: proxy, restartPolicy: Always, resources: {limits: {cpu: 0.1}}}
      containers:
        - {name: main, image: "web:1", resources: {requests: {memory: 0}, limits: {cpu: 1}}}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 5
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector: {matchLabels: {app: web}}
                matchLabelKeys: [pod-template-hash, absent]
                mismatchLabelKeys: [tenant]
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: disk
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app: web}}
          matchLabelKeys: [pod-template-hash]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: sandboxed}
spec:
  selector: {matchLabels: {app: sandboxed}}
  template:
    metadata: {labels: {app: sandboxed}}
    spec:
      runtimeClassName: kata
      priorityClassName: polite
      resources: {limits: {cpu: 2, memory: 1Gi}}
      containers:
        - {name: main, image: app, resources: {limits: {cpu: 500m, hugepages-2Mi: 8Mi}}}
      volumes:
        - name: scratch
          ephemeral:
            volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: legacy}
spec:
  replicas: 2
  template:
    metadata: {labels: {app: legacy}}
    spec:
      tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists}]
      containers: [{name: main, image: app, resources: {limits: {example.com/gpu: 1}}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: shop}
spec:
  replicas: 2
  ordinals: {start: 3}
  podManagementPolicy: Parallel  # No kubelet makes the first one ready.
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{name: main, image: db}]
      volumes: [{name: data, emptyDir: {}}, {name: tmp, emptyDir: {}}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    - metadata: {name: log}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      hostNetwork: true
      priorityClassName: system-node-critical
      containers: [{name: main, image: agent, ports: [{containerPort: 9100}], resources: {limits: {cpu: 100m}}}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: trimmer}
spec:
  selector: {matchLabels: {app: trimmer}}
  template:
    metadata: {labels: {app: trimmer}}
    spec:
      tolerations: [{key: dedicated, value: ml}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: In, values: [ssd]}]}]
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 1, preference: {matchExpressions: [{key: sandbox, operator: Exists}]}}
      containers: [{name: main, image: trimmer}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  parallelism: 5
  completions: 2
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: train-with-a-name-so-long-that-its-pods-must-shorten-it-a-bit}
spec:
  completionMode: Indexed
  parallelism: 2
  completions: 9
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: manual}
spec:
  manualSelector: true
  selector: {matchLabels: {app: manual}}
  template:
    metadata: {labels: {app: manual}}
    spec: {restartPolicy: Never, containers: [{name: main, image: app}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: held}
spec:
  suspend: true
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: "0 0 1 1 *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      parallelism: 2
      template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}
