apiVersion: v1
kind: Pod
metadata:
  name: cart
  namespace: shop
  creationTimestamp: 2025-01-31T09:30:00Z
  deletionTimestamp: "2025-01-31T11:30:00.5+01:00"
  labels: &labels {app: cart}
  annotations: {scheduling.k8s.io/group-name: carts, note: dropped}
  ownerReferences:
  - {apiVersion: v1, kind: ConfigMap, name: other, uid: u0}
  - {apiVersion: apps/v1, kind: ReplicaSet, name: cart-1, uid: u1, controller: true}
spec:
  nodeName: node-1
  schedulerName: batch
  priority: -5
  priorityClassName: low
  preemptionPolicy: Never
  runtimeClassName: kata
  hostNetwork: yes
  activeDeadlineSeconds: 60
  nodeSelector: {pool: general}
  overhead: {cpu: 0.25}
  resources: {requests: {cpu: 2}}
  schedulingGates: [{name: example.com/quota}]
  resourceClaims: [{name: gpu, resourceClaimName: gpu-1}]
  tolerations:
  - {key: batch, operator: Exists, effect: NoSchedule}
  - {key: tier, value: web}
  initContainers:
  - &base {name: proxy, image: "proxy:1", restartPolicy: Always}
  containers:
  - <<: *base
    name: main
    restartPolicy: ~
    env: [{name: TOKEN, value: hunter2}]
    ports: [{containerPort: 80, hostPort: 8080, hostIP: 10.0.0.1, protocol: UDP}]
    resources:
      requests: {cpu: 500m, memory: 1e3}
      limits: {nvidia.com/gpu: 1}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions: [{key: generation, operator: Gt, values: ["3"]}]
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - {topologyKey: zone, labelSelector: {matchLabels: *labels}, namespaceSelector: {}, matchLabelKeys: [app]}
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 7, podAffinityTerm: {topologyKey: host, namespaces: [ml], mismatchLabelKeys: [app]}}
  topologySpreadConstraints:
  - {topologyKey: zone, maxSkew: 2, minDomains: 3, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor}
  volumes:
  - {name: settings, configMap: {name: cart}}
  - {name: data, persistentVolumeClaim: {claimName: data-0}}
  - {name: disk, rbd: {image: i, monitors: [m1], readOnly: true}}
  - name: scratch
    ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}
status:
  phase: Running
  startTime: 2025-01-31T09:30:05Z
  nominatedNodeName: node-2
  conditions:
  - {type: Ready, status: "True"}
  - {type: PodResizePending, status: "True", reason: Infeasible}
  - {type: DisruptionTarget, status: "True", reason: PreemptionByScheduler}
  containerStatuses:
  - {name: main, resources: {requests: {cpu: 1}}, allocatedResources: {cpu: 750m}}
  initContainerStatuses: [{name: proxy}]
