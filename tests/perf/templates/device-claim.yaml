apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata:
  generateName: gpu-
spec:
  devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}
