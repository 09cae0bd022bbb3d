#include <doctest/doctest.h>

#include "tests/releases/run.h"

// The rules that no recording shows. Their values are worked out from the source of pkg/scheduler.
namespace stowage::release_test {
namespace {

const std::string kTwoNodes = node("a") + node("b");
const std::string kNotHelpful =
    "preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling.";

TEST_CASE("sidecars hold their host ports from v1.33.6") {
  const std::string sidecar =
      "initContainers: [{name: s, restartPolicy: Always, ports: [{containerPort: 80, hostPort: 80}]}]";
  const std::string pods = pod("p", {.spec = sidecar}) + pod("q", {.spec = sidecar});
  CHECK(Run("1.33.5", node("a"), pods).outcome() == "p=a q=a");
  CHECK(Run("1.33.6", node("a"), pods).outcome() == "p=a q=unschedulable");
}

TEST_CASE("the message names the taint until v1.34.2, and 1.37 says nothing of claims") {
  const std::string state =
      node("a", {.spec = "taints: [{key: soft, effect: PreferNoSchedule}, {key: gpu, effect: NoSchedule}]"});
  const std::string head = "0/1 nodes are available: 1 node(s) had untolerated taint";
  CHECK(Run("1.34.1", state, pod("p")).message("p") ==
        head + " {gpu: }. no new claims to deallocate, " + kNotHelpful);
  CHECK(Run("1.34.2", state, pod("p")).message("p") ==
        head + "(s). no new claims to deallocate, " + kNotHelpful);
  CHECK(Run("1.37", state, pod("p")).message("p") == head + "(s). " + kNotHelpful);
  const std::string claiming =
      pod("p", {.spec = "volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]"});
  CHECK(Run("1.37", node("a"), claiming).message("p") ==
        R"(0/1 nodes are available: persistentvolumeclaim "c" not found. not found)");
}

TEST_CASE("a purely negative namespace selector selects every namespace only from 1.34 to 1.36") {
  const std::string state = node("a") + object("v1", "Namespace", "shop, labels: {team: shop}", "") +
                            pod("r", {.spec = "nodeName: a", .metadata = "namespace: shop"});
  const std::string applied =
      pod("p", {.spec = R"(affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
      {labelSelector: {}, topologyKey: kubernetes.io/hostname, namespaceSelector: {matchExpressions: [{key: team, operator: DoesNotExist}]}}]}})"});
  CHECK(Run("1.36", state, applied).outcome() == "p=unschedulable");
  CHECK(Run("1.37", state, applied).outcome() == "p=a");
}

TEST_CASE("Gt and Lt tolerations need their gate") {
  const auto tainted = [](const std::string& name, const std::string& value) {
    return node(name, {.spec = "taints: [{key: sla, value: '" + value + "', effect: NoSchedule}]"});
  };
  const std::string state = tainted("a", "900") + tainted("b", "0950") + tainted("c", "901");
  const std::string toleration = "tolerations: [{key: sla, operator: Gt, value: '900'}]";
  CHECK(
      Run("1.36 TaintTolerationComparisonOperators=true", state, pod("p", {.spec = toleration})).outcome() ==
      "p=c");
  CHECK(Run("1.36", state, pod("p", {.spec = toleration})).outcome() == "p=rejected");
  CHECK(Run("1.36", state + pod("p", {.spec = toleration, .metadata = "uid: p"}), "").outcome() ==
        "p=unschedulable");
}

TEST_CASE("user namespaces with the host's network, and bind mount options, need a declared feature") {
  const std::string state = node("a") +
                            node("b", {.status = "declaredFeatures: [UserNamespacesHostNetworkSupport]"}) +
                            node("c", {.status = "declaredFeatures: [VolumeBindMountOptions]"});
  const std::string mounting = pod(
      "p",
      {.cpu = "", .spec = "containers: [{name: x, volumeMounts: [{name: v, bindMountOptions: [noexec]}]}]"});
  CHECK(Run("1.36 UserNamespacesHostNetworkSupport=true", state,
            pod("p", {.spec = "hostNetwork: true, hostUsers: false"}))
            .outcome() == "p=b");
  CHECK(Run("1.36", state, pod("p", {.spec = "hostUsers: false"})).outcome() == "p=a");
  CHECK(Run("1.37 VolumeBindMountOptions=true", state, mounting).outcome() == "p=c");
  CHECK(Run("1.37", state, mounting).outcome() == "p=a");
}

TEST_CASE("image volumes are scored from 1.36, and raise the threshold in 1.37") {
  const std::string state =
      node("a", {.status = "images: [{names: ['data:latest'], sizeBytes: 2097152000}]"}) + node("b");
  const std::string applied = pod("p", {.spec = "volumes: [{name: v, image: {reference: data}}]"});
  // Half of the nodes have its 2000 MiB, so the sum is 1000 MiB: 100 * (1000 - 23) / (2000 - 23) = 49.
  CHECK(score(options_for("1.35"), state, applied, "ImageLocality", "a") == 0);
  CHECK(score(options_for("1.36"), state, applied, "ImageLocality", "a") == 100);
  CHECK(score(options_for("1.37"), state, applied, "ImageLocality", "a") == 49);
}

