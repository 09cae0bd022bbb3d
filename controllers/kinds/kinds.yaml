# Which pods the operators of custom kinds make. docs/custom-kinds.md describes this format.
# Of several rows that match a resource, the last counts.
kinds:

# ---- Definitions and policies

- group: "*"
  kind: ["*Policy", "*Template", "*Definition", "*Class", "*Constraint", "*Quota", "*Report"]
- {group: "*", kind: ["*ServingRuntime", "*TrainingRuntime"]}
- group:
  - kyverno.io
  - "*.kyverno.io"
  - "*.gatekeeper.sh"
  - policies.kubewarden.io
  - admissionregistration.k8s.io
  - apiextensions.crossplane.io
  - autoscaling.k8s.io
  - metrics.k8s.io
  - karpenter.sh
  - kueue.x-k8s.io
  - scheduling.*
  kind: "*"
- {group: tekton.dev, kind: [Task, ClusterTask, Pipeline, StepAction]}
- {group: opentelemetry.io, kind: Instrumentation}
- {group: apps.kruise.io, kind: [SidecarSet, WorkloadSpread]}
- {group: serving.kserve.io, kind: [ClusterStorageContainer, LLMInferenceServiceConfig]}
- {group: kubeflow.org, kind: [PodDefault, Profile]}
- {group: flow.volcano.sh, kind: JobTemplate}
- {group: monitoring.coreos.com, kind: [ServiceMonitor, PodMonitor, Probe, PrometheusRule, ScrapeConfig]}
- {group: kafka.strimzi.io, kind: [KafkaTopic, KafkaUser, KafkaConnector, KafkaRebalance]}

# ---- Kinds that make pods whether or not they show a container

- group: [nvidia.com, mellanox.com, policies.kubewarden.io]
  kind: [ClusterPolicy, NicClusterPolicy, PolicyServer]
  unknown: its operator chooses the pods
- group: trainer.kubeflow.org
  kind: TrainJob
  unknown: its pods come from a training runtime
- group: [argoproj.io, tekton.dev, flow.volcano.sh]
  kind: [Workflow, CronWorkflow, PipelineRun, TaskRun, JobFlow]
  unknown: which of its steps run at once is decided as it runs

# ---- Argo Rollouts

- group: argoproj.io
  kind: Rollout
  $let:
    canary: $(spec.strategy.canary)
    blueGreen: $(spec.strategy.blueGreen)
  pods:
  - name: $(name)
    replicas: $(spec.replicas)
    template:
    - $(spec.template)
    - metadata:
        labels: {rollouts-pod-template-hash: $(hash(spec.template))}
    templateOf: $(spec.workloadRef)
    # Both of these keep the stable pods until all the new ones run.
    onChange: >-
      $(if((canary ?? blueGreen).antiAffinity.requiredDuringSchedulingIgnoredDuringExecution, "unknown",
        if(blueGreen || canary.trafficRouting && !canary.dynamicStableScale, "alongside", "rollOut")))
    spec:
      strategy:
        rollingUpdate:
          maxSurge: $(canary.maxSurge)
          maxUnavailable: $(canary.maxUnavailable)

# ---- JobSet

