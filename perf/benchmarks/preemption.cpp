// Pods that each must evict others, on a full cluster of 5,000 nodes with 20,000 running pods.

#include <fmt/core.h>

#include "perf/benchmarks/placing.h"

namespace stowage::perf {
namespace {

// Preemptors whose requests differ cannot reuse one another's trials.
Scenario preemptors(std::int64_t count, std::int64_t step_milli) {
  Scenario scenario;
  for (int index = 0; index < 5'000; ++index) {
    auto node = make_node(fmt::format("node-{:06}", index), cpu_and_memory(4'000, 32'768 * kMiB));
    for (int n = 0; n < 4; ++n) {
      auto pod = make_pod(fmt::format("low-{}-{}", index, n), "low", cpu_and_memory(900, 500 * kMiB));
      pod->node_name = node->name;
      pod->status.start_time = 1'700'000'000 + (index * 4 + n) * 7'919 % 20'000;
      scenario.running.push_back(std::move(pod));
    }
    scenario.nodes.push_back(std::move(node));
  }
  for (std::int64_t index = 0; index < count; ++index) {
    auto pod = make_pod(fmt::format("high-{}", index), "high",
                        cpu_and_memory(3'000 + index * step_milli, 500 * kMiB));
    pod->spec.edit().priority = 10;
    scenario.waiting.push_back(std::move(pod));
  }
  return scenario;
}

const Registration kPreemptionBenchmarks([] {
  add_placing(
      "preemption/equal", [] { return preemptors(1'000, 0); }, {}, Expect::all_preempt);
  add_on_one_and_two_threads(
      "preemption/cold", [] { return preemptors(50, 1); }, Expect::all_preempt);
});

}  // namespace
}  // namespace stowage::perf
