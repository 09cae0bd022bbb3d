#include "perf/scheduler_perf/executor.h"

#include <doctest/doctest.h>

#include "engine/cluster/pod_index.h"
#include "perf/scheduler_perf/failure.h"
#include "tests/perf/test_case.h"

namespace stowage::perf {
namespace {

// Runs ops within one measurement of the namespace `test`. The templates' nodes have room for two of their
// pods.
struct Played {
  explicit Played(const std::string& ops)
      : workload(read_test_case("{opcode: startCollectingMetrics, namespaces: [test]}," + ops +
                                    ", {opcode: stopCollectingMetrics}",
                                "", "defaultPodTemplatePath: pod.yaml")),
        executor(workload.configuration, {}, [] {}) {
    for (const Op& op : workload.ops) executor.run(op);
  }

  std::int64_t milliseconds() const { return executor.simulation().now() / std::chrono::milliseconds(1); }
  const Measurement& measured() const { return executor.measurements().at(0); }
  std::size_t failures() const { return measured().attempts_that_were(AttemptResult::unschedulable).count; }
  const engine::PodRecord& pod(const Symbol& name) { return *executor.cluster().find_pod("test", name); }
  std::string node_label(const Symbol& node, const Symbol& key) {
    const Symbol* value = model::find(executor.cluster().find_node(node)->node->labels, key);
    return value == nullptr ? "none" : value->str();
  }

