#include <doctest/doctest.h>

#include "kube/input/error.h"
#include "tests/perf/test_case.h"

namespace stowage::perf {
namespace {

constexpr const char* kMeasuredOp = "{opcode: createPods, count: 1, collectMetrics: true}";

TEST_CASE("a filter requires and forbids labels") {
  const std::vector<std::string> labels = {"performance", "short"};
  for (const char* filter : {"", "performance", "+short,performance", "-slow", "short,-slow"}) {
    CHECK_MESSAGE(Selection(filter, "").accepts_labels(labels), filter);
  }
  for (const char* filter : {"slow", "-short", "performance,+slow", "performance,-short"}) {
    CHECK_FALSE_MESSAGE(Selection(filter, "").accepts_labels(labels), filter);
  }
  CHECK_THROWS_AS(Selection("short,-", ""), std::invalid_argument);
}

TEST_CASE("a pattern matches the whole name, or part by part") {
  const std::string name = "Unschedulable/5kNodes/100Init";
  for (const char* pattern :
       {"", "5kNodes", "able/5k", "^Unschedulable$", "^Un/Nodes$", "x|Init$", "[/]100"}) {
    CHECK_MESSAGE(Selection("", pattern).accepts_name(name), pattern);
  }
  for (const char* pattern : {"Basic", "^5kNodes", "Unschedulable/500", "Un/5k/100/more"}) {
    CHECK_FALSE_MESSAGE(Selection("", pattern).accepts_name(name), pattern);
  }
  CHECK_THROWS_AS(Selection("", "a("), std::invalid_argument);
}

TEST_CASE("a workload has its own labels and its test case's") {
  const std::string text = std::string("- {name: A, labels: [x], workloadTemplate: [") + kMeasuredOp +
                           "], workloads: [{name: one, labels: [z]}, {name: two}]}";
  CHECK(read_suite(text, "c.yaml", Selection("x", "")).size() == 2);
  CHECK(read_suite(text, "c.yaml", Selection("x,z", "")).at(0).name == "A/one");
  CHECK(read_suite(text, "c.yaml", Selection("-z", "")).at(0).name == "A/two");
}

TEST_CASE("parameters override values, and pod sets count as one op each") {
  const Workload workload = read_test_case(
      "{opcode: createPodSets, countParam: $sets, namespacePrefix: team, createPodsOp: {count: 9, "
      "countParam: $pods}},"
      "{opcode: sleep, durationParam: $pause}, {opcode: createPods, count: 3, collectMetrics: true}",
      "params: {sets: 2, pods: 5, pause: 1m1.5s}");
  REQUIRE(workload.ops.size() == 4);
  CHECK(std::get<op::CreatePods>(workload.ops[1].action).ns.str() == "team-1");
  CHECK(std::get<op::CreatePods>(workload.ops[1].action).count == 5);
  CHECK(std::get<op::Sleep>(workload.ops[2].action).duration.count() == 61'500'000'000);
  CHECK(std::get<op::CreatePods>(workload.ops[3].action).ns.str() == "namespace-3");
}

TEST_CASE("a mistake in a configuration is refused before anything runs") {
  struct Row {
    std::string op;
    const char* message;
    const char* workload = "";
  };
  const Row rows[] = {
      {"{opcode: createPod}", "workloadTemplate[0].opcode: unknown opcode"},
      {"{opcode: createPods, cuont: 1}", "workloadTemplate[0].cuont: unknown field"},
      {"{opcode: createPods, countParam: $n}", "the parameter \"n\" is missing"},
      {"{opcode: createPods, countParam: pods}", "written as $name", "params: {pods: 1}"},
      {"{opcode: barrier}", "params.pods: no op uses", "params: {pods: 1}"},
      {"{opcode: barrier}", "treshold: unknown field", "treshold: 1"},
      {"{opcode: createPods, count: -1}", "count: must be from 0"},
      {"{opcode: createNodes, count: 1000001}", "more than 1,000,000 nodes"},
      {"{opcode: createPodSets, count: 4000, namespacePrefix: a, createPodsOp: {count: 4000}}",
       "more than 10,000,000 pods"},
      {"{opcode: createPods, count: 1, podTemplatePath: absent.yaml}", "podTemplatePath: "},
      {"{opcode: createPods, count: 1, podTemplatePath: node.yaml}", "this op needs a Pod"},
      {"{opcode: createPods, namespace: Shop}", "not a valid name"},
      {"{opcode: createPods, collectMetrics: true, skipWaitToCompletion: true}", "goes with neither"},
      {"{opcode: createPods, steadyState: true}", "needs a duration"},
      {"{opcode: sleep, duration: soon}", "must be a duration"},
      {"{opcode: churn, mode: recreate, templatePaths: [pod.yaml]}", "needs a number"},
      {"{opcode: barrier, stageRequirement: Running}", "Scheduled or Attempted"},
      {"{opcode: createNodes, uniqueNodeLabelStrategy: {labelKey: a}, nodeAllocatableStrategy: {}}",
       "one node strategy"},
      {"{opcode: stopCollectingMetrics}", "no startCollectingMetrics"},
      {"{opcode: startCollectingMetrics, namespaces: [a]}", "already being collected"},
  };
  for (const Row& row : rows) {
    CAPTURE(row.op);
    CHECK_THROWS_WITH_AS(read_test_case(row.op + "," + kMeasuredOp, row.workload),
                         doctest::Contains(row.message), kube::InputError);
  }
  CHECK_THROWS_WITH(read_test_case("{opcode: barrier}"), doctest::Contains("no op collects metrics"));
  CHECK_THROWS_WITH(read_suite("kind: Pod", "c.yaml", Selection("", "")),
                    doctest::Contains("a list of test cases"));
}

TEST_CASE("a workload's gates win over its test case's, and one that is not known is passed over") {
  const Workload workload =
      read_test_case(kMeasuredOp, "featureGates: {DRADeviceTaints: false}",
                     "featureGates: {DRADeviceTaints: true, DRAConsumableCapacity: true, Any: true}");
  CHECK_FALSE(workload.configuration.release.device_taints);
  CHECK(workload.configuration.release.consumable_capacity);
}

TEST_CASE("a template is read as leniently as upstream reads it") {
  const auto source = std::make_shared<const ObjectTemplate>(R"(
metadata: {generateName: a-, labels: {Shard: {{ .Index }}}}
spec:
  containers: [{name: main, image: app}]
  topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, NodeTaintsPolicy: Honor}
)",
                                                             "pod.yaml", ObjectTemplate::Syntax::go_template);
  const Draft draft = Drafter(source, 9, model::Kind::Pod).make(7);
  CHECK(draft.object->labels == Labels{{"Shard", "7"}});
  CHECK(static_cast<const model::Pod&>(*draft.object)
            .spec->topology_spread_constraints.at(0)
            .honor_node_taints);
  CHECK(draft.generate_name == "a-");
}

}  // namespace
}  // namespace stowage::perf
