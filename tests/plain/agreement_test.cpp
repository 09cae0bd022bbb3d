#include <doctest/doctest.h>

#include <algorithm>

#include "tests/plain/generator.h"
#include "tests/plain/twins.h"

// A longer run: STOWAGE_SEEDS=1-5000 build/tests/plain_test
namespace stowage::plain {
namespace {

// One seeded sequence of changes and placements.
class Sequence {
 public:
  Sequence(std::uint64_t seed, int nodes, int threads)
      : generator_(seed, nodes), twins_(generator_.configuration()) {
    const auto alone = std::make_shared<const parallel::Workers>(1);
    const auto several = std::make_shared<const parallel::Workers>(threads);
    // The first to differ is named, which tells a wrong rule from a stale cache.
    twins_.add_engine("without a cache", {.workers = several, .use_cache = false});
    twins_.add_engine("with its defaults", {.workers = alone});
    const std::size_t budget = random_.pick<std::size_t>({0, 2'000, 20'000});
    twins_.add_engine("with a tiny cache", {.workers = several, .cache_bytes = budget});
    for (const ObjectRef& object : generator_.cluster()) twins_.put(object);
  }

  void run(int steps) {
    for (int step = 0; step < steps; ++step) {
      CAPTURE(step);
      const std::string action = act();
      CAPTURE(action);
      twins_.compare_states();
      // A check brings every column up to date, which would hide faults in catching up over many changes.
      if (random_.percent(15) || step + 1 == steps) twins_.self_check();
    }
  }

  std::size_t placed() const { return placed_; }

 private:
  const char* act() {
    const int roll = random_.between(0, 99);
    if (roll < 35) return submit(generator_.burst());
    if (roll < 41) return submit(generator_.gang());
    if (roll < 49) return handle_waiting_pod();
    if (roll < 67) return change_pod();
    if (roll < 79) return change_node();
    if (roll < 89) return change_object();
    return change_trial();
  }

  std::vector<ObjectName> pods_that(bool (PodState::*are)() const) const {
    std::vector<ObjectName> names;
    for (const auto& [name, pod] : twins_.world().pods) {
      if ((pod.*are)()) names.push_back(name);
    }
    return names;
  }

  const char* submit(const std::vector<ObjectRef>& objects) {
    // The pods that found no node so far come again, or go.
    std::vector<ObjectName> pods;
    for (const ObjectName& name : pods_that(&PodState::is_waiting)) {
      if (random_.percent(20)) {
        twins_.remove(Kind::Pod, name);
      } else if (random_.percent(25)) {
        pods.push_back(name);
      }
    }
    for (const ObjectRef& object : objects) {
      twins_.put(object);
      if (object->kind == Kind::Pod) pods.push_back({object->ns, object->name});
    }
    using engine::Preemption;
    const bool evicts = random_.percent(60) || std::ranges::any_of(pods, [&](const ObjectName& pod) {
                          return plain::gang_of(*twins_.world().pods.at(pod).pod).has_value();
                        });
    const engine::PlaceOptions options{
        .preemption = evicts ? Preemption::evict : random_.pick({Preemption::nominate, Preemption::report}),
        .retry = random_.percent(80),
        .messages = random_.percent(90),
        .sort = random_.percent(90)};
    for (const auto& [name, result] : twins_.place(pods, options, random_.percent(25))) {
      placed_ += result.status == engine::Status::placed;
    }
    return "place";
  }

  const char* handle_waiting_pod() {
    const std::vector<ObjectName> waiting = pods_that(&PodState::is_waiting);
    if (waiting.empty()) return "nothing";
    const ObjectName& pod = random_.pick(waiting);
    if (random_.percent(40) || !twins_.world().pods.at(pod).pod->spec->scheduling_gates.empty()) {
      twins_.compare_feasible_nodes(pod);
      return "ask for feasible nodes";
    }
    if (random_.percent(30) || plain::gang_of(*twins_.world().pods.at(pod).pod)) {
      twins_.bind(pod, generator_.node_name());
      return "bind";
    }
    twins_.nominate(pod, generator_.node_name());
    return "nominate";
  }

