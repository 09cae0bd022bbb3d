# Node templates for `stowage plan`. The prices are made up, and are for an hour.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: small-zone-a
      labels: {node.kubernetes.io/instance-type: small, topology.kubernetes.io/zone: zone-a, pool: general}
      annotations: {stowage.io/price: "0.20"}
    status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: small-zone-b
      labels: {node.kubernetes.io/instance-type: small, topology.kubernetes.io/zone: zone-b, pool: general}
      annotations: {stowage.io/price: "0.20"}
    status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: small-zone-c
      labels: {node.kubernetes.io/instance-type: small, topology.kubernetes.io/zone: zone-c, pool: general}
      annotations: {stowage.io/price: "0.20"}
    status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: medium-zone-a
      labels: {node.kubernetes.io/instance-type: medium, topology.kubernetes.io/zone: zone-a, pool: general}
      annotations: {stowage.io/price: "0.38"}
    status: {allocatable: {cpu: 8, memory: 32Gi, pods: 110}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: medium-zone-b
      labels: {node.kubernetes.io/instance-type: medium, topology.kubernetes.io/zone: zone-b, pool: general}
      annotations: {stowage.io/price: "0.38"}
    status: {allocatable: {cpu: 8, memory: 32Gi, pods: 110}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: medium-zone-c
      labels: {node.kubernetes.io/instance-type: medium, topology.kubernetes.io/zone: zone-c, pool: general}
      annotations: {stowage.io/price: "0.38"}
    status: {allocatable: {cpu: 8, memory: 32Gi, pods: 110}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: large-zone-a
      labels: {node.kubernetes.io/instance-type: large, topology.kubernetes.io/zone: zone-a, pool: general}
      annotations: {stowage.io/price: "0.72"}
    status: {allocatable: {cpu: 16, memory: 64Gi, pods: 110}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: large-zone-b
      labels: {node.kubernetes.io/instance-type: large, topology.kubernetes.io/zone: zone-b, pool: general}
      annotations: {stowage.io/price: "0.72"}
    status: {allocatable: {cpu: 16, memory: 64Gi, pods: 110}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: large-zone-c
      labels: {node.kubernetes.io/instance-type: large, topology.kubernetes.io/zone: zone-c, pool: general}
      annotations: {stowage.io/price: "0.72"}
    status: {allocatable: {cpu: 16, memory: 64Gi, pods: 110}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: gpu-zone-a
      labels: {node.kubernetes.io/instance-type: gpu, topology.kubernetes.io/zone: zone-a, pool: gpu}
      annotations: {stowage.io/price: "6.00"}
    spec: {taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}
    status: {allocatable: {cpu: 32, memory: 128Gi, nvidia.com/gpu: 4, pods: 110}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: gpu-zone-b
      labels: {node.kubernetes.io/instance-type: gpu, topology.kubernetes.io/zone: zone-b, pool: gpu}
      annotations: {stowage.io/price: "6.00"}
    spec: {taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}
    status: {allocatable: {cpu: 32, memory: 128Gi, nvidia.com/gpu: 4, pods: 110}}
