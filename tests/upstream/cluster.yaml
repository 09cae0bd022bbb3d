# What exists before release.yaml and refused.yaml are applied.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: bounded}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: rationed}}
  - apiVersion: v1
    kind: Node
    metadata: {name: plain, labels: {kubernetes.io/hostname: plain, disk: ssd, sandbox: "yes"}}
    status: &room {capacity: {cpu: "64", memory: 256Gi, hugepages-2Mi: 1Gi, example.com/gpu: "8", pods: "110"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: cordoned, labels: {kubernetes.io/hostname: cordoned, disk: hdd}}
    spec: {unschedulable: true, taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]}
    status: *room
  - apiVersion: v1
    kind: Node
    metadata: {name: dedicated, labels: {kubernetes.io/hostname: dedicated, disk: ssd}}
    spec: {taints: [{key: dedicated, value: ml, effect: NoSchedule}]}
    status: *room
  - apiVersion: v1
    kind: Node
    metadata: {name: offline, labels: {kubernetes.io/hostname: offline, disk: ssd}}
    spec: {taints: [{key: node.kubernetes.io/network-unavailable, effect: NoSchedule}]}
    status: *room
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: usual}, value: 10, globalDefault: true}
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: polite}, value: 99, preemptionPolicy: Never}
  - apiVersion: node.k8s.io/v1
    kind: RuntimeClass
    metadata: {name: kata}
    handler: kata
    overhead: {podFixed: {cpu: 250m, memory: 120Mi}}
    scheduling: {nodeSelector: {sandbox: "yes"}, tolerations: [{key: sandbox, operator: Exists}]}
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: {name: standard, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
    provisioner: disk.csi.example.com
    volumeBindingMode: WaitForFirstConsumer
  - apiVersion: v1
    kind: LimitRange
    metadata: {name: defaults, namespace: shop}
    spec: {limits: [{type: Container, defaultRequest: {cpu: 50m}, max: {memory: 1Gi}}]}
  - apiVersion: v1
    kind: LimitRange
    metadata: {name: bounds, namespace: bounded}
    spec:
      limits:
        - {type: Container, min: {cpu: 100m}, default: {cpu: "1"}, maxLimitRequestRatio: {cpu: "4"}}
        - {type: Pod, max: {memory: 2G}}
  - apiVersion: v1
    kind: ResourceQuota
    metadata: {name: compute, namespace: rationed}
    spec: {hard: {requests.cpu: "2", limits.memory: 2Gi, requests.example.com/gpu: "1", pods: "3"}}
  - apiVersion: v1
    kind: ResourceQuota
    metadata: {name: no-polite, namespace: rationed}
    spec:
      hard: {count/pods: "0"}
      scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [polite]}]}
