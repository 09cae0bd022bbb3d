# For each row of the built-in table: a resource, and the pods, cpu and memory that its operator asks for in all.
# The sums were worked out from each operator's source. A resource without `metadata` is named x.
parts:
- &cpu {requests: {cpu: 1}}
- &pod
  metadata: {labels: {app: web}}
  spec: {containers: [{name: main, image: app, resources: *cpu}]}
- &disk {type: persistent-claim, size: 1Gi}
- &idle
  apiVersion: apps/v1
  kind: Deployment
  spec: {replicas: 0, selector: {matchLabels: {app: web}}, template: *pod}

cases:
- name: a Rollout has one replica by default
  pods: 1
  millicores: 1000
  apply:
  - {apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: {template: *pod, strategy: {canary: {}}}}
- name: a Rollout borrows a template, and has an autoscaler
  pods: 3
  millicores: 3000
  apply:
  - {apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: {workloadRef: {apiVersion: apps/v1, kind: Deployment, name: x}}}
  - *idle
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    spec: {minReplicas: 3, maxReplicas: 9, scaleTargetRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: x}}
- name: JobSet
  pods: 7
  millicores: 7000
  apply:
  - apiVersion: jobset.x-k8s.io/v1alpha2
    kind: JobSet
    spec:
      replicatedJobs:
      - {name: leader, template: {spec: {template: *pod}}}
      - {name: workers, replicas: 3, template: {spec: {parallelism: 4, completions: 2, template: *pod}}}
- name: LeaderWorkerSet
  pods: 6
  millicores: 4200
  apply:
  - apiVersion: leaderworkerset.x-k8s.io/v1
    kind: LeaderWorkerSet
    spec:
      replicas: 2
      leaderWorkerTemplate:
        size: 3
        leaderTemplate: {spec: {containers: [{name: main, resources: {requests: {cpu: 100m}}}]}}
        workerTemplate: *pod
- name: Kubeflow, where only MPI has no workers by default
  pods: 6
  millicores: 6000
  apply:
  - apiVersion: kubeflow.org/v1
    kind: PyTorchJob
    spec: {pytorchReplicaSpecs: {Master: {template: *pod}, Worker: {replicas: 3, template: *pod}}}
  - apiVersion: kubeflow.org/v2beta1
    kind: MPIJob
    metadata: {name: mpi}
    spec: {mpiReplicaSpecs: {Launcher: {template: *pod}, Worker: {template: *pod}}}
  - {apiVersion: kubeflow.org/v1, kind: Notebook, spec: {template: *pod}}
- name: a RayJob has an autoscaler, bounded groups and a submitter
  pods: 7
  millicores: 7000
  mebibytes: 712
  apply:
  - apiVersion: ray.io/v1
    kind: RayJob
    spec:
      rayClusterSpec:
        enableInTreeAutoscaling: true
        headGroupSpec: {template: *pod}
        workerGroupSpecs:
        - {groupName: few, replicas: 9, maxReplicas: 1, template: *pod}
        - {groupName: wide, minReplicas: 2, numOfHosts: 2, template: *pod}
        - {groupName: none, template: *pod}
- name: Volcano
  pods: 3
  millicores: 3000
  apply:
  - {apiVersion: batch.volcano.sh/v1alpha1, kind: Job, spec: {tasks: [{replicas: 1, template: *pod}, {replicas: 2, template: *pod}]}}
- name: Spark adds 384 MiB at least
  pods: 2
  millicores: 2000
  mebibytes: 2816
  apply:
  - {apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, spec: {type: Scala, driver: {}, executor: {}}}
- name: Spark adds 40% for Python
  pods: 4
  millicores: 3500
  mebibytes: 9925 # 1024 + 300, and three times 2048 + 819
  apply:
  - apiVersion: sparkoperator.k8s.io/v1beta2
    kind: SparkApplication
    spec:
      type: Python
      sparkConf: {spark.executor.memory: 2g}
      dynamicAllocation: {enabled: true, minExecutors: 3}
      driver: {cores: 2, memoryOverhead: "300"}
      executor: {cores: 4, coreRequest: 500m, instances: 2}
- name: KEDA raises even an idle Deployment to its minimum
  pods: 5
  millicores: 5000
  apply:
  - *idle
  - {apiVersion: keda.sh/v1alpha1, kind: ScaledObject, spec: {scaleTargetRef: {name: x}, minReplicaCount: 3}}
  - {apiVersion: keda.sh/v1alpha1, kind: ScaledJob, spec: {minReplicaCount: 2, jobTargetRef: {template: *pod}}}
- name: CloudNativePG
  pods: 5
  millicores: 3000
  apply:
  - {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, spec: {instances: 3, resources: *cpu, storage: {size: 1Gi}, walStorage: {size: 1Gi}}}
  - {apiVersion: postgresql.cnpg.io/v1, kind: Pooler, metadata: {name: pool}, spec: {instances: 2}}
- name: Strimzi with ZooKeeper
  pods: 9
  millicores: 9000
  apply:
  - apiVersion: kafka.strimzi.io/v1beta2
    kind: Kafka
    spec:
      kafka: {replicas: 3, resources: *cpu, storage: *disk}
      zookeeper: {replicas: 2, resources: *cpu, storage: {type: ephemeral}}
      entityOperator: {topicOperator: {resources: *cpu}, userOperator: {}}
  - {apiVersion: kafka.strimzi.io/v1beta2, kind: KafkaConnect, spec: {resources: *cpu}}
- name: a node pool takes the resources of its Kafka
  pods: 2
  millicores: 2000
  apply:
  - apiVersion: kafka.strimzi.io/v1beta2
    kind: KafkaNodePool
    metadata: {name: brokers, labels: {strimzi.io/cluster: x}}
    spec: {replicas: 2, storage: {type: jbod, volumes: [{id: 0, <<: *disk}, {id: 1, <<: *disk}]}}
  - {apiVersion: kafka.strimzi.io/v1beta2, kind: Kafka, spec: {kafka: {resources: *cpu}}}
- name: Prometheus has shards and a reloader, and Alertmanager 200Mi
  pods: 5
  millicores: 4410
  mebibytes: 450
  apply:
  - apiVersion: monitoring.coreos.com/v1
    kind: Prometheus
    spec:
      replicas: 2
      shards: 2
      resources: *cpu
      containers: [{name: config-reloader, resources: {requests: {cpu: 100m}, limits: {cpu: 100m}}}]
      storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 1Gi}}}}}
  - {apiVersion: monitoring.coreos.com/v1, kind: Alertmanager, spec: {}}
