// The parts of the engine, one at a time, on 5,000 nodes.

#include <fmt/core.h>

#include "engine/cache/classes.h"
#include "engine/search/selection.h"
#include "perf/benchmarks/placing.h"
#include "plugins/registry.h"

namespace stowage::perf {
namespace {

// What a Scheduler keeps to itself.
struct Workbench {
  explicit Workbench(Shape shape, std::size_t pods = 10'000, bool use_cache = true)
      : scheduler(registry.default_configuration(), registry,
                  {.workers = std::make_shared<const parallel::Workers>(1), .use_cache = use_cache}),
        waiting(load(make_scenario(shape, {.pods = pods}), scheduler.cluster)),
        class_of(waiting.size()) {
    classify();
  }

  void classify() {
    for (const engine::ActivePlugin& active : scheduler.profiles.all()[0].plugins)
      active.plugin->before_batch(scheduler.cluster);
    classes.classify(waiting, class_of, [](std::size_t, const engine::PodRecord&) {});
  }
  const engine::PodRecord& pod(std::size_t position) const {
    return scheduler.cluster.pod(waiting[position]);
  }
  const engine::Plan& plan(std::size_t position) { return classes.plan(*class_of[position], pod(position)); }
  // Binds a waiting pod to some node, or makes a bound one wait. The nodes come in no useful order.
  void move_a_pod(std::size_t turn) {
    const engine::PodRecord& moved = pod(turn % waiting.size());
    if (moved.node != nullptr) return scheduler.cluster.unbind(moved.id);
    scheduler.cluster.bind(moved.id,
                           static_cast<engine::NodeIndex>(turn * 7'919 % scheduler.cluster.node_count()));
  }

  engine::Registry registry = plugins::built_in();
  engine::SchedulerState scheduler;
  std::vector<engine::PodId> waiting;
  std::vector<engine::PodClass*> class_of;
  engine::Classes classes{scheduler.cluster, scheduler.profiles, scheduler.cache, scheduler.workers()};
};

template <class Step>
void time_steps(benchmark::State& state, Step step, std::int64_t items_per_step = 1) {
  for (std::size_t turn = 0; state.KeepRunning(); ++turn) step(turn);
  state.SetItemsProcessed(state.iterations() * items_per_step);
}

void class_hashing(benchmark::State& state, Shape shape) {
  Workbench bench(shape);
  time_steps(
      state, [&](std::size_t) { bench.classify(); }, std::ssize(bench.waiting));
}

// Without a cache, each read runs every filter and resource score on every node.
void cold_column(benchmark::State& state) {
  Workbench bench(Shape::basic, 1, false);
  const engine::Plan& plan = bench.plan(0);
  time_steps(state,
             [&](std::size_t) { benchmark::DoNotOptimize(bench.scheduler.ranks(plan)->passed_count()); });
}

// One change to the cluster, and catching up with it.
void warm_column(benchmark::State& state) {
  Workbench bench(Shape::basic);
  const engine::Plan& plan = bench.plan(0);
  time_steps(state, [&](std::size_t turn) {
    bench.move_a_pod(turn);
    benchmark::DoNotOptimize(bench.scheduler.ranks(plan)->passed_count());
  });
}

// One change to the cluster, with the counters of 400 apps to keep current.
void topology_counters(benchmark::State& state) {
  Workbench bench(Shape::production);
  for (std::size_t position = 0; position < bench.waiting.size(); ++position) bench.plan(position);
  time_steps(state, [&](std::size_t turn) { bench.move_a_pod(turn); });
}

// Choosing among the feasible nodes, when half of the pod's 2,000 replicas have a node.
void selection(benchmark::State& state, Shape shape) {
  Workbench bench(shape, 2'000);
  for (std::size_t turn = 1; turn <= 1'000; ++turn) bench.move_a_pod(turn);
  engine::Search search(bench.scheduler);
  engine::Selection chooser(bench.scheduler);
  const engine::Plan& plan = bench.plan(0);
  engine::FilterResult filtered;
  search.run(plan, bench.pod(0), filtered);
  time_steps(state,
             [&](std::size_t) { benchmark::DoNotOptimize(chooser.choose(plan, bench.pod(0), filtered)); });
}

// Threads lease warm columns from one cache, and list the nodes of each.
void cache_readers(benchmark::State& state, int threads) {
  constexpr std::size_t kColumns = 16;
  constexpr std::size_t kReads = 4'096;
  Workbench bench(Shape::distinct, kColumns);
  std::vector<const engine::Plan*> plans;
  for (std::size_t position = 0; position < kColumns; ++position) {
    plans.push_back(&bench.plan(position));
    bench.scheduler.ranks(*plans.back());
  }
  const auto read = [&](std::size_t begin, std::size_t end) {
    std::vector<engine::NodeIndex> nodes;
    for (std::size_t turn = begin; turn < end; ++turn) {
      nodes.clear();
      bench.scheduler.ranks(*plans[turn % kColumns])->passed().for_each([&](engine::NodeIndex node) {
        nodes.push_back(node);
      });
      benchmark::DoNotOptimize(nodes.data());
    }
  };
  const parallel::Workers readers(threads);
  time_steps(
      state, [&](std::size_t) { readers.for_each_shard(kReads, 256, read); }, kReads);
}

const Registration kUnitBenchmarks([] {
  const auto add = [](const std::string& name, auto function, auto... arguments) {
    benchmark::RegisterBenchmark(("unit/" + name).c_str(), function, arguments...)->UseRealTime();
  };
  for (const Shape shape : {Shape::basic, Shape::production}) {
    add(fmt::format("class_hashing/{}", name_of(shape)), class_hashing, shape);
  }
  add("cold_column", cold_column);
  add("warm_column", warm_column);
  add("topology_counters", topology_counters);
  for (const Shape shape : {Shape::basic, Shape::deployment, Shape::preferred_affinity}) {
    add(fmt::format("selection/{}", name_of(shape)), selection, shape);
  }
  add("cache_readers/one_thread", cache_readers, 1);
  add("cache_readers/two_threads", cache_readers, 2);
});

}  // namespace
}  // namespace stowage::perf
