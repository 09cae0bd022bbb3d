#include "engine/cluster/cluster.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>

#include "engine/cluster/counters.h"
#include "tests/support/fixture.h"
#include "tests/support/seeds.h"

namespace stowage::testing {
namespace {

std::int64_t requested_cpu(const engine::Cluster& cluster, const Symbol& node) {
  return cluster.find_node(node)->usage.cpu_milli.requested;
}

}  // namespace

TEST_CASE("a pod made again under an old name is another pod") {
  engine::Cluster cluster;
  cluster.put_node(TestNode("a").build());
  const engine::PodId first = cluster.put_pod(TestPod("web").uid("1").cpu("1").on("a").build());
  const engine::PodId second = cluster.put_pod(TestPod("web").uid("2").cpu("2").on("a").build());
  CHECK(requested_cpu(cluster, "a") == 3000);
  CHECK(cluster.find_pod("default", "web")->id == second);

  CHECK(cluster.put_pod(TestPod("web").uid("1").cpu("500m").on("a").build()) == first);
  CHECK(requested_cpu(cluster, "a") == 2500);
  CHECK(cluster.find_pod("default", "web")->id == second);

  cluster.remove_pod(second);
  CHECK(cluster.find_pod("default", "web")->id == first);
  CHECK(cluster.find_pod_by_uid("2") == nullptr);
}

TEST_CASE("pods on a node that is gone count again when it comes back") {
  Fixture fixture;
  fixture.add(TestPod("early").cpu("3").on("a")).add(TestNode("a")).add(TestNode("b").cpu("2"));
  CHECK(fixture.feasible(TestPod("next").cpu("2")) == "b");
  fixture.cluster().remove_node("a");
  CHECK(fixture.feasible(TestPod("next").cpu("1")) == "b");
  fixture.add(TestNode("a"));
  CHECK(fixture.feasible(TestPod("next").cpu("1")) == "a b");
  CHECK(fixture.feasible(TestPod("next").cpu("2")) == "b");
}

TEST_CASE("removing a node and bringing it back keeps the epoch, and so does a changed label") {
  engine::Cluster cluster;
  cluster.put_node(TestNode("b").build());
  cluster.renumber();
  const std::uint64_t epoch = cluster.epoch();
  cluster.remove_node("b");
  cluster.put_node(TestNode("b").taint("new").label("tier", "gold").build());
  cluster.renumber();
  CHECK(cluster.epoch() == epoch);
}

TEST_CASE("a cluster that grows takes new nodes without an epoch, and keeps them in name order") {
  for (const std::uint64_t seed : seeds(3)) {
    CAPTURE(seed);
    Random random(seed);
    engine::Cluster cluster;
    const auto add = [&](int number) {
      const std::string name = "n" + std::to_string(number);
      cluster.put_node(TestNode(name)
                           .label("zone", Symbol(std::to_string(number % 3)))
                           .label("rack", Symbol(std::to_string(number % 300)))
                           .build());
      cluster.put_pod(TestPod("on-" + name).label("app", "web").on(Symbol(name)).build());
    };
    const auto count_by = [&](const char* key) -> const engine::Counter& {
      engine::Counters& counters = cluster.counters();
      return counters.counter(counters.scope(counters.topology(key)),
                              {{{model::LabelSelector{}, {"default"}, {}}}});
    };
    for (int number = 1000; number < 10'000; number += 23) add(number);
    cluster.renumber();
    add(5001);
    cluster.renumber();

    const std::uint64_t epoch = cluster.epoch();
    const std::array counters = {&count_by("zone"), &count_by("rack"), &count_by("kubernetes.io/hostname")};
    for (int step = 0; step < 8; ++step) {
      add(random.between(1000, 9999));
      cluster.renumber();
      REQUIRE(cluster.epoch() == epoch);
      const std::vector<engine::NodeIndex> live = cluster.live().list();
      CHECK(live.size() == cluster.node_count());
      CHECK(
          std::ranges::is_sorted(live, {}, [&](engine::NodeIndex node) { return cluster.node(node).name; }));
      for (const engine::Counter* counter : counters) CHECK(counter->sums().total() == std::ssize(live));
      std::vector<std::string> differences;
      cluster.counters().self_check(differences);
      CHECK(differences.empty());
    }
  }
}

TEST_CASE("a rollback restores a node's host ports, which depend on its history") {
  engine::Cluster cluster;
  cluster.put_node(TestNode("a").build());
  cluster.put_pod(TestPod("one").host_port(80).on("a").build());
  const auto held_ports = [&] { return cluster.find_node("a")->usage.host_ports.size(); };

  const engine::Cluster::Savepoint savepoint = cluster.savepoint();
  cluster.put_pod(TestPod("two").host_port(80).on("a").build());
  cluster.rollback(savepoint);
  CHECK(held_ports() == 1);

  cluster.remove_pod(cluster.put_pod(TestPod("two").host_port(80).on("a").build()));
  CHECK(held_ports() == 0);
}

TEST_CASE("savepoints nest, and pods come back under their ids") {
  engine::Cluster cluster;
  cluster.put_node(TestNode("a").build());
  const engine::PodId id = cluster.put_pod(TestPod("web").cpu("1").on("a").build());
  const engine::Cluster::Savepoint outer = cluster.savepoint();
  cluster.remove_pod(id);
  const engine::Cluster::Savepoint inner = cluster.savepoint();
  cluster.put_pod(TestPod("db").cpu("2").on("a").build());
  cluster.remove_node("a");
  cluster.rollback(inner);
  CHECK(requested_cpu(cluster, "a") == 0);
  cluster.rollback(outer);
  CHECK(requested_cpu(cluster, "a") == 1000);
  CHECK(cluster.pod(id).pod->name == "web");
  CHECK(cluster.put_pod(TestPod("db").build()) != id);
}

TEST_CASE("selectors over many label keys all count") {
  Fixture fixture;
  fixture.add(TestNode("a")).add(TestNode("b"));
  for (int i = 0; i < 40; ++i) {
    const Symbol key("key-" + std::to_string(i));
    fixture.add(TestPod(key.view()).label(key, "x").on(i % 2 == 0 ? "a" : "b"));
    CHECK(fixture.feasible(TestPod("shy").anti_affinity({kHostKey, selector(key, "x")})) ==
          (i % 2 == 0 ? "b" : "a"));
  }
  CHECK(fixture.scheduler().self_check().empty());
}

TEST_CASE("a seed draws among equal nodes, the same way with and without an explanation") {
  std::string chosen[2];
  for (const bool explain : {false, true}) {
    Fixture fixture(default_configuration(), {.seed = 7});
    for (const char* name : {"a", "b", "c", "d"}) fixture.add(TestNode(name));
    fixture.add(TestNode("small").cpu("1"));
    for (int i = 0; i < 40; ++i) {
      const engine::PodId id =
          fixture.cluster().put_pod(TestPod("pod-" + std::to_string(i)).cpu("500m").build());
      engine::Explanation explanation;
      chosen[explain] +=
          fixture.scheduler()
              .place({&id, 1}, {.explanation = explain ? &explanation : nullptr, .explained = id})[0]
              .node.str();
      fixture.cluster().remove_pod(id);
    }
  }
  CHECK(chosen[0] == chosen[1]);
  CHECK(chosen[0].find_first_not_of("abcd") == std::string::npos);
  CHECK(chosen[0].find("small") == std::string::npos);
  for (const char name : {'a', 'b', 'c', 'd'}) CHECK(chosen[0].find(name) != std::string::npos);
}

}  // namespace stowage::testing