- group: jobset.x-k8s.io
  kind: JobSet
  suspended: $(spec.suspend)
  unknown:
  - $if: $(spec.volumeClaimPolicies)
    $value: stowage does not model spec.volumeClaimPolicies
  - $if: $(metadata.annotations["alpha.jobset.sigs.k8s.io/node-selector"])
    $value: its nodes are labelled for it beforehand
  - $for: {job: $(spec.replicatedJobs), earlier: $(job.dependsOn)}
    $if: $(earlier.status == "Complete")
    $value: $(job.name) starts only when $(earlier.name) has ended
  labels:
    jobset.sigs.k8s.io/jobset-name: $(name)
  pods:
  - $for: {job: $(spec.replicatedJobs), index: $(range(job.replicas ?? 1))}
    $let:
      jobName: $(name)-$(job.name)-$(index)
      keyLabel: jobset.sigs.k8s.io/job-key
      place: $(namespace)/$(jobName)
      key: $(hash(place))
      annotations: $(merge(metadata.annotations, job.template.metadata.annotations))
      exclusive: $(annotations["alpha.jobset.sigs.k8s.io/exclusive-topology"])
    like: Job
    name: $(jobName)
    podSet: $(job.name)
    replicas: $(min(job.template.spec.parallelism ?? 1, job.template.spec.completions))
    labels:
      jobset.sigs.k8s.io/replicatedjob-name: $(job.name)
      jobset.sigs.k8s.io/job-index: $(text(index))
    template:
    - $(job.template.spec.template)
    # All the pods with one key share a domain, and no pod with another key enters it.
    - &exclusiveTopology
      metadata:
        labels: {$(keyLabel): $(key)}
      spec:
        affinity:
          $if: $(exclusive)
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: $(exclusive)
              labelSelector:
                matchLabels: {$(keyLabel): $(key)}
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: $(exclusive)
              namespaceSelector: {$if: $(kind == "JobSet")}
              labelSelector:
                matchExpressions:
                - {key: $(keyLabel), operator: Exists}
                - {key: $(keyLabel), operator: NotIn, values: [$(key)]}

# ---- LeaderWorkerSet

- group: leaderworkerset.x-k8s.io
  kind: LeaderWorkerSet
  $let:
    templates: $(spec.leaderWorkerTemplate)
    exclusive: $(metadata.annotations["leaderworkerset.sigs.k8s.io/exclusive-topology"])
    keyLabel: leaderworkerset.sigs.k8s.io/group-key
  unknown:
    $if: $(metadata.annotations["leaderworkerset.sigs.k8s.io/subgroup-exclusive-topology"])
    $value: stowage does not model exclusive subgroups
  labels:
    leaderworkerset.sigs.k8s.io/name: $(name)
  pods:
  - $for: {index: $(range(spec.replicas ?? 1)), isLeader: [true, false]}
    $let:
      place: $(namespace)/$(name)-$(index)
      key: $(hash(place))
      own: $(if(isLeader, templates.leaderTemplate) ?? templates.workerTemplate)
    like: StatefulSet
    name: $(name)-$(index)$(if(isLeader, "-leader"))
    podSet: $(index)-$(own.metadata.annotations["kueue.x-k8s.io/podset-group-name"] ?? isLeader)
    replicas: $(if(isLeader, 1, (templates.size ?? 1) - 1))
    labels:
      leaderworkerset.sigs.k8s.io/group-index: $(text(index))
      leaderworkerset.sigs.k8s.io/worker-index: $(if(isLeader, "0"))
    template: [$(own), *exclusiveTopology]
    onChange: $(if(spec.rolloutStrategy.rollingUpdateConfiguration.maxUnavailable == 0, "unknown", "replace"))
    spec:
      ordinals: {start: "$(if(isLeader, 0, 1))"}
      volumeClaimTemplates: $(templates.volumeClaimTemplates)

# ---- Kubeflow

- group: kubeflow.org
  kind: [TFJob, PyTorchJob, XGBoostJob, PaddleJob, JAXJob, MXJob, MPIJob]
  $let:
    roles: >-
      $(spec.tfReplicaSpecs ?? spec.pytorchReplicaSpecs ?? spec.xgbReplicaSpecs ?? spec.paddleReplicaSpecs ??
        spec.jaxReplicaSpecs ?? spec.mxReplicaSpecs ?? spec.mpiReplicaSpecs)
    roleLabel: training.kubeflow.org/$(if(apiVersion == "kubeflow.org/v2beta1", "job-role", "replica-type"))
  suspended: $(spec.runPolicy.suspend)
  unknown: {$if: $(!roles), $value: it has no replica specs}
  labels:
    training.kubeflow.org/job-name: $(name)
  pods:
  - $for: {role: $(entries(roles))}
    like: Job
    name: $(name)-$(lower(role.key))
    replicas: $(role.value.replicas ?? if(kind == "MPIJob" && role.key == "Worker", 0, 1))
    labels: {$(roleLabel): $(lower(role.key))}
    template: $(role.value.template)

