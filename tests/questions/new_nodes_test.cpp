#include <doctest/doctest.h>

#include <algorithm>

#include "questions/node_count.h"
#include "tests/questions/manifests.h"

namespace stowage::questions_test {
namespace {

const WhatIfQuestion kReplaceA = {.deleted = {.names = {"a"}}, .like_node = "a", .count = std::nullopt};

TEST_CASE("daemon pods come up at the size of those that run") {
  const std::string daemon_set = workload("DaemonSet", "", {.app = "agent"});
  const Shape grown = {.app = "agent", .container = cpus(2)};
  const auto needed = [&](const std::string& running) {
    return Loaded(node("a", 4) + node("b", 2) + daemon_set + pod("filler", "b", {.container = cpus(2)}, "") +
                      running,
                  deployment(6))
        .what_if(kReplaceA)
        .nodes_added;
  };
  CHECK(needed("") == 2);
  CHECK(needed(pod("agent-a", "a", grown, "DaemonSet")) == 3);
  CHECK(needed(pod("agent-b", "b", grown, "DaemonSet")) == 3);
}

TEST_CASE("a custom controller's pod for each node comes with a new node") {
  const Shape agent = {.app = "agent",
                       .container = cpus(2),
                       .metadata = "annotations: {cluster-autoscaler.kubernetes.io/daemonset-pod: 'true'}"};
  CHECK(Loaded(node("a", 4) + pod("agent-a", "a", agent, "NodeAgent"), deployment(6))
            .what_if(kReplaceA)
            .nodes_added == 3);
}

TEST_CASE("a copy keeps only the taints that last") {
  const auto takes_pod = [](std::string_view key) {
    const std::string taints = fmt::format("taints: [{{key: {}, effect: NoSchedule}}]", key);
    return Loaded(node("a", 4, "", taints), deployment(1)).what_if({.like_node = "a"}).pods.all_placed();
  };
  CHECK(takes_pod("karpenter.sh/disrupted"));
  CHECK(takes_pod("startup-taint.cluster-autoscaler.kubernetes.io/mesh"));
  CHECK(takes_pod("node.cilium.io/agent-not-ready"));
  CHECK_FALSE(takes_pod("dedicated"));
}

TEST_CASE("a label that names the node names the copy") {
  const auto placed_by = [](std::string_view label) {
    return Loaded(node("a", 4, "disk.example/host: a, pool: blue"),
                  deployment(1, {.spec = fmt::format("nodeSelector: {{{}}}", label)}))
        .what_if({.deleted = {.names = {"a"}}, .like_node = "a"})
        .pods.all_placed();
  };
  CHECK(placed_by("pool: blue"));
  CHECK(placed_by("disk.example/host: a-new-1"));
  CHECK_FALSE(placed_by("disk.example/host: a"));
}

TEST_CASE("a copy has the storage capacity of its pattern with empty disks") {
  const std::string storage = object(
                                  "apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: "
                                  "local}, provisioner: disk.example, "
                                  "volumeBindingMode: WaitForFirstConsumer") +
                              object(
                                  "apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: "
                                  "disk.example}, spec: {storageCapacity: true}") +
                              object(
                                  "apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: "
                                  "left}, storageClassName: local, "
                                  "capacity: 4Gi, nodeTopology: {matchLabels: {kubernetes.io/hostname: a}}");
  const std::string volume = object(
      "apiVersion: v1, kind: PersistentVolume, metadata: {name: used}, spec: {storageClassName: local, "
      "capacity: {storage: 6Gi}, "
      "accessModes: [ReadWriteOnce], csi: {driver: disk.example, volumeHandle: used}, nodeAffinity: "
      "{required: {nodeSelectorTerms: "
      "[{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [a]}]}]}}}");
  const std::string claims = workload("StatefulSet",
                                      "volumeClaimTemplates: [{metadata: {name: data}, spec: "
                                      "{storageClassName: local, accessModes: [ReadWriteOnce], "
                                      "resources: {requests: {storage: 10Gi}}}}]");
  CHECK(Loaded(node("a", 4) + storage + volume, claims).what_if(kReplaceA).pods.all_placed());
  CHECK_FALSE(Loaded(node("a", 4) + storage, claims).what_if(kReplaceA).stuck_pod.empty());
}

TEST_CASE("of several patterns, each gets as many copies as its pods need") {
  const Loaded loaded(node("a", 2, "pool: blue") + node("b", 2, "pool: green") + node("c", 2, "pool: red"),
                      deployment(7, {.spec = "nodeSelector: {pool: blue}"}) +
                          deployment(3, {.app = "db", .spec = "nodeSelector: {pool: green}"}));
  WhatIfQuestion question = {.like_node = "a", .count = std::nullopt, .more_likes = {{"b"}, {"c"}}};
  CHECK(loaded.what_if(question).nodes_added_like == std::vector<std::int64_t>{3, 1, 0});
  question.count = 2;
  CHECK(loaded.what_if(question).nodes_added == 6);
}

TEST_CASE("a count that preemption might lower says so") {
  const Loaded loaded(node("a", 1) + pod("placeholder", "a", {.app = "spare", .spec = "priority: -1"}),
                      deployment(1));
  const WhatIf answer = loaded.what_if({.like_node = "a", .count = std::nullopt});
  CHECK(answer.nodes_added == 1);
  CHECK(answer.preemption_might_help);
}

TEST_CASE("the search finds the least count in few probes, however the shortfall falls") {
  const std::vector<std::function<std::int64_t(std::int64_t)>> shortfalls = {
      [](std::int64_t missing) { return 30 * missing; },
      [](std::int64_t missing) { return missing * missing; }, [](std::int64_t /*missing*/) { return 1; }};
  for (const auto& shortfall : shortfalls) {
    for (const std::int64_t needed : {0, 1, 2, 7, 100, 2345}) {
      int probes = 0;
      const auto probe = [&](const questions::NodeCounts& counts) {
        ++probes;
        return questions::Probe{
            .shortfall = static_cast<std::size_t>(counts[0] < needed ? shortfall(needed - counts[0]) : 0)};
      };
      CHECK(questions::find_node_counts(1, probe).counts[0] == needed);
      CHECK(probes <= 40);
    }
  }
}

TEST_CASE("a shortfall that rises by chance near the answer does not double the count") {
  for (std::int64_t needed = 9400; needed < 9420; ++needed) {
    std::vector<std::int64_t> tried;
    const auto probe = [&](const questions::NodeCounts& counts) {
      tried.push_back(counts[0]);
      const std::int64_t missing = needed - counts[0];
      // It falls ever more slowly, and over the last hundred nodes it rises a little.
      const std::int64_t shortfall = missing <= 0    ? 0
                                     : missing < 100 ? 120 - missing
                                                     : missing * missing / 500;
      return questions::Probe{.shortfall = static_cast<std::size_t>(shortfall), .least_more = missing / 2};
    };
    CHECK(questions::find_node_counts(1, probe).counts[0] == needed);
    CHECK(std::ranges::max(tried) < needed + 500);
  }
}

TEST_CASE("a count that is found gives what stating it gives") {
  const std::string agents =
      workload("DaemonSet", "", {.app = "agent"}) + workload("DaemonSet", "", {.app = "logs"});
  for (const int replicas : {1, 12, 50, 333}) {
    const Loaded loaded(
        node("a", 5) + agents,
        deployment(replicas, {.spec = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: "
                                      "kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, "
                                      "labelSelector: {matchLabels: {app: web}}}]"}));
    WhatIfQuestion question = kReplaceA;
    const WhatIf found = loaded.what_if(question);
    CHECK(found.nodes_added == (replicas + 2) / 3);
    question.count = found.nodes_added;
    const WhatIf stated = loaded.what_if(question);
    REQUIRE(found.pods.size() == stated.pods.size());
    for (std::size_t row = 0; row < found.pods.size(); ++row)
      CHECK(found.pods[row].node == stated.pods[row].node);
  }
}

}  // namespace
}  // namespace stowage::questions_test
