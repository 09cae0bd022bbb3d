#include "perf/benchmarks/placing.h"

#include <algorithm>
#include <chrono>

#include "plugins/registry.h"

namespace stowage::perf {
namespace {

bool are_as_expected(const std::vector<engine::Decision>& decisions, Expect expect) {
  const auto placed = std::ranges::count_if(decisions, &engine::Decision::has_node);
  if (expect == Expect::most_fail) return placed > 0 && placed < std::ssize(decisions) / 2;
  const auto preempts = [](const engine::Decision& made) {
    return made.details && !made.details->victims.empty();
  };
  return placed == std::ssize(decisions) &&
         (expect == Expect::all_placed || std::ranges::all_of(decisions, preempts));
}

void time_placing(benchmark::State& state, const Scenario& scenario, const Setup& setup, Expect expect) {
  const engine::Registry registry = plugins::built_in();
  model::Configuration configuration = registry.default_configuration();
  if (setup.configure != nullptr) setup.configure(configuration.profiles.front());
  const auto workers = std::make_shared<const parallel::Workers>(setup.threads);
  while (state.KeepRunning()) {
    engine::Scheduler scheduler(configuration, registry, {.workers = workers, .use_cache = setup.use_cache});
    const std::vector<engine::PodId> waiting = load(scenario, scheduler.cluster());
    const auto start = std::chrono::steady_clock::now();
    const std::vector<engine::Decision> decisions = scheduler.place(waiting);
    state.SetIterationTime(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    if (!are_as_expected(decisions, expect))
      state.SkipWithError("the decisions are not those that it is meant to time");
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(scenario.waiting));
}

}  // namespace

std::vector<engine::PodId> load(const Scenario& scenario, engine::Cluster& cluster) {
  std::vector<engine::PodId> waiting;
  waiting.reserve(scenario.waiting.size());
  for (const model::ObjectRef& object : scenario.objects) cluster.put(object);
  for (const model::NodeRef& node : scenario.nodes) cluster.put_node(node);
  for (const model::PodRef& pod : scenario.running) cluster.put_pod(pod);
  for (const model::PodRef& pod : scenario.waiting) waiting.push_back(cluster.put_pod(pod));
  cluster.renumber();
  return waiting;
}

void add_placing(const std::string& name, std::function<Scenario()> make, Setup setup, Expect expect) {
  const auto run = [make = std::move(make), setup, expect](benchmark::State& state) {
    time_placing(state, make(), setup, expect);
  };
  // Loading takes longer than placing, so an open number of iterations would make the suite slow.
  benchmark::RegisterBenchmark(name.c_str(), run)
      ->UseManualTime()
      ->Iterations(3)
      ->Unit(benchmark::kMillisecond);
}

void add_with_and_without_cache(const std::string& name, const std::function<Scenario()>& make, Setup setup,
                                Expect expect) {
  add_placing(name + "/cache_on", make, setup, expect);
  setup.use_cache = false;
  add_placing(name + "/cache_off", make, setup, expect);
}

void add_on_one_and_two_threads(const std::string& name, const std::function<Scenario()>& make,
                                Expect expect) {
  add_placing(name + "/one_thread", make, {.threads = 1}, expect);
  add_placing(name + "/two_threads", make, {.threads = 2}, expect);
}

}  // namespace stowage::perf