- group: kubeflow.org
  kind: Notebook
  suspended: $(metadata.annotations["kubeflow-resource-stopped"])
  labels: {notebook-name: $(name)}
  pods:
  - {like: StatefulSet, name: $(name), template: $(spec.template)}

# ---- Ray

- group: ray.io
  kind: [RayCluster, RayJob, RayService]
  $let:
    cluster: $(if(kind == "RayCluster", spec, spec.rayClusterSpec ?? spec.rayClusterConfig))
    submission: $(if(kind == "RayJob", spec.submissionMode ?? "K8sJobMode"))
    submitter:
      name: ray-job-submitter
      image: $(cluster.headGroupSpec.template.spec.containers[0].image)
      resources:
        requests: {cpu: 500m, memory: 200Mi}
        limits: {cpu: "1", memory: 1Gi}
    autoscalerResources:
      requests: {cpu: 500m, memory: 512Mi}
      limits: {cpu: 500m, memory: 512Mi}
    # A RayCluster leaves running pods as they are, and a RayService starts a second cluster.
    onChange: >-
      $(if(spec.upgradeStrategy.type == "Recreate", "replace",
        if(kind == "RayService" && spec.upgradeStrategy.type != "None", "alongside", "keep")))
  suspended: $(spec.suspend)
  unknown:
  - {$if: $(cluster.historyServerOptions), $value: stowage does not model historyServerOptions}
  - {$if: $(!cluster && !spec.clusterSelector), $value: it describes no cluster}
  owners:
    $if: $(kind != "RayCluster")
    $value: ["RayCluster/$(name)-?????", "RayCluster/$(name)-raycluster-?????"]
  labels:
    ray.io/cluster: $(name)
  pods:
  - $if: $(cluster && !spec.clusterSelector)
    name: $(name)-head
    labels: {ray.io/node-type: head, ray.io/group: headgroup}
    onChange: $(onChange)
    template:
    - $(cluster.headGroupSpec.template)
    - metadata:
        labels: {ray.io/is-ray-node: "yes"}
      spec:
        containers:
        - $if: $(cluster.enableInTreeAutoscaling)
          name: autoscaler
          resources: $(cluster.autoscalerOptions.resources ?? autoscalerResources)
        - $(if(submission == "SidecarMode", submitter))
  - $for: {workers: $(cluster.workerGroupSpecs)}
    $if: $(!workers.suspend && !spec.clusterSelector)
    name: $(name)-$(lower(workers.groupName))-worker
    replicas: $(min(max(workers.replicas, workers.minReplicas, 0), workers.maxReplicas) * (workers.numOfHosts ?? 1))
    labels: {ray.io/node-type: worker, ray.io/group: $(workers.groupName)}
    onChange: $(onChange)
    template:
    - $(workers.template)
    - metadata:
        labels: {ray.io/is-ray-node: "yes"}
  - $let:
      usual:
        spec: {containers: [$(submitter)]}
    $if: $(submission == "K8sJobMode")
    like: Job
    name: $(name)
    labels: {job-name: $(name)}
    onChange: keep
    template: $(spec.submitterPodTemplate ?? usual)

# ---- Volcano

