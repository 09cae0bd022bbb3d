apiVersion: apps/v1
kind: Deployment
metadata:
  name: stowage
  namespace: kube-system
  labels: {app.kubernetes.io/name: stowage}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: stowage}
  template:
    metadata:
      labels: {app.kubernetes.io/name: stowage}
    spec:
      serviceAccountName: stowage
      priorityClassName: system-cluster-critical
      nodeSelector: {kubernetes.io/os: linux}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {app.kubernetes.io/name: stowage}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: stowage
          image: localhost/stowage:0.1.0  # That of scripts/package. Copy it to where your nodes can pull it.
          args: [serve, --scheduler-name=stowage, "--listen=:10251"]
          ports:
            - {name: status, containerPort: 10251}
          livenessProbe:
            httpGet: {path: /healthz, port: status}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: status}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: stowage
  namespace: kube-system
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: stowage}