  Workload workload;
  Executor executor;
};

std::string nodes_op(int count) {
  return "{opcode: createNodes, nodeTemplatePath: node.yaml, count: " + std::to_string(count) + "},";
}

TEST_CASE("each attempt takes 3 ms, and only the pods in scope are measured") {
  Played played(nodes_op(5) +
                "{opcode: createPods, count: 4}, {opcode: createPods, count: 6, namespace: test}");
  CHECK(played.milliseconds() == 30);
  CHECK(played.measured().pods == 6);
  CHECK(played.measured().attempts_that_were(AttemptResult::scheduled).count == 10);
}

TEST_CASE("a failed pod returns after a change and its backoff") {
  Played played(nodes_op(1) + R"(
      {opcode: createPods, count: 2, namespace: old},
      {opcode: createPods, count: 1, namespace: test, skipWaitToCompletion: true},
      {opcode: barrier, stageRequirement: Attempted},
      {opcode: deletePods, namespace: old, deletePodsPerSecond: 10, skipWaitToCompletion: true},
      {opcode: barrier})");
  CHECK(played.failures() == 1);
  CHECK(played.milliseconds() == 6 + 1000 + 3);
  CHECK(played.executor.cluster().pod_count() == 1);
}

TEST_CASE("with no change, a failed pod returns only after five minutes") {
  const std::string stuck = "{opcode: createPods, count: 1, skipWaitToCompletion: true},";
  CHECK(Played(stuck + "{opcode: sleep, duration: 5m}").failures() == 1);
  CHECK(Played(stuck + "{opcode: sleep, duration: 6m}").failures() == 2);
}

TEST_CASE("a wait that cannot end fails with the scheduler's message") {
  const std::string ops = nodes_op(1) + "{opcode: createPods, count: 3, namespace: test}";
  CHECK_THROWS_WITH_AS(Played{ops}, doctest::Contains("2 of 3 pods in test were scheduled"), WorkloadFailure);
  CHECK_THROWS_WITH(Played{ops}, doctest::Contains("pod-2: 0/1 nodes are available: 1 Insufficient cpu."));
}

TEST_CASE("a preemptor is nominated, and placed once its victims are gone") {
  const std::string urgent =
      "{opcode: createPods, count: 1, namespace: test, podTemplatePath: urgent-pod.yaml}";
  Played played(nodes_op(1) + "{opcode: createPods, count: 2}," + urgent);
  CHECK(played.failures() == 1);
  CHECK(played.milliseconds() == 6 + 1000 + 3);
  CHECK(played.executor.cluster().pod_count() == 2);

  // No kubelet ends a victim that has a grace period.
  CHECK_THROWS_WITH(
      Played{nodes_op(1) + "{opcode: createPods, count: 2, podTemplatePath: graceful-pod.yaml}," + urgent},
      doctest::Contains("a terminating pod on the nominated node"));
}

TEST_CASE("a deleted pod stays if it has a finalizer, or a node and a grace period") {
  struct Row {
    std::string file;
    bool bound;
    bool stays;
  };
  for (const Row& row : {Row{"pod.yaml", true, false}, Row{"graceful-pod.yaml", true, true},
                         Row{"graceful-pod.yaml", false, false}, Row{"finalized-pod.yaml", false, true}}) {
    CAPTURE(row.file);
    Played played(nodes_op(1) + "{opcode: createPods, count: 1, namespace: test, podTemplatePath: " +
                  row.file + (row.bound ? "}," : ", skipWaitToCompletion: true},") +
                  "{opcode: deletePods, namespace: test}, {opcode: sleep, duration: 1s}");
    CHECK(played.measured().pods == (row.bound ? 1 : 0));
    REQUIRE(played.executor.cluster().pod_count() == (row.stays ? 1 : 0));
    if (row.stays) CHECK(played.executor.cluster().pods().front()->pod->terminating);
  }
}

TEST_CASE("deletePods takes the pods that its selector matches, at its pace") {
  Played played(nodes_op(3) + R"({opcode: createPods, count: 6, namespace: test},
      {opcode: deletePods, namespace: test, labelSelector: {parity: odd}, deletePodsPerSecond: 2})");
  CHECK(played.milliseconds() == 18 + 1500);
  CHECK(played.executor.cluster().pod_count() == 3);
  CHECK(played.pod("pod-4").node != nullptr);
}

TEST_CASE("churn acts at each tick") {
  const auto nodes_after = [](const std::string& churn, const std::string& time) {
    return Played("{opcode: churn, templatePaths: [unnamed-node.yaml], " + churn +
                  "}, {opcode: sleep, duration: " + time + "}")
        .executor.cluster()
        .node_count();
  };
  CHECK(nodes_after("mode: create", "499ms") == 0);
  CHECK(nodes_after("mode: create", "5s") == 10);
  CHECK(nodes_after("mode: create, number: 3", "5s") == 3);
  const std::string recreate = "mode: recreate, number: 2, intervalMilliseconds: 1000";
  std::string counts;
  for (const char* time : {"1s", "2s", "3s", "4s", "5s"})
    counts += std::to_string(nodes_after(recreate, time));
  CHECK(counts == "12101");
}

TEST_CASE("a gated pod counts as attempted, and is tried once an update lifts its gate") {
  Played played(nodes_op(1) + R"(
      {opcode: createPods, count: 2, namespace: test, podTemplatePath: gated-pod.yaml, skipWaitToCompletion: true},
      {opcode: barrier, stageRequirement: Attempted},
      {opcode: updateAny, count: 2, namespace: test, templatePath: pod.yaml, updatePerSecond: 1},
      {opcode: barrier})");
  CHECK(played.failures() == 0);
  CHECK(played.milliseconds() == 2003);
  CHECK(played.measured().pods == 2);
}

TEST_CASE("an update replaces the object, and a resize only its resources") {
  const std::string start = nodes_op(1) + "{opcode: createPods, count: 1, namespace: test},";
  const std::string shrink = "{opcode: updateAny, namespace: test, templatePath: small-pod.yaml";
  Played replaced(start + shrink + "}, {opcode: updateAny, templatePath: node.yaml}");
  CHECK(replaced.pod("pod-0").pod->labels.empty());
  CHECK(replaced.node_label("node-0", "kubernetes.io/hostname") == "none");

  Played resized(start + shrink + ", subresources: [resize]}");
  CHECK(resized.pod("pod-0").pod->labels.size() == 1);
  CHECK(resized.pod("pod-0").node->usage.cpu_milli.requested == 1);
  CHECK(resized.node_label("node-0", "kubernetes.io/hostname") == "node-0");
}

TEST_CASE("a request that the API server would refuse fails the workload") {
  CHECK_THROWS_WITH_AS(Played{nodes_op(1) + nodes_op(1) + "{opcode: barrier}"}, "Node node-0 already exists",
                       WorkloadFailure);
  CHECK_THROWS_WITH(Played{"{opcode: updateAny, templatePath: node.yaml}"}, "Node node-0 does not exist");
  CHECK_THROWS_WITH(Played{"{opcode: barrier, namespaces: [absent]}"},
                    doctest::Contains("unknown namespace"));
}

TEST_CASE("node strategies label nodes or give them a CSINode") {
  const std::string three = "{opcode: createNodes, count: 3, nodeTemplatePath: node.yaml, ";
  Played rotated(three + "labelNodePrepareStrategy: {labelKey: zone, labelValues: [a, b]}}");
  CHECK(rotated.node_label("node-0", "zone") + rotated.node_label("node-1", "zone") +
            rotated.node_label("node-2", "zone") ==
        "aba");

  Played unique(three + "uniqueNodeLabelStrategy: {labelKey: id}}");
  CHECK(unique.node_label("node-0", "id") != unique.node_label("node-1", "id"));

  Played limited(three + R"(nodeAllocatableStrategy: {csiNodeAllocatable: {disk.example.com: {count: 1}}}},
      {opcode: createPods, count: 4, namespace: test, skipWaitToCompletion: true,
       persistentVolumeTemplatePath: volume.yaml, persistentVolumeClaimTemplatePath: claim.yaml},
      {opcode: barrier, stageRequirement: Attempted})");
  CHECK(limited.measured().pods == 3);
  CHECK(limited.pod("pod-2").pod->spec->volumes.at(0).source.id.str() == "pvc-2");
  CHECK(limited.executor.cluster()
            .objects()
            .find<model::PersistentVolumeClaim>("test", "pvc-2")
            ->volume_name.str() == "test-vol-2");
}

TEST_CASE("namespaces get their template's labels and their name") {
  Played played("{opcode: createNamespaces, prefix: team, count: 2, namespaceTemplatePath: namespace.yaml}");
  CHECK(played.executor.cluster().objects().namespace_labels("team-1") ==
        Labels{{"tier", "gold"}, {"kubernetes.io/metadata.name", "team-1"}});
}

TEST_CASE("pods in many namespaces share a term that names its namespaces") {
  Played played(
      "{opcode: createPodSets, count: 3, namespacePrefix: team, createPodsOp: "
      "{count: 1, podTemplatePath: follower-pod.yaml, skipWaitToCompletion: true}}");
  const engine::Cluster& cluster = played.executor.cluster();
  model::Pod leader;
  leader.ns = "test";
  leader.labels = {{"leader", "0"}};
  std::vector<std::size_t> owners;
  cluster.pod_index().for_each_term_selecting(leader, cluster.objects(), [&](const engine::OwnedTerm& term) {
    owners.push_back(term.owners.pods.size());
  });
  CHECK(owners == std::vector<std::size_t>{3});
}

TEST_CASE("a steady state repeats until its time is up") {
  Played played(nodes_op(1) +
                R"({opcode: createPods, count: 2, namespace: test, steadyState: true, duration: 300ms,
                                  podTemplatePath: graceful-pod.yaml})");
  CHECK(played.measured().pods == 100);
  CHECK(played.executor.cluster().pod_count() == 0);
}

}  // namespace
}  // namespace stowage::perf
