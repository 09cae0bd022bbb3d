# Packs GPU pods onto as few nodes as it can, so that whole nodes stay free for large jobs.
# kube-scheduler reads this same file.
#
#   stowage place --config examples/gpu-packing.yaml --state dump.json -f jobs.yaml
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
  - schedulerName: default-scheduler
    plugins:
      score:
        enabled:
          # Outweighs the default spreading of replicas, whose weight is 2.
          - name: NodeResourcesFit
            weight: 10
        disabled:
          # It prefers evenly used nodes, which works against packing.
          - name: NodeResourcesBalancedAllocation
    pluginConfig:
      - name: NodeResourcesFit
        args:
          scoringStrategy:
            type: MostAllocated
            # A pod that asks for no GPU is packed by cpu and memory alone.
            resources:
              - {name: nvidia.com/gpu, weight: 8}
              - {name: cpu, weight: 1}
              - {name: memory, weight: 1}
