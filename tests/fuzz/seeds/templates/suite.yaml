- name: Seed
  defaultPodTemplatePath: pod.yaml
  workloadTemplate:
  - opcode: createNodes
    countParam: $nodes
    nodeTemplatePath: node.yaml
    labelNodePrepareStrategy: {labelKey: zone, labelValues: [a, b]}
  - {opcode: createNamespaces, prefix: team, count: 2}
  - opcode: createPodSets
    count: 2
    namespacePrefix: team
    createPodsOp: {opcode: createPods, count: 3}
  - {opcode: churn, mode: recreate, number: 1, templatePaths: [node.yaml], intervalMilliseconds: 10}
  - {opcode: createPods, countParam: $pods, collectMetrics: true, namespace: test}
  - {opcode: deletePods, namespace: test, deletePodsPerSecond: 5}
  - {opcode: sleep, duration: 2s}
  - {opcode: barrier}
  workloads:
  - {name: Small, labels: [performance], threshold: 10, params: {nodes: 5, pods: 10}}
