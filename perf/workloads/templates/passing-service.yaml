apiVersion: v1
kind: Service
metadata:
  generateName: preview-
spec:
  clusterIP: None
  selector:
    app: preview
