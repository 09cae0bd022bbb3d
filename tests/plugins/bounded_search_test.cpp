// Without its cache, the engine tries preemption on every node. The bounds must not change what it finds.
#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "tests/support/fixture.h"
#include "tests/support/seeds.h"

namespace stowage::testing {
namespace {

constexpr int kBoundedNodes = 140;  // More than two blocks.
constexpr int kGuardedApps = 12;

Symbol guarded_app(Random& random) {
  return Symbol("app-" + std::to_string(random.between(1, kGuardedApps)));
}

TestPod sized_pod(Random& random, const std::string& name, int most_cpus) {
  TestPod pod(name);
  pod.cpu(std::to_string(500 * random.between(0, 2 * most_cpus)) + "m")
      .memory(std::to_string(random.between(0, 3)) + "Gi");
  return pod.label("app", guarded_app(random));
}

std::vector<model::ObjectRef> crowded_cluster(Random& random) {
  std::vector<model::ObjectRef> objects;
  const int latest_start = random.pick({1, 3, 1000});
  for (int i = 0; i < kBoundedNodes; ++i) {
    const std::string name = "node-" + std::to_string(i);
    TestNode node(name);
    if (random.percent(10)) node.taint("dedicated");
    objects.push_back(node.cpu(random.pick({"3", "4"})).memory("8Gi").build());
    for (int n = random.between(3, 5); n > 0; --n) {
      TestPod pod = sized_pod(random, name + "-" + std::to_string(n), 2);
      objects.push_back(pod.priority(random.pick({-5, 0, 0, 10, 20}))
                            .started(random.between(1, latest_start))
                            .on(Symbol(name))
                            .build());
    }
  }
  return objects;
}

std::vector<model::ObjectRef> random_budgets(Random& random) {
  std::vector<model::ObjectRef> budgets;
  const int share = random.pick({0, 60, 100});
  for (int i = 1; i <= kGuardedApps; ++i) {
    const Symbol app("app-" + std::to_string(i));
    budgets.push_back(budget(app, selector("app", app), random.percent(share) ? random.between(0, 1) : 1000));
  }
  return budgets;
}

std::vector<TestPod> preemptors(Random& random, int round) {
  std::vector<TestPod> pods;
  while (pods.size() < 12) {
    TestPod pod = sized_pod(random, "urgent", 1)
                      .cpu(random.pick({"2500m", "3", "4"}))
                      .priority(random.pick({0, 5, 15, 30}));
    if (random.percent(20)) pod.anti_affinity({kHostKey, selector("app", guarded_app(random))});
    for (int n = random.pick({1, 1, 5}); n > 0; --n)
      pods.push_back(pod.name("urgent-" + std::to_string(round) + "-" + std::to_string(pods.size())));
  }
  return pods;
}

}  // namespace

TEST_CASE("the bounded search finds the victims that trying every node does") {
  std::size_t preemptions = 0;
  for (const std::uint64_t seed : seeds(6)) {
    CAPTURE(seed);
    Random random(seed);
    Fixture bounded;
    Fixture whole(default_configuration(), {.use_cache = false});
    const auto add = [&](const std::vector<model::ObjectRef>& objects) {
      for (const model::ObjectRef& object : objects) {
        bounded.add(object);
        whole.add(object);
      }
    };
    add(crowded_cluster(random));
    for (int round = 0; round < 3; ++round) {
      add(random_budgets(random));
      const std::vector<TestPod> pods = preemptors(random, round);
      const std::vector<Outcome> expected = whole.place_all(pods);
      const std::vector<Outcome> found = bounded.place_all(pods);
      for (std::size_t i = 0; i < pods.size(); ++i) {
        REQUIRE(found[i].node == expected[i].node);
        REQUIRE(found[i].victims == expected[i].victims);
        REQUIRE(found[i].message == expected[i].message);
        preemptions += expected[i].victims.empty() ? 0 : 1;
      }
    }
  }
  CHECK(preemptions > 0);
}

}  // namespace stowage::testing
