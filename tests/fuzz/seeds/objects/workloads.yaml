apiVersion: v1
kind: List
items:
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db, generation: 4}
  spec:
    <<: &replicated
      replicas: 3
      selector: {matchLabels: {app: db}}
      template: &template
        metadata: {labels: {app: db}}
        spec: {containers: [{name: main, image: db}]}
    ordinals: {start: 5}
    volumeClaimTemplates:
    - {metadata: {name: data}, spec: {storageClassName: fast}}
- {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: *replicated}
- {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web-1}, spec: *replicated}
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: agent}
  spec: {selector: {matchLabels: {app: db}}, template: *template}
- {apiVersion: v1, kind: ReplicationController, metadata: {name: old}, spec: {template: *template}}
- apiVersion: batch/v1
  kind: Job
  metadata: {generateName: train-}
  spec: &job {parallelism: 2, completions: 8, completionMode: Indexed, template: *template}
- apiVersion: batch/v1
  kind: CronJob
  metadata: {name: nightly}
  spec: {schedule: "0 1 * * *", suspend: true, jobTemplate: {spec: *job}}
---
{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {selector: {app: db}}}
---
{apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup, metadata: {name: a}, spec: {minMember: 2}}
---
{apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, metadata: {name: b}, spec: {minMember: 3}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: ignored}
data:
  alert: |
    {{ $labels.instance }} is down
