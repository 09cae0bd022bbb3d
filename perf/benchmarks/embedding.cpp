// What a control plane that embeds stowage does, through the public API, on a cluster at work.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <thread>

#include "api/session/call.h"
#include "engine/probe.h"
#include "perf/benchmarks/shapes.h"

namespace stowage::perf {
namespace {

constexpr std::size_t kEmbeddedNodes = 5'000;

class RunningCluster {
 public:
  RunningCluster() : scenario_(make_running_scenario(kEmbeddedNodes)) {
    const api::Call call(cluster, api::Intent::change);
    for (const model::ObjectRef& object : scenario_.objects) call.cluster().put(object);
    for (const model::NodeRef& node : scenario_.nodes) call.cluster().put_node(node);
    for (const model::PodRef& pod : scenario_.running) call.cluster().put_pod(pod);
    call.cluster().renumber();
  }

  // Adds waiting replicas of pods that run, and returns their names.
  std::vector<std::string> add_waiting(std::size_t count) {
    const api::Call call(cluster, api::Intent::change);
    std::vector<std::string> names;
    for (std::size_t i = 0; i < count; ++i) {
      auto pod = std::make_shared<model::Pod>(*scenario_.running[i * scenario_.running.size() / count]);
      pod->name = model::Symbol(fmt::format("waiting-{}", i));
      pod->uid = pod->node_name = {};
      pod->status = {};
      names.push_back(pod->full_name());
      call.cluster().put_pod(std::move(pod));
    }
    return names;
  }

  Cluster cluster;

 private:
  Scenario scenario_;
};

// Each node once, from cold caches.
void remove_node_and_roll_back(benchmark::State& state) {
  RunningCluster running;
  const std::vector<std::string> nodes = running.cluster.nodes();
  std::size_t next = 0;
  std::size_t placed = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const std::string& node = nodes[next++];
    Transaction trial = running.cluster.trial();
    const Batch displaced = trial.displace(node);
    trial.remove("Node", "", node);
    placed += trial.place(displaced).count(Status::placed);
  }
  state.SetItemsProcessed(state.iterations());
  state.counters["placed"] =
      benchmark::Counter(static_cast<double>(placed), benchmark::Counter::kAvgIterations);
}
BENCHMARK(remove_node_and_roll_back)
    ->Name("embedding/remove_node_and_roll_back")
    ->Iterations(kEmbeddedNodes)
    ->Unit(benchmark::kMicrosecond)
    ->UseRealTime();

void add_node_and_place(benchmark::State& state) {
  RunningCluster running;
  const std::vector<std::string> pods = running.add_waiting(state.max_iterations);
  std::size_t next = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const std::string name = fmt::format("added-{}", next);
    running.cluster.put(Node{.name = name,
                             .labels = {{kHostLabel, name}, {kZoneLabel, "zone-0"}},
                             .allocatable = {{"cpu", "32"}, {"memory", "128Gi"}}});
    benchmark::DoNotOptimize(running.cluster.place(pods[next++]));
  }
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(add_node_and_place)
    ->Name("embedding/add_node_and_place")
    ->Iterations(300)
    ->Unit(benchmark::kMicrosecond)
    ->UseRealTime();

// A planner's move: take a pod off its node, find its best one, and put it back. It goes through all pods in
// turn.
void trial_moves(benchmark::State& state) {
  RunningCluster running;
  const api::Call call(running.cluster, api::Intent::change);
  std::vector<engine::PodId> pods;
  for (const engine::PodRecord* record : call.cluster().pods()) pods.push_back(record->id);
  engine::Probe probe(call.scheduler(), pods);
  std::size_t next = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const engine::PodId pod = pods[next++ % pods.size()];
    const engine::NodeIndex home = call.cluster().pod(pod).node->index;
    probe.lift(pod);
    benchmark::DoNotOptimize(probe.best());
    probe.put(home);
  }
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(trial_moves)->Name("embedding/trial_moves")->Unit(benchmark::kMicrosecond)->UseRealTime();

void concurrent_readers(benchmark::State& state, int thread_count) {
  constexpr int kRounds = 50;
  RunningCluster running;
  const std::vector<std::string> pods = running.add_waiting(100);
  const auto ask = [&] {
    std::vector<std::jthread> threads;
    threads.reserve(thread_count);
    for (int i = 0; i < thread_count; ++i) {
      threads.emplace_back([&] {
        for (int round = 0; round < kRounds / thread_count; ++round) {
          for (const std::string& pod : pods) benchmark::DoNotOptimize(running.cluster.feasible_nodes(pod));
        }
      });
    }
  };
  ask();  // Makes the copies and fills their caches.
  for ([[maybe_unused]] auto iteration : state) ask();
  state.SetItemsProcessed(state.iterations() * kRounds * static_cast<std::int64_t>(pods.size()));
}
BENCHMARK_CAPTURE(concurrent_readers, one, 1)
    ->Name("embedding/readers/one_thread")
    ->Iterations(3)
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime();
BENCHMARK_CAPTURE(concurrent_readers, two, 2)
    ->Name("embedding/readers/two_threads")
    ->Iterations(3)
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime();

}  // namespace
}  // namespace stowage::perf
