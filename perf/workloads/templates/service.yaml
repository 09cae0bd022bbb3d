apiVersion: v1
kind: Service
metadata:
  name: app-{{ .Index }}
spec:
  clusterIP: None
  selector:
    app: app-{{ .Index }}
