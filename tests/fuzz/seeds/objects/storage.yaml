- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: pv-1}
  spec:
    capacity: {storage: 2Gi}
    accessModes: [ReadWriteOnce, ReadOnlyMany]
    volumeMode: Block
    storageClassName: fast
    claimRef: {namespace: shop, name: data-0, uid: c1}
    csi: {driver: disk.example.com, volumeHandle: vol-1}
    nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]}}
  status: {phase: Bound}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: data-0, annotations: {pv.kubernetes.io/bind-completed: "yes"}}
  spec: {accessModes: [ReadWriteOncePod], storageClassName: "", volumeName: pv-1, resources: {requests: {storage: 1Gi}}}
  status: {phase: Lost}
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: fast}
  provisioner: disk.example.com
  volumeBindingMode: WaitForFirstConsumer
  allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a, b]}]}]
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata: {name: node-1}
  spec: {drivers: [{name: disk.example.com, allocatable: {count: 25}}, {name: nfs.example.com}]}
- {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {storageCapacity: true}}
- apiVersion: storage.k8s.io/v1
  kind: CSIStorageCapacity
  metadata: {name: zone-a}
  storageClassName: fast
  nodeTopology: {matchLabels: {zone: a}}
  capacity: 9Gi
- apiVersion: storage.k8s.io/v1
  kind: VolumeAttachment
  metadata: {name: attached}
  spec: {attacher: disk.example.com, nodeName: node-1, source: {persistentVolumeName: pv-1}}