  const char* change_pod() {
    const std::vector<ObjectName> running = pods_that(&PodState::is_running);
    if (running.empty() || random_.percent(20)) {
      twins_.put(generator_.running_pod());
      return "add a running pod";
    }
    const PodState pod = twins_.world().pods.at(random_.pick(running));
    if (random_.percent(30)) {
      twins_.put(generator_.edited(pod));
      return "update a pod";
    }
    if (pod.pod->node_name.empty() && random_.percent(40)) {
      twins_.unbind(pod.name());
      return "unbind";
    }
    twins_.remove(Kind::Pod, pod.name());
    return "delete a pod";
  }

  const char* change_node() {
    const Symbol name = generator_.node_name();
    if (!twins_.world().nodes.contains(name)) {
      twins_.put(generator_.node(name));
      return "add a node";
    }
    if (random_.percent(30)) {
      twins_.remove(Kind::Node, {{}, name});
      return "delete a node";
    }
    twins_.put(generator_.edited(*twins_.world().nodes.at(name)));
    return "edit a node";
  }

  const char* change_object() {
    const ObjectRef object = generator_.object();
    if (random_.percent(25)) {
      twins_.remove(object->kind, {object->ns, object->name});
      return "delete an object";
    }
    twins_.put(object);
    return "put an object";
  }

  const char* change_trial() {
    if (twins_.open_savepoints() == 0 || random_.percent(30)) {
      twins_.savepoint();
      return "open a savepoint";
    }
    const int depth = random_.between(0, static_cast<int>(twins_.open_savepoints()) - 1);
    if (random_.percent(25)) {
      twins_.release(depth);
      return "release";
    }
    twins_.rollback(depth);
    return "roll back";
  }

  Generator generator_;
  testing::Random& random_ = generator_.random;
  Twins twins_;
  std::size_t placed_ = 0;
};

struct Runs {
  std::uint64_t seeds;
  int fewest_nodes;
  int most_nodes;
  int steps;
};

// Instrumented code is several times slower, and a few seeds reach most of its lines.
#ifdef STOWAGE_SANITIZED
constexpr std::uint64_t kSeedDivisor = 5;
#else
constexpr std::uint64_t kSeedDivisor = 1;
#endif

void agree(const Runs& runs) {
  std::size_t placed = 0;
  for (const std::uint64_t seed : testing::seeds((runs.seeds + kSeedDivisor - 1) / kSeedDivisor)) {
    CAPTURE(seed);
    testing::Random random(seed);
    const int nodes = random.between(runs.fewest_nodes, runs.most_nodes);
    Sequence sequence(seed + 1000 * runs.fewest_nodes, nodes, random.between(2, 4));
    sequence.run(runs.steps);
    placed += sequence.placed();
  }
  CHECK(placed > 0);
}

TEST_CASE("the engine agrees with the plain model on small clusters") {
  agree({.seeds = 60, .fewest_nodes = 1, .most_nodes = 12, .steps = 80});
}

TEST_CASE("the engine agrees with the plain model on clusters of about one word of nodes") {
  agree({.seeds = 10, .fewest_nodes = 60, .most_nodes = 80, .steps = 40});
}

// Enough nodes for sampling, for dense counters, and for more cohorts than the fast selection takes.
TEST_CASE("the engine agrees with the plain model on large clusters") {
  agree({.seeds = 5, .fewest_nodes = 130, .most_nodes = 280, .steps = 30});
}

// Enough nodes for the engine to shard its columns.
TEST_CASE("the engine agrees with the plain model on several threads" * doctest::test_suite("concurrent")) {
  agree({.seeds = 1, .fewest_nodes = 2101, .most_nodes = 2200, .steps = 5});
}

}  // namespace
}  // namespace stowage::plain
