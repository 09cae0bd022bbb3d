#include "perf/scheduler_perf/run.h"

#include <doctest/doctest.h>

#include "kube/input/document.h"
#include "tests/perf/test_case.h"

namespace stowage::perf {
namespace {

constexpr const char* kFivePods =
    "{opcode: createNodes, count: 2}, {opcode: createPods, count: 5, collectMetrics: true}";

TEST_CASE("throughput is pods over wall time, sampled each simulated second") {
  using std::chrono::milliseconds;
  const WallClock::time_point start;
  Collector collector({.namespaces = {"test"}, .selector = {{"kind", "measured"}}}, {}, start);
  model::Pod pod;
  pod.ns = "test";
  pod.labels = {{"kind", "measured"}};
  const auto record = [&](AttemptResult result, int wall, int simulated) {
    collector.record(pod, result, start + milliseconds(wall - 1), start + milliseconds(wall),
                     milliseconds(simulated));
  };
  record(AttemptResult::scheduled, 5, 500);
  record(AttemptResult::scheduled, 10, 1000);
  record(AttemptResult::unschedulable, 20, 2500);
  record(AttemptResult::scheduled, 30, 9000);
  record(AttemptResult::scheduled, 35, 9003);
  pod.labels.clear();
  record(AttemptResult::scheduled, 40, 9006);

  const Measurement measured = collector.finish(start + milliseconds(40));
  CHECK(measured.pods_per_second.average == doctest::Approx(100));
  CHECK(measured.pods_per_second.p50 == doctest::Approx(100));
  CHECK(measured.pods_per_second.p99 == doctest::Approx(200));
  CHECK(measured.attempts_that_were(AttemptResult::scheduled).count == 5);
  CHECK(measured.attempts_that_were(AttemptResult::unschedulable).milliseconds.average == doctest::Approx(1));
}

TEST_CASE("a threshold must be strictly beaten") {
  Measurement measured{.pods_per_second = {.average = 100}};
  measured.attempts[0] = {1, {.average = 2}};
  const auto verdict = [&](Threshold threshold) {
    Outcome outcome{.threshold = std::move(threshold), .measurements = {measured}};
    judge(outcome);
    return std::string(name_of(outcome.verdict));
  };
  CHECK(verdict({0}) == "ran");
  CHECK(verdict({99}) == "passed");
  CHECK(verdict({100}) == "missed");
  CHECK(verdict({3, kAttemptMetric, {{"result", "scheduled"}}, true}) == "passed");
  CHECK(verdict({2, kAttemptMetric, {}, true}) == "missed");
  CHECK(verdict({3, kAttemptMetric, {{"result", "error"}}, true}) == "unchecked");
  CHECK(verdict({3, "heap_memory_usage"}) == "unchecked");
}

TEST_CASE("the JSON has upstream's data items") {
  const Workload workload =
      read_test_case(kFivePods, "threshold: 1e15, featureGates: {SchedulerQueueingHints: true}");
  const kube::Document json =
      kube::Document::parse_json(to_json({run_workload(workload)}, notes_on({workload})), "");
  CHECK(json.root()["version"].json() == R"("v1")");
  std::vector<std::string> series;
  for (const kube::Value item : json.root()["dataItems"].items()) {
    series.push_back(item["unit"].json() + item["labels"].json());
    for (const char* key : {"Average", "Perc50", "Perc90", "Perc95", "Perc99"})
      CHECK(item["data"][key].number() > 0);
  }
  REQUIRE(series.size() == 2);
  CHECK(series[0] == R"("pods/s"{"Metric":"SchedulingThroughput",)"
                     R"("Name":"BenchmarkPerfScheduling/Case/one/namespace-1","result":"not applicable"})");
  CHECK(series[1] == R"("ms"{"Metric":"scheduler_scheduling_attempt_duration_seconds",)"
                     R"("Name":"BenchmarkPerfScheduling/Case/one/namespace-1","result":"scheduled"})");
  CHECK(text_of(json.root()["workloads"].json()) == doctest::Contains(R"("status":"missed")"));
  CHECK(text_of(json.root()["notes"].json()) == doctest::Contains("featureGates"));
}

TEST_CASE("a workload runs with its scheduler configuration") {
  const Outcome outcome =
      run_workload(read_test_case(kFivePods, "", "schedulerConfigPath: other-scheduler.yaml"));
  CHECK(outcome.verdict == Verdict::failed);
  CHECK(text_of(outcome.reason) == doctest::Contains("op 1 (createPods): 0 of 5 pods"));
  CHECK(text_of(outcome.reason) == doctest::Contains("no profile has its schedulerName"));
}

TEST_CASE("pods get the devices that earlier claims leave, and give them back") {
  const auto run = [](int pods, const std::string& mode) {
    return run_workload(read_test_case(R"(
        {opcode: createNodes, count: 3, nodeTemplatePath: node.yaml},
        {opcode: createResourceDriver, driverName: gpu.example.com, nodes: 'node-[01]', maxClaimsPerNode: 2},
        {opcode: createAny, templatePath: device-class.yaml},
        {opcode: createResourceClaims, count: 1, namespace: init, templatePath: device-claim.yaml},
        {opcode: allocResourceClaims, namespace: init},
        {opcode: createAny, namespace: test, templatePath: device-claim-template.yaml},
        {opcode: createPods, namespace: test, podTemplatePath: claiming-pod.yaml, collectMetrics: true, count: )" +
                                       std::to_string(pods) + mode + "}"));
  };
  const Outcome steady = run(3, ", steadyState: true, duration: 1s");
  REQUIRE_MESSAGE(steady.verdict == Verdict::ran, steady.reason);
  CHECK(steady.measurements.at(0).attempts[0].count > 300);
  const Outcome too_many = run(4, "");
  CHECK(text_of(too_many.reason) == doctest::Contains("3 of 4 pods"));
  CHECK(text_of(too_many.reason) == doctest::Contains("cannot allocate all claims"));
}

TEST_CASE("a steady state in which no pod gets a node fails, and says why") {
  const Outcome outcome = run_workload(read_test_case(R"(
      {opcode: createNodes, count: 1},
      {opcode: createAny, namespace: test, templatePath: device-claim-template.yaml},
      {opcode: createPods, namespace: test, podTemplatePath: claiming-pod.yaml, collectMetrics: true, count: 2,
       steadyState: true, duration: 1s})"));
  CHECK(outcome.verdict == Verdict::failed);
  CHECK(text_of(outcome.reason) == doctest::Contains("device class gpu does not exist"));
}

TEST_CASE("equal nodes fill evenly, so that pods can join those that came before") {
  // With one pod each, both nodes score 0. Piling up on one would leave no room for the followers.
  const Outcome outcome = run_workload(read_test_case(R"(
      {opcode: createNodes, count: 2, nodeTemplatePath: tiny-node.yaml},
      {opcode: createPods, count: 75, namespace: test, podTemplatePath: leader-pod.yaml},
      {opcode: createPods, count: 75, podTemplatePath: follower-pod.yaml, collectMetrics: true})"));
  CHECK_MESSAGE(outcome.verdict == Verdict::ran, outcome.reason);
}

TEST_CASE("the project's own workloads run, with and without the cache") {
  const std::string path = STOWAGE_SOURCE_DIR "/perf/workloads/performance-config.yaml";
  CHECK(read_suite(kube::read_file(path), path, Selection("performance", "")).size() == 3);
  const std::vector<Workload> workloads = read_suite(kube::read_file(path), path, Selection("short", ""));
  REQUIRE(workloads.size() == 3);
  for (const Workload& workload : workloads) {
    const Outcome cached = run_workload(workload);
    const Outcome plain = run_workload(workload, {.use_cache = false});
    REQUIRE_MESSAGE(cached.verdict == Verdict::ran, cached.reason);
    CHECK(cached.measurements.at(0).pods >= 10);
    CHECK(cached.measurements.at(0).attempts_that_were(AttemptResult::unschedulable).count ==
          plain.measurements.at(0).attempts_that_were(AttemptResult::unschedulable).count);
  }
}

}  // namespace
}  // namespace stowage::perf