- group: batch.volcano.sh
  kind: Job
  $let:
    tasks:
      $for: {entry: $(entries(spec.tasks))}
      $let:
        task: $(entry.value)
        fallbackName: default$(entry.key)
      name: $(task.name ?? fallbackName)
      replicas: $(task.replicas ?? 0)
      minimum: $(task.minAvailable ?? task.replicas ?? 0)
      task: $(task)
    roleMinimums: {$for: {each: $(tasks)}, $(each.name): $(each.minimum)}
    minimums: {$for: {each: $(tasks)}, $value: $(each.minimum)}
    minimum: $(if(spec.minAvailable, spec.minAvailable, sum(minimums)))
  unknown:
    $for: {each: $(tasks)}
    $if: $(each.task.dependsOn || each.task.partitionPolicy)
    $value: stowage does not model the dependsOn or partitionPolicy of the task $(each.name)
  labels:
    volcano.sh/job-name: $(name)
  objects:
  - apiVersion: scheduling.volcano.sh/v1beta1
    kind: PodGroup
    metadata: {name: $(name)}
    spec:
      minMember: $(minimum)
      # Volcano drops the tasks' minimums if the job's own is below their sum.
      minTaskMember: $(if(!(minimum < sum(minimums)), merge(roleMinimums)))
      networkTopology: $(spec.networkTopology)
  - $for: {volume: $(entries(spec.volumes))}
    $if: $(!volume.value.volumeClaimName && volume.value.volumeClaim)
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: $(name)-pvc-$(volume.key)}
    spec: $(volume.value.volumeClaim)
  pods:
  - $for: {each: $(tasks)}
    like: Job
    name: $(name)-$(each.name)
    replicas: $(each.replicas)
    labels: {volcano.sh/task-spec: $(each.name)}
    onChange: keep
    template:
    - spec:
        schedulerName: $(spec.schedulerName ?? "volcano")
        priorityClassName: $(spec.priorityClassName)
    - $(each.task.template)
    - metadata:
        annotations: {scheduling.k8s.io/group-name: $(name)}
      spec:
        volumes:
          $for: {volume: $(entries(spec.volumes))}
          $let: {made: $(name)-pvc-$(volume.key)}
          $if: $(volume.value.volumeClaimName || volume.value.volumeClaim)
          name: job-volume-$(volume.key)
          persistentVolumeClaim: {claimName: "$(volume.value.volumeClaimName ?? made)"}

# ---- Spark

- group: sparkoperator.k8s.io
  kind: [SparkApplication, ScheduledSparkApplication]
  $let:
    app: $(if(kind == "SparkApplication", spec, spec.template))
    conf: $(app.sparkConf)
    isDynamic: $(app.dynamicAllocation.enabled || conf["spark.dynamicAllocation.enabled"] == "true")
    instances: $(app.executor.instances ?? conf["spark.executor.instances"])
    initial: >-
      $(max(0, instances,
        app.dynamicAllocation.initialExecutors ?? conf["spark.dynamicAllocation.initialExecutors"],
        app.dynamicAllocation.minExecutors ?? conf["spark.dynamicAllocation.minExecutors"]))
  suspended: $(spec.suspend)
  unknown:
  - $for:
      setting: $(entries(conf))
      pattern: ["*.node.selector.*", "*.podTemplateFile", "*.persistentVolumeClaim.*", "*.resource.*.amount"]
    $if: $(matches(setting.key, pattern))
    $value: stowage does not model the setting $(setting.key)
  - $for: {volume: $(app.volumes)}
    $if: $(volume.persistentVolumeClaim.claimName == "OnDemand")
    $value: stowage does not model claims that Spark makes on demand
  labels:
    sparkoperator.k8s.io/$(if(kind != "SparkApplication", "scheduled-"))app-name: $(name)
  pods:
  - $for: {role: [driver, executor]}
    $let:
      pod: $(app[role])
      keys:
        cores: spark.$(role).cores
        coreRequest: spark.kubernetes.$(role).request.cores
        memory: spark.$(role).memory
        overhead: spark.$(role).memoryOverhead
        factor: spark.$(role).memoryOverheadFactor
      heap: $(jvmMebibytes(pod.memory ?? conf[keys.memory] ?? "1g"))
      factor: >-
        $(conf[keys.factor] ?? app.memoryOverheadFactor ?? conf["spark.kubernetes.memoryOverheadFactor"] ??
          if(app.type == "Python" || app.type == "R", 0.4, 0.1))
      overhead: $(jvmMebibytes(pod.memoryOverhead ?? conf[keys.overhead]) ?? max(384, floor(heap * factor)))
      python: $(if(app.type == "Python", jvmMebibytes(conf["spark.executor.pyspark.memory"])))
      offHeap: $(if(conf["spark.memory.offHeap.enabled"] == "true", jvmMebibytes(conf["spark.memory.offHeap.size"])))
      memory: $(sum(heap, overhead, if(role == "executor", sum(python, offHeap))))Mi
    like: Job
    name: $(name)-$(if(role == "driver", "driver", "exec"))
    replicas: $(if(role == "driver", 1, floor(if(isDynamic, initial, instances ?? 1))))
    labels: {spark-role: $(role)}
    onChange: $(if(kind == "SparkApplication", "replace", "alongside"))
    template:
    - $(pod.template)
    - spec: {nodeSelector: $(app.nodeSelector)}
    - metadata: {labels: $(pod.labels), annotations: $(pod.annotations)}
      spec:
        containers:
        - name: spark-kubernetes-$(role)
          image: $(pod.image ?? app.image)
          ports: $(pod.ports)
          resources:
            requests:
              cpu: $(pod.coreRequest ?? conf[keys.coreRequest] ?? pod.cores ?? conf[keys.cores] ?? 1)
              memory: $(memory)
            limits:
              cpu: $(pod.coreLimit)
              memory: $(memory)
              $(pod.gpu.name): $(pod.gpu.quantity)
        - $(pod.sidecars)
        initContainers: $(pod.initContainers)
        volumes:
          $for: {mount: $(pod.volumeMounts), volume: $(app.volumes)}
          $if: $(mount.name == volume.name)
          $value: $(volume)
        nodeSelector: $(pod.nodeSelector)
        affinity: $(pod.affinity)
        tolerations: $(pod.tolerations)
        hostNetwork: $(pod.hostNetwork)
        priorityClassName: $(pod.priorityClassName ?? app.batchSchedulerOptions.priorityClassName)
        schedulerName: $(app.batchScheduler ?? pod.schedulerName)

