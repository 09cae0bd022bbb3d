apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata:
  name: gpu
