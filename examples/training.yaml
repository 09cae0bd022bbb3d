# Two workers, each of which needs two GPUs of 40Gi or more on one NUMA node.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: gpu-pair}
spec:
  spec:
    devices:
      requests:
        - name: pair
          exactly:
            deviceClassName: gpu.example.com
            count: 2
            selectors:
              - cel:
                  expression: device.capacity['gpu.example.com'].memory.compareTo(quantity('40Gi')) >= 0
      constraints: [{matchAttribute: gpu.example.com/numa}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: train}
spec:
  replicas: 2
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: train}}
  template:
    metadata: {labels: {app: train}}
    spec:
      resourceClaims: [{name: gpus, resourceClaimTemplateName: gpu-pair}]
      containers:
        - name: main
          image: registry.example/train:1
          resources: {claims: [{name: gpus}], requests: {cpu: 4}}
