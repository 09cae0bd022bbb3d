#include <doctest/doctest.h>

#include <stop_token>

#include "tests/questions/manifests.h"

namespace stowage::questions_test {
namespace {

const Shape kAgent = {.app = "agent", .container = "resources: {limits: {cpu: 1}}"};
const WhatIfQuestion kEnoughLikeA = {.like_node = "a", .count = std::nullopt};

// Node a has 4 CPUs and no room.
std::string full_node() { return node("a", 4) + pod("filler", "a", {.app = "filler", .container = cpus(4)}); }

TEST_CASE("a drained node still counts as a spreading domain, and a deleted one does not") {
  const Shape spread = {.spec = spread_over("zone")};
  const Loaded loaded(node("a", 4, "zone: a") + node("b", 4, "zone: b") + pod("web-a", "a", spread) +
                      pod("web-b", "b", spread));
  const WhatIf drained = loaded.what_if({.drained = {.names = {"a"}}});
  REQUIRE(drained.pods.size() == 1);
  CHECK(drained.pods[0].pod.str() == "default/web-a");
  CHECK(drained.pods[0].status == Status::unschedulable);
  CHECK(drained.pods[0].message.starts_with(
      "0/2 nodes are available: 1 node(s) didn't match pod topology spread "
      "constraints, 1 node(s) were unschedulable."));
  const WhatIf deleted = loaded.what_if({.deleted = {.selectors = {"zone=a"}}});
  CHECK(deleted.pods[0].node == "b");
  CHECK(deleted.displaced_from == std::vector<std::string>{"a"});
  CHECK(loaded.cluster.find_pod("default/web-a")->node == "a");
  CHECK(loaded.cluster.self_check().empty());
}

TEST_CASE("a drain tells the displaced, the lost and those that stay") {
  const Loaded loaded(
      node("a", 16) + node("b", 16) + pod("web-0", "a") + pod("web-1", "a") +
      pod("db-0", "a", {.app = "db"}) + pod("bare", "a", {.app = "bare"}, "") +
      pod("agent-a", "a", kAgent, "DaemonSet") + pod("etcd-a", "a", {.app = "a"}, "Node") +
      pod("proxy-a", "a", {.app = "proxy", .metadata = "annotations: {kubernetes.io/config.mirror: x}"}, "") +
      pod("leaving", "a", {.metadata = "deletionTimestamp: '2025-01-01T00:00:00Z'"}) +
      budget("web", "maxUnavailable: 1") + budget("db", "maxUnavailable: 1") +
      budget("agent", "maxUnavailable: 0"));
  const WhatIf drained = loaded.what_if({.drained = {.names = {"a"}}});
  CHECK(drained.pods.size() == 3);
  CHECK(drained.pods.all_placed());
  CHECK(drained.lost == std::vector<std::string>{"default/bare"});
  REQUIRE(drained.blocked_by.size() == 1);
  CHECK(drained.blocked_by[0].budget == "default/web");
  CHECK(drained.blocked_by[0].evictions == 2);
  CHECK(loaded.what_if({.deleted = {.names = {"a"}}}).blocked_by.empty());
}

TEST_CASE("pending pods are left alone and nobody is evicted, unless asked") {
  Loaded loaded(node("a", 2) + node("b", 2) +
                pod("web-0", "a", {.container = cpus(2), .spec = "priority: 5"}) +
                pod("low", "b", {.app = "low"}) + pod("pending", "", {.app = "pending"}));
  const WhatIfQuestion question = {.deleted = {.names = {"a"}}};
  CHECK(loaded.what_if(question).pods.size() == 1);
  CHECK(loaded.what_if(question).pods[0].status == Status::unschedulable);
  loaded.options.preempt = loaded.options.with_pending = true;
  const WhatIf answer = loaded.what_if(question);
  REQUIRE(answer.pods.size() == 2);
  CHECK(answer.pods[0].victims.size() == 1);
  CHECK(answer.pods[1].status == Status::unschedulable);
}

TEST_CASE("an applied DaemonSet makes no pod for a deleted node") {
  const WhatIf answer = Loaded(node("a", 4) + node("b", 4), workload("DaemonSet", "", kAgent))
                            .what_if({.deleted = {.names = {"a"}}});
  REQUIRE(answer.pods.size() == 1);
  CHECK(answer.pods[0].node == "b");
}

TEST_CASE("new nodes lose the room of their DaemonSets, even ones that set only limits") {
  CHECK(Loaded(full_node(), deployment(12)).what_if(kEnoughLikeA).nodes_added == 3);
  const Loaded loaded(full_node() + workload("DaemonSet", "", kAgent), deployment(12));
  const WhatIf answer = loaded.what_if(kEnoughLikeA);
  CHECK(answer.nodes_added == 4);
  CHECK(answer.pods.all_placed());
  CHECK(answer.stuck_pod.empty());
  CHECK(loaded.what_if({.like_node = "a", .count = 3}).pods.count(Status::placed) == 9);
}

TEST_CASE("a new node gets static pods, and daemon pods whose DaemonSet the input lacks") {
  const std::string residents =
      pod("agent-a", "a", kAgent, "DaemonSet") + pod("proxy-a", "a", {.app = "a"}, "Node");
  const WhatIfQuestion replace = {.deleted = {.names = {"a"}}, .like_node = "a"};
  CHECK(Loaded(node("a", 4) + residents, deployment(4)).what_if(replace).pods.count(Status::placed) == 2);
  const Loaded with_daemon_set(node("a", 4) + residents + workload("DaemonSet", "", kAgent), deployment(4));
  CHECK(with_daemon_set.what_if(replace).pods.count(Status::placed) == 2);
}

TEST_CASE("a new node has the volume limit of its pattern's CSINode") {
  const Loaded loaded(
      full_node() +
          object("apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: a}, "
                 "spec: {drivers: [{name: disk.example, nodeID: a, allocatable: {count: 1}}]}") +
          object("apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, "
                 "provisioner: disk.example, volumeBindingMode: WaitForFirstConsumer"),
      workload("StatefulSet",
               "replicas: 3, volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: "
               "disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]"));
  CHECK(loaded.what_if(kEnoughLikeA).nodes_added == 3);
}

TEST_CASE("a host port that a DaemonSet holds everywhere ends the search for a count, with a reason") {
  const std::string port = "ports: [{containerPort: 80, hostPort: 80}]";
  const Shape ingress = {.app = "ingress", .container = port};
  const WhatIf answer =
      Loaded(node("a", 4) + workload("DaemonSet", "", ingress) + pod("ingress-a", "a", ingress, "DaemonSet"),
             deployment(2, {.container = port}))
          .what_if(kEnoughLikeA);
  CHECK(answer.nodes_added == 0);
  CHECK(answer.stuck_pod.starts_with("default/web-"));
  CHECK(answer.stuck_message.starts_with("0/2 nodes are available: 2 node(s) didn't have free ports"));
  CHECK(answer.pods.count(Status::unschedulable) == 2);
}

TEST_CASE("six 1-CPU pods spread by host name over new 4-CPU nodes need two") {
  const std::string pattern = node("big", 4);
  const auto needed = [&](std::string_view more) {
    const Loaded loaded(object("apiVersion: v1, kind: Namespace, metadata: {name: default}"),
                        deployment(6, {.spec = spread_over("kubernetes.io/hostname", more)}));
    const WhatIf answer = loaded.what_if({.like_input = Input::from_bytes(pattern), .count = std::nullopt});
    CHECK(answer.pods.all_placed());
    return answer.nodes_added;
  };
  CHECK(needed("") == 2);
  CHECK(needed("minDomains: 5") == 5);
}

TEST_CASE("the count is the least that is enough") {
  for (int replicas = 0; replicas <= 30; replicas += 3) {
    CAPTURE(replicas);
    CHECK(Loaded(full_node(), deployment(replicas)).what_if(kEnoughLikeA).nodes_added == (replicas + 3) / 4);
  }
}

TEST_CASE("a pod that no number of nodes helps does not hide what the others need") {
  const WhatIf answer =
      Loaded(full_node(), deployment(9) + pod("huge", "", {.app = "huge", .container = cpus(5)}))
          .what_if(kEnoughLikeA);
  CHECK(answer.nodes_added == 3);
  CHECK(answer.stuck_pod == "default/huge");
}

TEST_CASE("a gang gets as many new nodes as it needs at once") {
  std::string members;
  for (int i = 0; i < 5; ++i) {
    members += pod(fmt::format("rank-{}", i), "",
                   {.app = "train, kueue.x-k8s.io/pod-group-name: train",
                    .container = cpus(3),
                    .metadata = "annotations: {kueue.x-k8s.io/pod-group-total-count: '5'}"},
                   "");
  }
  CHECK(Loaded(full_node(), members).what_if(kEnoughLikeA).nodes_added == 5);
}

TEST_CASE("a copy of a cordoned node is not cordoned") {
  const Loaded loaded(
      node("a", 4, "",
           "unschedulable: true, taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]"),
      deployment(1));
  CHECK(loaded.what_if({.like_node = "a"}).pods[0].node == "a-new-1");
}

TEST_CASE("a what-if that names nothing is refused") {
  const Loaded loaded(node("a", 4));
  CHECK_THROWS_AS(loaded.what_if({.drained = {.names = {"b"}}}), Error);
  CHECK_THROWS_AS(loaded.what_if({.deleted = {.selectors = {"zone=x"}}}), Error);
  CHECK_THROWS_AS(loaded.what_if({.deleted = {.selectors = {""}}}), Error);
  CHECK_THROWS_AS(loaded.what_if({.like_node = "a", .count = 1'000'000}), Error);
  CHECK_THROWS_AS(fail_each(loaded.cluster, "zone"), Error);
  CHECK(loaded.cluster.node_count() == 1);
}

TEST_CASE("each scenario equals deleting its nodes" * doctest::test_suite("concurrent")) {
  std::string state;
  for (int i = 0; i < 24; ++i) {
    const std::string name = fmt::format("n{}", i);
    state += node(name, 4 + i % 3, fmt::format("zone: z{}, rack: r{}", i % 3, i % 7));
    state += pod("web-" + name, name, {.spec = spread_over("zone")});
    state += pod("job-" + name, name, {.app = "job", .container = cpus(1 + i % 4)},
                 i % 5 == 0 ? "" : "ReplicaSet");
  }
  for (const int threads : {1, 4}) {
    const Loaded loaded(state, deployment(2, {.app = "new"}), {.threads = threads});
    std::size_t unplaced = 0;
    for (const std::string label : {"rack", "kubernetes.io/hostname"}) {
      for (const Scenario& scenario : fail_each(loaded.cluster, label, {.options = loaded.options})) {
        CAPTURE(scenario.value);
        const WhatIf alone = loaded.what_if({.deleted = {.selectors = {label + "=" + scenario.value}}});
        CHECK(scenario.nodes == alone.nodes_deleted);
        CHECK(scenario.displaced == alone.displaced_from.size());
        CHECK(scenario.lost == alone.lost.size());
        CHECK(scenario.unplaced == alone.pods.count(Status::unschedulable));
        const WhatIf failed = loaded.what_if({.failed = {.selectors = {label + "=" + scenario.value}}});
        CHECK(scenario.unplaced_in_outage == failed.pods.count(Status::unschedulable));
        unplaced += scenario.unplaced;
      }
    }
    CHECK(unplaced > 0);
    CHECK(loaded.cluster.self_check().empty());
  }
}

TEST_CASE("an error in a scenario reaches the caller and changes nothing" *
          doctest::test_suite("concurrent")) {
  std::stop_source stop;
  stop.request_stop();
  for (const int threads : {1, 4}) {
    Loaded loaded(full_node() + node("b", 4) + node("c", 4), {}, {.threads = threads});
    loaded.options.control.stop = stop.get_token();
    CHECK_THROWS_WITH_AS(fail_each(loaded.cluster, "kubernetes.io/hostname", {.options = loaded.options}),
                         "the question was stopped before it had an answer", Error);
    CHECK(loaded.cluster.node_count() == 3);
    CHECK(loaded.cluster.self_check().empty());
  }
}

}  // namespace
}  // namespace stowage::questions_test