# ---- KEDA

- group: keda.sh
  kind: ScaledObject
  $let:
    held: $(metadata.annotations["autoscaling.keda.sh/paused-replicas"] + 0)
  objects:
  - $if: $(held ?? metadata.annotations["autoscaling.keda.sh/paused"] != "true")
    $let: {usualName: keda-hpa-$(name)}
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata:
      name: $(spec.advanced.horizontalPodAutoscalerConfig.name ?? usualName)
    spec:
      scaleTargetRef:
        apiVersion: $(spec.scaleTargetRef.apiVersion ?? "apps/v1")
        kind: $(spec.scaleTargetRef.kind ?? "Deployment")
        name: $(spec.scaleTargetRef.name)
      minReplicas: $(held ?? spec.minReplicaCount ?? 0)
      maxReplicas: $(held ?? spec.maxReplicaCount ?? 100)

- group: keda.sh
  kind: ScaledJob
  suspended: $(metadata.annotations["autoscaling.keda.sh/paused"] == "true")
  labels:
    scaledjob.keda.sh/name: $(name)
  pods:
  - like: Job
    name: $(name)
    replicas: >-
      $(min(spec.minReplicaCount ?? 0, spec.maxReplicaCount) *
        min(spec.jobTargetRef.parallelism ?? 1, spec.jobTargetRef.completions))
    template: $(spec.jobTargetRef.template)
    onChange: alongside

# ---- CloudNativePG

