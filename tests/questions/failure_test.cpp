#include <doctest/doctest.h>

#include "tests/questions/manifests.h"

namespace stowage::questions_test {
namespace {

const WhatIfQuestion kFailA = {.failed = {.names = {"a"}}};

// Zones w, x and z, each with one node that runs two pods.
std::string three_zones(int cpus_each, const Shape& shape = {}) {
  std::string state;
  for (const auto& [name, zone] : {std::pair("a", "w"), std::pair("b", "x"), std::pair("c", "z")}) {
    state += node(name, cpus_each, fmt::format("zone: {}", zone));
    for (const int i : {0, 1}) state += pod(fmt::format("web-{}{}", name, i), name, shape);
  }
  return state;
}

TEST_CASE("no budget holds up a failure") {
  const WhatIf answer = Loaded(three_zones(4) + budget("web", "maxUnavailable: 0")).what_if(kFailA);
  CHECK(outcome(answer.pods) == "web-a0=b web-a1=c");
  CHECK(answer.blocked_by.empty());
  CHECK(answer.nodes_failed == 1);
}

TEST_CASE("on a failed node, a StatefulSet's pod and one that tolerates the taint for good are lost") {
  const std::string toleration =
      "tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute";
  const WhatIf answer = Loaded(node("a", 4) + node("b", 4) + pod("db-0", "a", {.app = "db"}, "StatefulSet") +
                               pod("patient", "a", {.spec = toleration + "}]"}) +
                               pod("hasty", "a", {.spec = toleration + ", tolerationSeconds: 5}]"}))
                            .what_if(kFailA);
  CHECK(outcome(answer.pods) == "hasty=b");
  CHECK(answer.lost == std::vector<std::string>{"default/patient", "default/db-0"});
  CHECK(workloads(answer) == "web complete 1/2, db complete 0/1");
}

TEST_CASE("a pod that never ends still keeps others out of its zone") {
  const Shape alone = {.spec =
                           "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                           "[{topologyKey: zone, labelSelector: {matchLabels: {app: web}}}]}}"};
  const Loaded loaded(node("a", 4, "zone: x") + node("b", 4, "zone: x") + pod("web-0", "a", alone));
  CHECK(outcome(loaded.what_if(kFailA).pods) == "web-0=unschedulable");
  CHECK(outcome(loaded.what_if({.drained = {.names = {"a"}}}).pods) == "web-0=b");
}

TEST_CASE("a failed zone still counts for spreading, and a deleted one does not") {
  const Loaded loaded(three_zones(8, {.spec = spread_over("zone")}));
  for (const Scenario& scenario : fail_each(loaded.cluster, "zone")) {
    CHECK(scenario.displaced == 2);
    CHECK(scenario.unplaced == 0);
    CHECK(scenario.unplaced_in_outage == 2);
    CHECK(scenario.message.find("topology spread") != std::string::npos);
  }
  CHECK(fail_each(loaded.cluster, "zone", {.fail_as = FailAs::deletion})[0].unplaced_in_outage == 0);
}

TEST_CASE("as few nodes are added as survive every scenario" * doctest::test_suite("concurrent")) {
  for (const int threads : {1, 4}) {
    const Loaded loaded(three_zones(2), {}, {.threads = threads});
    const WhatIfQuestion like_a = {.like_node = "a", .count = std::nullopt};
    const Failures by_host = try_failures(loaded.cluster, "kubernetes.io/hostname", like_a);
    CHECK(by_host.nodes_added == 1);
    CHECK(by_host.scenarios.size() == 4);
    CHECK(by_host.stuck_pod.empty());

    // Copies of a are lost together with it.
    CHECK(try_failures(loaded.cluster, "zone", like_a).stuck_pod == "default/web-a0");
    const Failures by_zone = try_failures(
        loaded.cluster, "zone", {.like_node = "a", .count = std::nullopt, .more_likes = {{"b"}, {"c"}}});
    CHECK(by_zone.nodes_added_like == std::vector<std::int64_t>{1, 1, 0});
    for (const Scenario& scenario : by_zone.scenarios)
      CHECK(scenario.unplaced + scenario.unplaced_in_outage == 0);
    CHECK(loaded.cluster.node_count() == 3);
  }
}

TEST_CASE("every worker knows which volumes assumed pods took" * doctest::test_suite("concurrent")) {
  // Each pod took a volume on its node. Only if it gives that back can its claim take one on the spare node.
  std::string state =
      node("spare", 16) +
      object(
          "apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: local}, "
          "provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer");
  const std::string disk = "storageClassName: local, accessModes: [ReadWriteOnce]";
  const auto volume_on = [&](const std::string& name) {
    return object(fmt::format(
        "apiVersion: v1, kind: PersistentVolume, metadata: {{name: {0}}}, spec: {{{1}, "
        "capacity: {{storage: 1Gi}}, local: {{path: /d}}, nodeAffinity: {{required: {{nodeSelectorTerms: "
        "[{{matchExpressions: [{{key: kubernetes.io/hostname, operator: In, values: [{0}]}}]}}]}}}}}}",
        name, disk));
  };
  for (int i = 0; i < 16; ++i) {
    const std::string name = fmt::format("n{}", i);
    state += node(name, 1, "rack: r" + name) + volume_on(name) +
             object(fmt::format("apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: {}}}, "
                                "spec: {{{}, resources: {{requests: {{storage: 1Gi}}}}}}",
                                name, disk)) +
             pod("web-" + name, "",
                 {.spec = "volumes: [{name: d, persistentVolumeClaim: {claimName: " + name + "}}]"});
  }
  for (const int threads : {1, 4}) {
    Loaded loaded(state, {}, {.threads = threads});
    REQUIRE(loaded.cluster.place().all_placed());
    loaded.cluster.put(volume_on("spare"));
    for (const Scenario& scenario : fail_each(loaded.cluster, "rack")) CHECK(scenario.unplaced == 0);
  }
}

}  // namespace
}  // namespace stowage::questions_test
