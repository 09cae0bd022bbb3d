# Workloads for `stowage perf`. Those labelled `short` take a moment, and the tests run them.

# A release of many apps reaches a cluster with three zones. Each app has a Service, a size of its own, and a
# limit on how unevenly it may spread.
- name: Release
  workloadTemplate:
  - opcode: createNodes
    countParam: $nodes
    nodeTemplatePath: templates/node.yaml
    labelNodePrepareStrategy:
      labelKey: topology.kubernetes.io/zone
      labelValues: [east, north, west]
  - opcode: createAny
    count: 50
    namespace: shop
    templatePath: templates/service.yaml
  - opcode: createPods
    countParam: $pods
    namespace: shop
    podTemplatePath: templates/replica.yaml
    collectMetrics: true
  workloads:
  - name: 30Nodes
    labels: [short]
    params: {nodes: 30, pods: 150}
  - name: 5000Nodes
    labels: [performance]
    threshold: 2000
    params: {nodes: 5000, pods: 20000}

# Batch pods fill the cluster. Urgent pods then evict them, while nodes and Services come and go.
- name: UrgentWork
  workloadTemplate:
  - opcode: createNodes
    countParam: $nodes
    nodeTemplatePath: templates/node.yaml
  - opcode: createPods
    countParam: $batchPods
    podTemplatePath: templates/batch-pod.yaml
  - opcode: churn
    mode: recreate
    number: 2
    intervalMilliseconds: 250
    templatePaths: [templates/cordoned-node.yaml, templates/passing-service.yaml]
  - opcode: createPods
    countParam: $urgentPods
    podTemplatePath: templates/urgent-pod.yaml
    collectMetrics: true
  workloads:
  - name: 10Nodes
    labels: [short]
    params: {nodes: 10, batchPods: 40, urgentPods: 10}
  - name: 2000Nodes
    labels: [performance]
    threshold: 200
    params: {nodes: 2000, batchPods: 8000, urgentPods: 1000}

# A second wave of batch pods waits, and takes the room as the first wave ends.
- name: Backlog
  defaultPodTemplatePath: templates/batch-pod.yaml
  workloadTemplate:
  - opcode: createNodes
    countParam: $nodes
    nodeTemplatePath: templates/node.yaml
  - opcode: createPods
    countParam: $wave
    namespace: first
  - opcode: startCollectingMetrics
    name: secondWave
    namespaces: [second]
  - opcode: createPods
    countParam: $wave
    namespace: second
    skipWaitToCompletion: true
  - opcode: barrier
    stageRequirement: Attempted
  - opcode: deletePods
    namespace: first
    deletePodsPerSecond: 100
    skipWaitToCompletion: true
  - opcode: barrier
  - opcode: stopCollectingMetrics
  workloads:
  - name: 10Nodes
    labels: [short]
    params: {nodes: 10, wave: 40}
  - name: 1000Nodes
    labels: [performance]
    params: {nodes: 1000, wave: 4000}