- group: postgresql.cnpg.io
  kind: Cluster
  $let:
    wishes: $(spec.affinity)
    apart: $(if(wishes.enablePodAntiAffinity ?? true, wishes.podAntiAffinityType ?? "preferred"))
    term:
      topologyKey: $(wishes.topologyKey ?? "kubernetes.io/hostname")
      labelSelector:
        matchExpressions:
        - {key: cnpg.io/cluster, operator: In, values: [$(name)]}
        - {key: cnpg.io/podRole, operator: In, values: [instance]}
    volumes:
    - {name: pgdata, storage: $(spec.storage)}
    - {name: pg-wal, storage: $(spec.walStorage)}
    - {$for: {space: $(entries(spec.tablespaces))}, name: tbs-$(hash(space.key)), storage: $(space.value.storage)}
  suspended: $(metadata.annotations["cnpg.io/hibernation"] == "on")
  labels:
    cnpg.io/cluster: $(name)
    cnpg.io/podRole: instance
  pods:
  - like: StatefulSet
    name: $(name)
    replicas: $(spec.instances)
    template:
    - metadata: $(spec.inheritedMetadata)
      spec:
        containers:
        - {name: postgres, image: $(spec.imageName), resources: $(spec.resources)}
        affinity:
          nodeAffinity: $(wishes.nodeAffinity)
          podAffinity: $(wishes.additionalPodAffinity)
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - $(if(apart == "required", term))
            preferredDuringSchedulingIgnoredDuringExecution:
            - {$if: $(apart == "preferred"), weight: 100, podAffinityTerm: $(term)}
        nodeSelector: $(wishes.nodeSelector)
        tolerations: $(wishes.tolerations)
        topologySpreadConstraints: $(spec.topologySpreadConstraints)
        priorityClassName: $(spec.priorityClassName)
        schedulerName: $(spec.schedulerName)
        volumes:
        - {$if: $(spec.ephemeralVolumeSource), name: scratch-data, ephemeral: $(spec.ephemeralVolumeSource)}
    - spec:
        affinity: {podAntiAffinity: $(wishes.additionalPodAntiAffinity)}
    spec:
      ordinals: {start: 1}
      volumeClaimTemplates:
        $for: {volume: $(volumes)}
        $let:
          stated:
            storageClassName: $(volume.storage.storageClass)
            accessModes: {$if: $(!volume.storage.pvcTemplate.accessModes), $value: [ReadWriteOnce]}
            resources:
              requests: {storage: $(volume.storage.size)}
        $if: $(volume.storage)
        metadata: {name: $(volume.name)}
        spec: $(merge(volume.storage.pvcTemplate, stated))

- group: postgresql.cnpg.io
  kind: Pooler
  labels:
    cnpg.io/poolerName: $(name)
  pods:
  - name: $(name)
    replicas: $(spec.instances)
    onChange: rollOut
    template:
    - spec: {containers: [{name: pgbouncer}]}
    - $(spec.template)
    spec: {strategy: $(spec.deploymentStrategy)}

# ---- Strimzi

