#include <doctest/doctest.h>

#include "tests/plugins/rows.h"

namespace stowage::testing {
namespace {

const engine::PlaceOptions kNominate{.preemption = engine::Preemption::nominate};

TestPod nominee(const char* node) {
  return TestPod("nominee").priority(10).label("app", "web").nominated(node);
}
TestPod peer() { return incoming().priority(10).label("app", "web"); }

TEST_CASE("a nominee counts on its own node, for pods of its priority or lower") {
  const TestTerm web_host(kHostKey, selector("app", "web"));
  const TestTerm web_zone(kZoneKey, selector("app", "web"));
  check_feasible(
      {TestNode("a").zone("1"), TestNode("b").zone("1"), TestNode("c").zone("2")},
      {
          {"a lower pod", incoming().cpu("2"), "b c", {nominee("a").cpu("3")}},
          {"an equal pod", peer().cpu("2"), "b c", {nominee("a").cpu("3")}},
          {"a higher pod", incoming().priority(11).cpu("2"), "a b c", {nominee("a").cpu("3")}},
          {"room for both", peer().cpu("1"), "a b c", {nominee("a").cpu("3")}},
          {"a gated pod holds nothing",
           peer().cpu("2"),
           "a b c",
           {nominee("a").cpu("3").gate("example.com/wait")}},
          {"nor does another scheduler's",
           peer().cpu("2"),
           "a b c",
           {nominee("a").cpu("3").scheduler("other")}},
          {"its host port", peer().host_port(80), "b c", {nominee("a").host_port(80)}},
          {"spreading misses it on the zone's other node",
           peer().spread({kZoneKey, selector("app", "web")}),
           "b c",
           {nominee("a")}},
          {"even an empty selector counts it",
           peer().spread({kZoneKey, LabelSelector{}}),
           "b c",
           {nominee("a")}},
          {"anti-affinity sees it on its node only", peer().anti_affinity(web_zone), "b c", {nominee("a")}},
          {"affinity cannot rely on it", incoming().affinity(web_host), "", {nominee("a")}},
          {"its anti-affinity alone goes unseen", peer(), "a b c", {nominee("a").anti_affinity(web_host)}},
          {"unless the plugin runs anyway",
           peer().anti_affinity({kHostKey, selector("app", "db")}),
           "b c",
           {nominee("a").anti_affinity(web_host)}},
      });
}

TEST_CASE("scores do not see a nominee") {
  Fixture fixture;
  fixture.add(TestNode("a")).add(TestNode("b")).add(nominee("a").cpu("3"));
  CHECK(fixture.scores(peer().cpu("1").memory("4Gi"), "NodeResourcesFit") == "a=75 b=75");
}

TEST_CASE("the nominated node is tried first, and alone") {
  Fixture fixture;
  fixture.add(TestNode("a")).add(TestNode("b")).add(resident("b").cpu("2").priority(10));

  const Outcome kept = fixture.trial(nominee("b").cpu("2"));
  CHECK(kept.node == "b");
  CHECK(kept.decision.evaluated_nodes == 1);

  const Outcome moved = fixture.trial(nominee("b").cpu("3"));
  CHECK(moved.node == "a");
  CHECK(moved.decision.evaluated_nodes == 2);

  CHECK(fixture.trial(nominee("gone").cpu("2")).node == "a");
}

TEST_CASE("a stream of lower-priority pods cannot starve a preemptor") {
  Fixture fixture;
  fixture.add(TestNode("a"));
  for (const char* name : {"w", "x", "y", "z"}) fixture.add(TestPod(name).cpu("1").on("a"));
  const Outcome first = fixture.place(TestPod("preemptor").cpu("4").priority(10), kNominate);
  REQUIRE(first.nominated_node == "a");
  REQUIRE(first.victims == "w x y z");

  // The victims leave one by one, and small pods ask for each cpu that comes free.
  int serial = 0;
  for (const char* victim : {"w", "x", "y", "z"}) {
    fixture.cluster().remove(model::Kind::Pod, "default", victim);
    for (const std::int32_t priority : {-1, 0, 9, 10}) {
      const TestPod small = TestPod("small-" + std::to_string(++serial)).cpu("1").priority(priority);
      const Outcome outcome = fixture.place(small, kNominate);
      CHECK(outcome.status == engine::Status::unschedulable);
      CHECK(outcome.nominated_node.empty());
    }
  }
  CHECK(fixture.retry("preemptor", kNominate).node == "a");
}

TEST_CASE("a nominee waits for its victims and does not preempt again") {
  TestPod victim = resident("a").cpu("4").terminating();
  victim.pod.status.preempted_by_scheduler = true;
  Fixture fixture;
  add_all(fixture, {TestNode("a"), TestNode("b")}, {victim, resident("b").cpu("4")});
  CHECK(fixture.place(nominee("a").cpu("4"))
            .message.ends_with("preemption: not eligible due to a terminating pod on the nominated node."));
  CHECK(fixture.cluster().find_node("a")->nominees.size() == 1);

  // Once that node is out of reach for good, it may.
  fixture.add(TestNode("a").unschedulable());
  CHECK(fixture.retry("nominee").node == "b");
  CHECK(fixture.cluster().find_node("a")->nominees.empty());
}

TEST_CASE("a nomination is lost") {
  Fixture fixture;
  fixture.add(TestNode("a")).add(nominee("a").cpu("4"));
  SUBCASE("to a higher preemptor of that node") {
    fixture.add(resident("a").cpu("4"));
    CHECK(fixture.place(incoming().cpu("1").priority(11)).victims == "resident");
  }
  SUBCASE("when preemption finds no candidate") {
    fixture.add(resident("a").cpu("4").priority(10));
    CHECK(fixture.retry("nominee").status == engine::Status::unschedulable);
  }
  CHECK(fixture.cluster().find_node("a")->nominees.empty());
}

}  // namespace
}  // namespace stowage::testing
