// The short cuts that the engine takes for pods that are all different, and along a run of replicas or
// preemptors.
#include <doctest/doctest.h>

#include "tests/plain/twins.h"
#include "tests/support/fixture.h"
#include "tests/support/seeds.h"

namespace stowage::plain {
namespace {

using testing::Random;
using testing::TestPod;

// The sums of the second are too wide for a byte.
model::Configuration two_profiles() {
  model::Configuration configuration = testing::default_configuration();
  model::Profile wide = configuration.profiles[0];
  wide.scheduler_name = "wide";
  for (model::WeightedPlugin& plugin : wide.score) plugin.weight = 3;
  configuration.profiles.push_back(wide);
  return configuration;
}

class LongBatch {
 public:
  LongBatch(Random& random, int nodes) : twins_(two_profiles()) {
    twins_.add_engine("with its defaults", {});
    for (int i = 0; i < nodes; ++i) {
      testing::TestNode node("node-" + std::to_string(i));
      node.zone(Symbol("zone-" + std::to_string(i % 3))).cpu(random.pick({"8", "16", "96"}));
      twins_.put(node.memory(random.pick({"32Gi", "400Gi"})).build());
    }
  }

  void add(TestPod pod) {
    twins_.put(pod.name("pod-" + std::to_string(++serial_)).build());
    pods_.push_back({pod.pod.ns, pod.pod.name});
  }
  void put(const ObjectRef& object) { twins_.put(object); }
  std::size_t place() {
    const Results results = twins_.place(std::exchange(pods_, {}), {}, false);
    twins_.compare_states();
    twins_.self_check();
    return std::ranges::count_if(
        results, [](const auto& entry) { return entry.second.status == engine::Status::placed; });
  }

 private:
  Twins twins_;
  std::vector<ObjectName> pods_;
  int serial_ = 0;
};

TEST_CASE("the engine agrees with the plain model on pods that are nearly all different") {
  for (const std::uint64_t seed : testing::seeds(2)) {
    CAPTURE(seed);
    Random random(seed);
    LongBatch batch(random, 10);
    for (const int pods : {280, 60}) {
      for (int i = 0; i < pods; ++i) {
        TestPod pod("pod");
        // Some share their requests and differ in the rest, and some fit nowhere or only by preemption.
        const int milli = random.percent(15) ? 500 : random.between(1, random.percent(4) ? 120'000 : 1'500);
        pod.cpu(std::to_string(milli) + "m").memory("1Gi").priority(random.pick({0, 0, 0, 5}));
        if (milli == 500) pod.tolerate(Symbol("key-" + std::to_string(i)));
        if (random.percent(30)) pod.scheduler("wide");
        batch.add(pod);
      }
      CHECK(batch.place() > 0);
    }
  }
}

TEST_CASE("the engine agrees with the plain model along runs of replicas that exclude nodes") {
  for (const std::uint64_t seed : testing::seeds(2)) {
    CAPTURE(seed);
    Random random(seed);
    LongBatch batch(random, 140);
    // The apps have equal requests, so one column serves them all.
    for (int run = 0; run < 8; ++run) {
      const Symbol app = random.pick<Symbol>({"web", "db", "cache"});
      TestPod pod("pod");
      pod.cpu("250m").memory("1Gi").label("app", app);
      if (app == "web") {
        pod.spread(testing::TestSpread(testing::kZoneKey, testing::selector("app", app)));
      } else {
        pod.anti_affinity({testing::kHostKey, testing::selector("app", app)});
      }
      for (int replicas = random.between(1, 25); replicas > 0; --replicas) batch.add(pod);
    }
    CHECK(batch.place() > 0);
  }
}

TEST_CASE("the engine agrees with the plain model along runs of preemptors that use up budgets") {
  for (const std::uint64_t seed : testing::seeds(3)) {
    CAPTURE(seed);
    Random random(seed);
    constexpr int kNodes = 20;
    constexpr int kApps = 12;
    LongBatch batch(random, 0);
    const auto app = [](int number) { return Symbol("app-" + std::to_string(number)); };
    const auto set_budgets = [&] {
      for (int i = 0; i < kApps; ++i)
        batch.put(
            testing::budget(app(i), testing::selector("app", app(i)), random.pick({0, 1, 1, 2, 9, 50})));
    };
    for (int i = 0; i < kNodes; ++i) {
      const std::string node = "node-" + std::to_string(i);
      batch.put(testing::TestNode(node).cpu("8").memory("16Gi").build());
      for (int left = 8'000, n = 0, milli = 0; (milli = random.between(400, 1'600)) <= left; left -= milli) {
        TestPod pod(node + "-" + std::to_string(n++));
        pod.cpu(std::to_string(milli) + "m").memory(random.pick({"512Mi", "1Gi", "2Gi"})).on(Symbol(node));
        pod.label("app", app(random.between(0, kApps))).priority(random.pick({0, 0, 3, 7}));
        batch.put(pod.started(random.between(1, 4)).build());
      }
    }
    for (int round = 0; round < 3; ++round) {
      set_budgets();
      for (int run = 0; run < 4; ++run) {
        TestPod pod("pod");
        pod.cpu(random.pick({"900m", "1700m", "3"})).memory(random.pick({"1Gi", "5Gi"}));
        pod.priority(random.pick({5, 5, 9}));
        if (random.percent(30))
          pod.anti_affinity({testing::kHostKey, testing::selector("app", app(random.between(0, kApps)))});
        for (int replicas = random.between(1, 6); replicas > 0; --replicas) batch.add(pod);
      }
      CHECK(batch.place() > 0);
    }
  }
}

}  // namespace
}  // namespace stowage::plain