- group: kafka.strimzi.io
  kind: [Kafka, KafkaNodePool, KafkaConnect, KafkaMirrorMaker2, KafkaBridge]
  $let:
    cluster: $(if(kind == "KafkaNodePool", metadata.labels["strimzi.io/cluster"], name))
    clusters: {$for: {each: $(known("Kafka"))}, $if: $(each.metadata.name == cluster), $value: $(each)}
    pools:
      $for: {each: $(applied("KafkaNodePool"))}
      $if: $(each.metadata.labels["strimzi.io/cluster"] == cluster)
      $value: true
    kafka: $(clusters[0].spec.kafka)
    usesPools: $(!spec.kafka.replicas || metadata.annotations["strimzi.io/node-pools"] == "enabled")
    suffixes: {KafkaConnect: connect, KafkaMirrorMaker2: mirrormaker2, KafkaBridge: bridge}
    entity: $(spec.entityOperator)
    # `of` is the part of the resource that holds a component's settings.
    components:
    - $if: $(kind == "KafkaNodePool")
      suffix: $(name)
      component: kafka
      labels: {strimzi.io/pool-name: $(name)}
      of:
        replicas: $(spec.replicas)
        storage: $(spec.storage)
        resources: $(spec.resources ?? kafka.resources)
        rack: $(kafka.rack)
        image: $(kafka.image)
        template: {pod: "$(spec.template.pod ?? kafka.template.pod)"}
    - {$if: $(spec.kafka && !usesPools), suffix: kafka, of: $(spec.kafka)}
    - {$if: $(spec.zookeeper), suffix: zookeeper, of: $(spec.zookeeper)}
    - {$if: $(spec.cruiseControl), suffix: cruise-control, of: $(spec.cruiseControl), isDeployment: true}
    - {$if: $(spec.kafkaExporter), suffix: kafka-exporter, of: $(spec.kafkaExporter), isDeployment: true}
    - $if: $(entity.topicOperator || entity.userOperator)
      suffix: entity-operator
      of: $(entity)
      isDeployment: true
      containers:
      - {$if: $(entity.topicOperator), name: topic-operator, resources: $(entity.topicOperator.resources)}
      - {$if: $(entity.userOperator), name: user-operator, resources: $(entity.userOperator.resources)}
      - {$if: $(entity.tlsSidecar), name: tls-sidecar, resources: $(entity.tlsSidecar.resources)}
    - $if: $(suffixes[kind])
      $let:
        usual: {replicas: "$(if(kind == 'KafkaBridge', 1, 3))"}
      suffix: $(suffixes[kind])
      container: $(name)-$(suffixes[kind])
      of: $(merge(usual, spec))
      isDeployment: $(kind == "KafkaBridge")
  unknown:
  - $if: $(kind == "Kafka" && usesPools && !pools)
    $value: its brokers are in KafkaNodePools, and none is applied with it
  - $if: $(kind == "KafkaNodePool" && !kafka && !spec.resources)
    $value: its resources are those of the Kafka $(cluster), which is not in the input
  labels:
    strimzi.io/cluster: $(cluster)
    strimzi.io/kind: $(if(kind == "KafkaNodePool", "Kafka", kind))
  pods:
  - $for: {part: $(components)}
    $let:
      of: $(part.of)
      pod: $(of.template.pod)
      nodeAffinity: $(pod.affinity.nodeAffinity)
      anyNode: [{}]
      terms: $(nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms)
      inRack:
        matchExpressions:
        - {key: $(of.rack.topologyKey), operator: Exists}
      only:
      - {name: "$(part.container ?? part.component ?? part.suffix)", image: $(of.image), resources: $(of.resources)}
      disks: ["$(of.storage.volumes ?? of.storage)"]
    like: $(if(part.isDeployment, "Deployment", "StatefulSet"))
    name: $(cluster)-$(part.suffix)
    replicas: $(of.replicas)
    onChange: $(if(kind == "KafkaBridge" || part.suffix == "kafka-exporter", "rollOut", "replace"))
    labels:
      strimzi.io/name: $(cluster)-$(part.component ?? part.suffix)
      strimzi.io/pool-name: $(part.labels["strimzi.io/pool-name"])
    template:
      metadata: $(pod.metadata)
      spec:
        containers: $(part.containers ?? only)
        affinity:
          podAffinity: $(pod.affinity.podAffinity)
          podAntiAffinity: $(pod.affinity.podAntiAffinity)
          nodeAffinity:
            preferredDuringSchedulingIgnoredDuringExecution: >-
              $(nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution)
            requiredDuringSchedulingIgnoredDuringExecution:
              $if: $(terms || of.rack.topologyKey)
              nodeSelectorTerms:
                $for: {term: "$(terms ?? anyNode)"}
                $value: $(merge(term, if(of.rack.topologyKey, inRack)))
        tolerations: $(pod.tolerations)
        topologySpreadConstraints: $(pod.topologySpreadConstraints)
        priorityClassName: $(pod.priorityClassName)
        schedulerName: $(pod.schedulerName)
        volumes: $(pod.volumes)
    spec:
      volumeClaimTemplates:
        $for: {disk: $(disks)}
        $if: $(disk.type == "persistent-claim")
        metadata:
          name: data$(if(of.storage.volumes, "-"))$(if(of.storage.volumes, disk.id))
        spec:
          accessModes: [ReadWriteOnce]
          storageClassName: $(disk.class)
          selector: {$if: $(disk.selector), matchLabels: $(disk.selector)}
          resources:
            requests: {storage: $(disk.size)}

