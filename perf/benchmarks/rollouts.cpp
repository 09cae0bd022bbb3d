// Applying workloads through the controllers. An item is a pod, and loading the manifests is timed too.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <string>

#include "stowage/cluster.h"

namespace stowage::perf {
namespace {

struct RolloutShape {
  const char* kind;
  int workloads;
  int replicas;  // Of a DaemonSet: the nodes.
  bool is_upgrade = true;
  bool controllers = true;

  int pods() const { return workloads * replicas; }
  bool is_daemon_set() const { return std::string_view(kind) == "DaemonSet"; }

  // One pod at a time, which takes the most steps.
  std::string release(int version) const {
    const std::string count = is_daemon_set() ? "" : fmt::format(R"("replicas":{},)", replicas);
    const char* strategy = std::string_view(kind) == "Deployment"
                               ? R"("strategy":{"rollingUpdate":{"maxSurge":1,"maxUnavailable":0}},)"
                               : "";
    std::string text;
    for (int i = 0; i < workloads; ++i) {
      text += fmt::format(
          R"({{"apiVersion":"apps/v1","kind":"{0}","metadata":{{"name":"app{1}"}},"spec":{{{2}{3})"
          R"("selector":{{"matchLabels":{{"app":"app{1}"}}}},"template":{{"metadata":{{"labels":{{"app":"app{1}"}}}},)"
          R"("spec":{{"containers":[{{"name":"c","image":"app:{4}","resources":{{"requests":{{"cpu":"100m"}}}}}}]}}}}}}}})"
          "\n",
          kind, i, count, strategy, version);
    }
    return text;
  }
};

void roll_out(benchmark::State& state, const RolloutShape& shape) {
  constexpr int kNodes = 1'000;
  Cluster cluster({.apply = {.controllers = shape.controllers}});
  for (int i = 0; i < (shape.is_daemon_set() ? shape.replicas : kNodes); ++i) {
    const std::string name = fmt::format("node{}", i);
    cluster.put(
        Node{.name = name, .labels = {{"kubernetes.io/hostname", name}}, .allocatable = {{"cpu", "16"}}});
  }
  const std::string first = shape.release(1);
  const std::string second = shape.release(2);
  if (shape.is_upgrade) cluster.place(cluster.load(Input::from_bytes(first, Input::Role::apply)));
  for ([[maybe_unused]] auto iteration : state) {
    Transaction trial = cluster.trial();
    const Placements rows = trial.place(trial.load(Input::from_bytes(second, Input::Role::apply)));
    if (std::cmp_not_equal(rows.count(Status::placed), shape.pods()))
      state.SkipWithError("not every pod was placed");
  }
  state.SetItemsProcessed(state.iterations() * shape.pods());
}

[[maybe_unused]] const bool kRolloutsRegistered = [] {
  const std::pair<const char*, RolloutShape> shapes[] = {
      {"many_deployments/small", {"Deployment", 400, 5}},
      {"many_deployments/large", {"Deployment", 4'000, 5}},
      {"one_deployment/small", {"Deployment", 1, 300}},
      {"one_deployment/large", {"Deployment", 1, 3'000}},
      {"stateful_set/small", {"StatefulSet", 1, 300}},
      {"stateful_set/large", {"StatefulSet", 1, 3'000}},
      {"daemon_set/small", {"DaemonSet", 1, 300}},
      {"daemon_set/large", {"DaemonSet", 1, 3'000}},
      {"new_deployments/with_controllers", {"Deployment", 1'000, 20, false, true}},
      {"new_deployments/without", {"Deployment", 1'000, 20, false, false}},
      {"new_stateful_sets/with_controllers", {"StatefulSet", 1'000, 20, false, true}},
      {"new_stateful_sets/without", {"StatefulSet", 1'000, 20, false, false}}};
  for (const auto& [name, shape] : shapes) {
    benchmark::RegisterBenchmark(fmt::format("rollout/{}", name).c_str(), roll_out, shape)
        ->Unit(benchmark::kMillisecond)
        ->UseRealTime();
  }
  return true;
}();

}  // namespace
}  // namespace stowage::perf
