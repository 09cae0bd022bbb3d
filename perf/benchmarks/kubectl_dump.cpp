#include "perf/benchmarks/kubectl_dump.h"

#include <fmt/core.h>

#include <string_view>

#include "kube/input/document.h"

namespace stowage::perf {
namespace {

// In these two, @N stands for the node's number, @A for the app's and @P for the pod's.
constexpr std::string_view kDumpedNode = R"(
apiVersion: v1
kind: Node
metadata:
  annotations: {node.alpha.kubernetes.io/ttl: "0", volumes.kubernetes.io/controller-managed-attach-detach: "true"}
  creationTimestamp: 2025-09-01T08:00:00Z
  labels: {kubernetes.io/arch: amd64, kubernetes.io/hostname: node-@N, kubernetes.io/os: linux,
           node.kubernetes.io/instance-type: large, topology.kubernetes.io/zone: zone-a}
  name: node-@N
  resourceVersion: "9@N"
  uid: 0@N-5c1e-4f0a-9d7b-3a64c2e8b190
spec: {podCIDR: 10.1.0.0/24, providerID: "cloud://zone-a/node-@N"}
status:
  addresses: [{address: 10.0.0.1, type: InternalIP}, {address: node-@N, type: Hostname}]
  allocatable: &room {cpu: 31850m, ephemeral-storage: "95491281146", memory: 129034572Ki, pods: "110"}
  capacity: *room
  conditions:
  - &ready {lastHeartbeatTime: "2025-10-01T12:00:00Z", lastTransitionTime: "2025-09-01T08:00:20Z",
            message: kubelet is posting ready status, reason: KubeletReady, status: "True", type: Ready}
  - {<<: *ready, status: "False", type: MemoryPressure}
  - {<<: *ready, status: "False", type: DiskPressure}
  images:
  - {names: ["registry.example/app-@A:v1"], sizeBytes: 212345678}
  - {names: ["registry.example/proxy:v2"], sizeBytes: 61234567}
  nodeInfo: {architecture: amd64, kubeletVersion: v1.34.3, operatingSystem: linux}
)";

constexpr std::string_view kDumpedPod = R"(
apiVersion: v1
kind: Pod
metadata:
  annotations: {prometheus.io/port: "9090", prometheus.io/scrape: "true"}
  creationTimestamp: &time 2025-09-20T10:00:00Z
  generateName: app-@A-7d9c5b6f48-
  generation: 1
  labels: {app.kubernetes.io/instance: shop, app.kubernetes.io/name: app-@A, pod-template-hash: 7d9c5b6f48}
  name: app-@A-7d9c5b6f48-@P
  namespace: shop
  ownerReferences:
  - {apiVersion: apps/v1, blockOwnerDeletion: true, controller: true, kind: ReplicaSet,
     name: app-@A-7d9c5b6f48, uid: 1@A-5c1e-4f0a-9d7b-3a64c2e8b190}
  resourceVersion: "8@P"
  uid: 2@P-5c1e-4f0a-9d7b-3a64c2e8b190
spec:
  affinity:
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - podAffinityTerm:
          labelSelector: {matchLabels: {app.kubernetes.io/name: app-@A}}
          topologyKey: kubernetes.io/hostname
        weight: 100
  containers:
  - env:
    - {name: LOG_LEVEL, value: info}
    - {name: POD_NAME, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
    image: &image registry.example/app-@A:v1
    imagePullPolicy: IfNotPresent
    name: main
    ports: [{containerPort: 8080, name: http, protocol: TCP}]
    readinessProbe: {failureThreshold: 3, httpGet: {path: /ready, port: 8080, scheme: HTTP}, periodSeconds: 10}
    resources: &resources {limits: {memory: 1Gi}, requests: &requests {cpu: 250m, memory: 512Mi}}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
    volumeMounts: &mounts
    - {mountPath: /var/run/secrets/kubernetes.io/serviceaccount, name: kube-api-access-x7k2p, readOnly: true}
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  nodeName: node-@N
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  serviceAccount: default
  serviceAccountName: default
  terminationGracePeriodSeconds: 30
  tolerations:
  - {effect: NoExecute, key: node.kubernetes.io/not-ready, operator: Exists, tolerationSeconds: 300}
  - {effect: NoExecute, key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 300}
  volumes:
  - name: kube-api-access-x7k2p
    projected:
      defaultMode: 420
      sources:
      - serviceAccountToken: {expirationSeconds: 3607, path: token}
      - configMap: {items: [{key: ca.crt, path: ca.crt}], name: kube-root-ca.crt}
      - downwardAPI: {items: [{fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}, path: namespace}]}
status:
  conditions:
  - {lastProbeTime: null, lastTransitionTime: *time, status: "True", type: PodReadyToStartContainers}
  - {lastProbeTime: null, lastTransitionTime: *time, status: "True", type: Initialized}
  - {lastProbeTime: null, lastTransitionTime: *time, status: "True", type: Ready}
  - {lastProbeTime: null, lastTransitionTime: *time, status: "True", type: ContainersReady}
  - {lastProbeTime: null, lastTransitionTime: *time, status: "True", type: PodScheduled}
  containerStatuses:
  - {allocatedResources: *requests, containerID: "containerd://@P3f1b0c9a8d7e6f5a4b3c2d1e0f9a8b7c6d5e4f3a2b1c0d9e8",
     image: *image, lastState: {}, name: main, ready: true, resources: *resources, restartCount: 0,
     started: true, state: {running: {startedAt: *time}}, volumeMounts: *mounts}
  hostIP: 10.0.0.1
  phase: Running
  podIP: 10.1.0.7
  qosClass: Burstable
  startTime: *time
)";

