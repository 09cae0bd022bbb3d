# A small cluster, written by hand: six general nodes in three zones, two GPU nodes, and what runs on them.
# For a real one, see "Input" in docs/commands.md.
apiVersion: v1
kind: List
items:
  - &node
    apiVersion: v1
    kind: Node
    metadata:
      name: node-a1
      labels: {kubernetes.io/hostname: node-a1, topology.kubernetes.io/zone: zone-a, pool: general}
    status:
      allocatable: {cpu: 8, memory: 32Gi, pods: 110}
  - <<: *node
    metadata:
      name: node-a2
      labels: {kubernetes.io/hostname: node-a2, topology.kubernetes.io/zone: zone-a, pool: general}
  - <<: *node
    metadata:
      name: node-b1
      labels: {kubernetes.io/hostname: node-b1, topology.kubernetes.io/zone: zone-b, pool: general}
  - <<: *node
    metadata:
      name: node-b2
      labels: {kubernetes.io/hostname: node-b2, topology.kubernetes.io/zone: zone-b, pool: general}
  - <<: *node
    metadata:
      name: node-c1
      labels: {kubernetes.io/hostname: node-c1, topology.kubernetes.io/zone: zone-c, pool: general}
  - <<: *node
    metadata:
      name: node-c2
      labels: {kubernetes.io/hostname: node-c2, topology.kubernetes.io/zone: zone-c, pool: general}
  - &gpu-node
    apiVersion: v1
    kind: Node
    metadata:
      name: gpu-a1
      labels: {kubernetes.io/hostname: gpu-a1, topology.kubernetes.io/zone: zone-a, pool: gpu}
    spec:
      taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
    status:
      allocatable: {cpu: 32, memory: 128Gi, nvidia.com/gpu: 4, pods: 110}
  - <<: *gpu-node
    metadata:
      name: gpu-b1
      labels: {kubernetes.io/hostname: gpu-b1, topology.kubernetes.io/zone: zone-b, pool: gpu}

  # A search service with one replica in each zone, of which one may be down at a time.
  - &search
    apiVersion: v1
    kind: Pod
    metadata: &search-metadata
      name: search-0
      namespace: search
      labels: {app: search}
      ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: search, uid: search, controller: true}]
    spec: &search-spec
      nodeName: node-a1
      containers:
        - {name: search, image: "example.com/search:8", resources: {requests: {cpu: 5, memory: 20Gi}}}
  - {<<: *search, metadata: {<<: *search-metadata, name: search-1}, spec: {<<: *search-spec, nodeName: node-b1}}
  - {<<: *search, metadata: {<<: *search-metadata, name: search-2}, spec: {<<: *search-spec, nodeName: node-c1}}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: search, namespace: search}
    spec: {maxUnavailable: 1, selector: {matchLabels: {app: search}}}
    status: {disruptionsAllowed: 1}

  # Somebody's debugging pod, which no controller would make again.
  - apiVersion: v1
    kind: Pod
    metadata: {name: toolbox, namespace: default}
    spec:
      nodeName: node-a2
      containers:
        - {name: shell, image: "example.com/toolbox:1", resources: {requests: {cpu: 500m, memory: 1Gi}}}

  # Two GPU jobs run. A third waits: three GPUs are free, but not on one node.
  - apiVersion: v1
    kind: Pod
    metadata:
      name: embed-0
      namespace: ml
      ownerReferences: [{apiVersion: batch/v1, kind: Job, name: embed, uid: embed, controller: true}]
    spec:
      nodeName: gpu-a1
      tolerations: &gpu-toleration [{key: nvidia.com/gpu, operator: Exists}]
      containers:
        - {name: embed, image: "example.com/embed:3", resources: {limits: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 2}}}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: tune-0
      namespace: ml
      ownerReferences: [{apiVersion: batch/v1, kind: Job, name: tune, uid: tune, controller: true}]
    spec:
      nodeName: gpu-b1
      tolerations: *gpu-toleration
      containers: &three-gpus
        - {name: train, image: "example.com/train:3", resources: {limits: {cpu: 12, memory: 64Gi, nvidia.com/gpu: 3}}}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: train-0
      namespace: ml
      ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train, uid: train, controller: true}]
    spec:
      nodeSelector: {pool: gpu}
      tolerations: *gpu-toleration
      containers: *three-gpus
