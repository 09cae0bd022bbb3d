apiVersion: v1
kind: Namespace
metadata:
  labels: {tier: gold}