TEST_CASE("from 1.35 selectors see the zone of a pod's node") {
  const std::string state = node("a", {.labels = "topology.kubernetes.io/zone: east"}) +
                            node("b", {.labels = "topology.kubernetes.io/zone: west"});
  const std::string applied =
      pod("p", {.spec = "nodeSelector: {kubernetes.io/hostname: b}",
                .metadata = "labels: {topology.kubernetes.io/zone: east}"}) +
      pod("q", {.spec = R"(affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
          {labelSelector: {matchLabels: {topology.kubernetes.io/zone: west}}, topologyKey: kubernetes.io/hostname}]}})"});
  CHECK(Run("1.34", state, applied).outcome() == "p=b q=unschedulable");
  CHECK(Run("1.35", state, applied).outcome() == "p=b q=b");
}

TEST_CASE("matchLabelKeys spread new pods alike, whoever merges them") {
  const auto member = [](const std::string& name, const std::string& version) {
    return pod(name, {.cpu = "0",
                      .spec = R"(topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname,
        whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [v]}],
        affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchFields: [{key: metadata.name, operator: In, values: [a]}]}}]}})",
                      .metadata = "labels: {app: web, v: " + version + "}"});
  };
  for (const char* release : {"1.33", "1.34"}) {
    CHECK(Run(release, kTwoNodes, member("p", "old") + member("q", "new") + member("r", "new")).outcome() ==
          "p=a q=a r=b");
  }
}

TEST_CASE("only 1.31 lets a configuration enable the in-tree limit plugins") {
  const std::string profile = "plugins: {filter: {enabled: [{name: EBSLimits}]}}";
  CHECK(Run(options_for("1.31", profile), node("a"), pod("p")).outcome() == "p=unknown");
  CHECK_THROWS_AS(Cluster(options_for("1.32", profile)), Error);
}

// ---- Preemption and nomination

std::string resident(const std::string& name, const std::string& node_name, const std::string& cpu,
                     int priority, const std::string& labels = "") {
  return pod(name, {.cpu = cpu,
                    .spec = "nodeName: " + node_name + ", priority: " + std::to_string(priority),
                    .metadata = "labels: {" + labels + "}"});
}

std::string budget(const std::string& name, int allowed) {
  return object("policy/v1", "PodDisruptionBudget", name,
                "spec: {selector: {matchLabels: {" + name +
                    ": x}}}, status: {currentHealthy: 1, disruptionsAllowed: " + std::to_string(allowed) +
                    "}");
}

const std::string kUrgent = pod("p", {.cpu = "16", .spec = "priority: 100"});

TEST_CASE("1.37 charges a victim's budgets only up to the first that it violates") {
  // On a, `both` violates `first`. If it is charged to `second` too, `one` violates that: two against b's
  // one.
  const std::string state = kTwoNodes + budget("first", 0) + budget("second", 1) +
                            resident("both", "a", "8", 2, "first: x, second: x") +
                            resident("one", "a", "8", 1, "second: x") +
                            resident("other", "b", "16", 5, "first: x") + kUrgent;
  CHECK(Run("1.36", state, "").outcome() == "p=b");
  CHECK(Run("1.37", state, "").outcome() == "p=a");
}

TEST_CASE("before v1.31.3 the second rung sees a violating victim first") {
  const std::string state = kTwoNodes + budget("kept", 0) + resident("low", "a", "8", 1, "kept: x") +
                            resident("high", "a", "8", 9) + resident("middle", "b", "16", 5, "kept: x") +
                            kUrgent;
  CHECK(Run("1.31.2", state, "").outcome() == "p=a");
  CHECK(Run("1.31.3", state, "").outcome() == "p=b");
}

TEST_CASE("1.37 says where preemption makes room") {
  const std::string state = node("a") + resident("x", "a", "8", 0) + resident("z", "a", "8", 0) + kUrgent;
  const std::string body = "0/1 nodes are available: 1 Insufficient cpu.";
  CHECK(Run("1.36", state, "", {.preemption = Preemption::nominate}).message("p") == body);
  CHECK(Run("1.37", state, "", {.preemption = Preemption::nominate}).message("p") ==
        body + " preemption: found a potential placement for pod on node a, preempting 2 victims");
}

TEST_CASE("from 1.35 a profile without PostFilter clears the nomination of a pod that fails") {
  const std::string state = node("a") + resident("r", "a", "8", 0) +
                            pod("p", {.cpu = "16", .spec = "priority: 1", .status = "nominatedNodeName: a"}) +
                            pod("q");
  const std::string profile = "plugins: {postFilter: {disabled: [{name: '*'}]}}";
  CHECK(Run(options_for("1.34", profile), state, "").outcome() == "p=unschedulable q=unschedulable");
  CHECK(Run(options_for("1.35", profile), state, "").outcome() == "p=unschedulable q=a");
}

TEST_CASE("in 1.37 a gated pod holds its nominated node") {
  const std::string state = node("a") +
                            pod("p", {.cpu = "16",
                                      .spec = "priority: 1, schedulingGates: [{name: g}]",
                                      .status = "nominatedNodeName: a"}) +
                            pod("q");
  CHECK(Run("1.36", state, "").outcome() == "p=gated q=a");
  CHECK(Run("1.37", state, "").outcome() == "p=gated q=unschedulable");
}