# ---- Prometheus operator

- group: monitoring.coreos.com
  kind: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]
  $let:
    programs:
      Prometheus: {prefix: prometheus, app: prometheus, container: prometheus, disk: db, reloads: true}
      PrometheusAgent: {prefix: prom-agent, app: prometheus-agent, container: prometheus, disk: db, reloads: true}
      Alertmanager:
        {prefix: alertmanager, app: alertmanager, container: alertmanager, disk: db, reloads: true, memory: 200Mi}
      ThanosRuler: {prefix: thanos-ruler, app: thanos-ruler, container: thanos-ruler, disk: data, memory: 200Mi}
    program: $(programs[kind])
    isSharded: $(program.container == "prometheus")
    own:
      app.kubernetes.io/name: $(program.app)
      app.kubernetes.io/instance: $(name)
    disk: $(program.prefix)-$(name)-$(program.disk)
    claim: $(if(!spec.storage.emptyDir && !spec.storage.ephemeral, spec.storage.volumeClaimTemplate))
  suspended: $(spec.paused)
  unknown:
  - {$if: $(spec.mode == "DaemonSet"), $value: stowage does not model its DaemonSet mode}
  - {$if: $(spec.shardingStrategy.mode == "Topology"), $value: stowage does not model sharding by topology}
  labels: $(own)
  pods:
  - $for:
      shard: $(range(max(spec.shards, 1)))
    $let:
      ofShard:
        operator.prometheus.io/shard: $(if(isSharded, text(shard)))
    like: StatefulSet
    name: $(program.prefix)-$(name)$(if(shard, "-shard-"))$(if(shard, shard))
    replicas: $(spec.replicas)
    labels: $(ofShard)
    onChange: rollOut
    template:
    - metadata: {labels: $(spec.podMetadata.labels), annotations: $(spec.podMetadata.annotations)}
      spec:
        containers:
        - name: $(program.container)
          resources:
            requests: {memory: $(program.memory)}
        # The size that the operator gives it, unless its own flags say otherwise.
        - $if: $(program.reloads)
          name: config-reloader
          resources:
            requests: {cpu: 10m, memory: 50Mi}
            limits: {cpu: 10m, memory: 50Mi}
        - {$if: $(spec.thanos), name: thanos-sidecar, resources: $(spec.thanos.resources)}
    - metadata:
        labels:
          app.kubernetes.io/managed-by: prometheus-operator
          $(program.app): $(if(kind != "PrometheusAgent", name))
          operator.prometheus.io/name: $(if(isSharded, name))
      spec:
        containers:
        - {name: $(program.container), image: $(spec.image), resources: $(spec.resources)}
        volumes:
        - $(spec.volumes)
        - {$if: $(spec.storage.ephemeral), name: $(disk), ephemeral: $(spec.storage.ephemeral)}
        nodeSelector: $(spec.nodeSelector)
        affinity: $(spec.affinity)
        tolerations: $(spec.tolerations)
        priorityClassName: $(spec.priorityClassName)
        schedulerName: $(spec.schedulerName)
        hostNetwork: $(spec.hostNetwork)
        topologySpreadConstraints:
          $for: {constraint: $(spec.topologySpreadConstraints)}
          $let:
            added:
              $if: $(constraint.additionalLabelSelectors)
              labelSelector:
                matchLabels: $(merge(own, if(constraint.additionalLabelSelectors == "OnShard", ofShard)))
          $value: $(merge(constraint, added))
    - spec: {containers: $(spec.containers), initContainers: $(spec.initContainers)}
    spec:
      podManagementPolicy: $(spec.podManagementPolicy)
      updateStrategy: $(spec.updateStrategy)
      volumeClaimTemplates:
      - $let:
          usual:
            accessModes: {$if: $(!claim.spec.accessModes), $value: [ReadWriteOnce]}
        $if: $(claim)
        metadata:
          name: $(claim.metadata.name ?? disk)
        spec: $(merge(claim.spec, usual))