void append_indented(std::string& text, kube::Value value, std::size_t indent) {
  if ((!value.is_object() && !value.is_array()) || value.size() == 0) return value.append_json(text);
  text += value.is_object() ? '{' : '[';
  const auto add = [&](std::string_view key, kube::Value child) {
    text.append("\n").append(indent + 4, ' ');
    if (value.is_object()) text += fmt::format("\"{}\": ", key);
    append_indented(text, child, indent + 4);
    text += ',';
  };
  if (value.is_object()) {
    for (const auto& [key, child] : value.distinct_members()) add(key, child);
  } else {
    for (const kube::Value child : value.items()) add({}, child);
  }
  text.back() = '\n';
  text.append(indent, ' ') += value.is_object() ? '}' : ']';
}

std::string as_dumped_item(std::string_view yaml) {
  std::string text = "\n        ";
  append_indented(text, kube::Document::parse(yaml, "item").root(), 8);
  return text + ',';
}

void append_numbered(std::string& dump, std::string_view item, std::size_t pod) {
  for (std::size_t at = item.find('@'); at != std::string_view::npos; at = item.find('@')) {
    const std::size_t number = item[at + 1] == 'P' ? pod : item[at + 1] == 'N' ? pod / 30 : pod % 2003;
    dump.append(item.substr(0, at)).append(fmt::format("{:07}", number));
    item.remove_prefix(at + 2);
  }
  dump += item;
}

}  // namespace

std::string make_kubectl_dump(std::size_t bytes) {
  const std::string node = as_dumped_item(kDumpedNode);
  const std::string pod = as_dumped_item(kDumpedPod);
  std::string dump = "{\n    \"apiVersion\": \"v1\",\n    \"items\": [";
  dump.reserve(bytes + 2 * (node.size() + pod.size()));
  for (std::size_t index = 0; dump.size() < bytes; ++index) {
    if (index % 30 == 0) append_numbered(dump, node, index);
    append_numbered(dump, pod, index);
  }
  dump.back() = '\n';
  dump += "    ],\n    \"kind\": \"List\"\n}\n";
  return dump;
}

}  // namespace stowage::perf