// ---- Volumes

const std::string kStorage = "storage.k8s.io/v1";
const std::string kClaimingPod =
    pod("p", {.spec = "volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]"});

std::string delayed_claim(const std::string& driver) {
  return object(kStorage, "StorageClass", "fast",
                "provisioner: " + driver + ", volumeBindingMode: WaitForFirstConsumer") +
         object("v1", "PersistentVolumeClaim", "c",
                "spec: {storageClassName: fast, resources: {requests: {storage: 10Gi}}}");
}

std::string local_volume(const std::string& name, const std::string& host, const std::string& size) {
  return object("v1", "PersistentVolume", name,
                "spec: {storageClassName: fast, capacity: {storage: " + size +
                    "}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: "
                    "kubernetes.io/hostname, operator: In, values: [" +
                    host + "]}]}]}}}");
}

TEST_CASE("1.31 finds the limit of a long driver name under its hash") {
  const std::string state =
      node("a", {.allocatable = "attachable-volumes-csi-a-very-long-driver-name0c78ae5b31e295e9: 0"}) +
      node("b") + delayed_claim("a-very-long-driver-name.storage.example.com");
  CHECK(Run("1.31", state, kClaimingPod).outcome() == "p=b");
  CHECK(Run("1.32", state, kClaimingPod).outcome() == "p=a");
}

TEST_CASE("a node needs the CSI driver if its object says so, or in 1.35 if it has one at all") {
  const auto state = [](const std::string& spec) {
    return node("a") + delayed_claim("disk.example.com") +
           object(kStorage, "CSIDriver", "disk.example.com", spec);
  };
  const std::string opted_in = state("spec: {preventPodSchedulingIfMissing: true}");
  CHECK(Run("1.37", opted_in, kClaimingPod)
            .message("p")
            .starts_with(
                "0/1 nodes are available: 1 disk.example.com CSI driver is not installed on the node."));
  CHECK(Run("1.37",
            opted_in + object(kStorage, "CSINode", "a", "spec: {drivers: [{name: disk.example.com}]}"),
            kClaimingPod)
            .outcome() == "p=a");
  CHECK(Run("1.37", state(""), kClaimingPod).outcome() == "p=a");
  CHECK(Run("1.35 VolumeLimitScaling=true", state(""), kClaimingPod).outcome() == "p=unschedulable");
}

TEST_CASE("VolumeBinding scores the room that is left, or under the older gate the tightest fit") {
  const std::string volumes = kTwoNodes + delayed_claim("kubernetes.io/no-provisioner") +
                              local_volume("small", "a", "20Gi") + local_volume("large", "b", "40Gi");
  const auto on_b = [&](const Options& options, const std::string& state) {
    return score(options, state, kClaimingPod, "VolumeBinding", "b");
  };
  CHECK(on_b(options_for("1.36"), volumes) == 0);
  CHECK(on_b(options_for("1.37"), volumes) == 75);
  CHECK(on_b(options_for("1.32 VolumeCapacityPriority=true"), volumes) == 25);
  const std::string shape =
      "pluginConfig: [{name: VolumeBinding, args: {shape: [{utilization: 0, score: 0}, {utilization: 50, "
      "score: 8}]}}]";
  CHECK(on_b(options_for("1.37", shape), volumes) == 40);
  CHECK_THROWS_AS(Cluster(options_for("1.36", shape)), Error);

  const std::string provisioned =
      kTwoNodes + delayed_claim("disk.example.com") +
      object(kStorage, "CSIDriver", "disk.example.com", "spec: {storageCapacity: true}") +
      object(kStorage, "CSIStorageCapacity", "all",
             "storageClassName: fast, nodeTopology: {}, capacity: 100Gi, maximumVolumeSize: 20Gi");
  CHECK(on_b(options_for("1.37"), provisioned) == 90);
  CHECK(on_b(options_for("1.32 VolumeCapacityPriority=true"), provisioned) == 0);
}

TEST_CASE("before v1.31.3 a bound local volume's host name is taken for a node's name") {
  const std::string claim =
      object("v1", "PersistentVolumeClaim", "c, annotations: {pv.kubernetes.io/bind-completed: 'yes'}",
             "spec: {volumeName: disk}");
  const std::string named = kTwoNodes + claim + local_volume("disk", "b", "1Gi");
  CHECK(Run("1.31.2", named, kClaimingPod).rows[0].evaluated_nodes == 1);
  CHECK(Run("1.31.3", named, kClaimingPod).rows[0].evaluated_nodes == 2);
  const std::string renamed =
      node("a", {.labels = "kubernetes.io/hostname: host"}) + claim + local_volume("disk", "host", "1Gi");
  CHECK(Run("1.31.2", renamed, kClaimingPod).outcome() == "p=unschedulable");
  CHECK(Run("1.31.3", renamed, kClaimingPod).outcome() == "p=a");
}

}  // namespace
}  // namespace stowage::release_test
