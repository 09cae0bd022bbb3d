#include <doctest/doctest.h>

#include <limits>

#include "tests/plugins/rows.h"

namespace stowage::testing {
namespace {

TestPod running(const char* name, const char* node, const char* cpu, std::int32_t priority = 0) {
  return TestPod(name).on(node).cpu(cpu).priority(priority).label("app", name);
}
TestPod urgent(const char* cpu) { return incoming().cpu(cpu).priority(100); }
model::ObjectRef guard(const char* name, std::int32_t allowed = 0) {
  return budget(name, selector("app", name), allowed);
}

TEST_CASE("preemption evicts as few and as unimportant pods as it can") {
  const TestPod x = running("x", "a", "2");
  const TestPod y = running("y", "a", "2");
  auto excused = std::make_shared<model::PodDisruptionBudget>(
      static_cast<const model::PodDisruptionBudget&>(*guard("y")));
  excused->disrupted_pods = {"y"};
  check_preemption(
      {TestNode("a")},
      {
          {"the lower priority goes", urgent("2"), "a: x", {x, running("y", "a", "2", 1)}},
          {"the younger goes", urgent("2"), "a: x", {TestPod(x).started(2), TestPod(y).started(1)}},
          {"no start time is the youngest", urgent("2"), "a: x", {x, TestPod(y).started(1)}},
          {"the smaller name is reprieved first", urgent("2"), "a: y", {y, x}},
          {"a small pod is reprieved after a large one was not",
           urgent("3"),
           "a: big",
           {running("big", "a", "3", 5), running("small", "a", "1")}},
          {"victims are listed by importance", urgent("4"), "a: y x", {x, running("y", "a", "2", 1)}},
          {"a guarded pod is reprieved first",
           urgent("2"),
           "a: x",
           {running("x", "a", "2", 5), y},
           {guard("y")}},
          {"unless its budget has room", urgent("2"), "a: y", {x, y}, {guard("y", 1)}},
          {"or lists it as disrupted", urgent("2"), "a: y", {x, y}, {excused}},
          {"a budget is charged before any reprieve",
           urgent("2"),
           "a: x",
           {x, y},
           {budget("both", selector_of({exists("app")}), 1)}},
          {"a budget with an empty selector guards nobody",
           urgent("2"),
           "a: y",
           {x, y},
           {budget("all", LabelSelector{}, 1)}},
          {"a budget never forbids it", urgent("4"), "a: x y", {x, y}, {guard("x"), guard("y")}},
          {"for a host port", urgent("0").host_port(80), "a: x", {TestPod(x).host_port(80), y}},
          {"for its anti-affinity",
           urgent("0").anti_affinity({kHostKey, selector("app", "x")}),
           "a: x",
           {x, y}},
          {"for a resident's anti-affinity",
           urgent("0").label("app", "web"),
           "a: x",
           {TestPod(x).anti_affinity({kHostKey, selector("app", "web")}), y}},
      });
}

TEST_CASE("preemption says why it cannot help") {
  const TestPod x = running("x", "a", "2");
  check_preemption(
      {TestNode("a")},
      {
          {"equal priority",
           urgent("3"),
           "1 No preemption victims found for incoming pod.",
           {running("x", "a", "2", 100)}},
          {"too little would be freed", urgent("3"), "1 Insufficient cpu.", {x, running("y", "a", "2", 100)}},
          {"larger than the node", urgent("5"), "1 Preemption is not helpful for scheduling.", {x}},
          {"it needs its victim",
           urgent("3").affinity({kHostKey, selector("app", "x")}),
           "1 node(s) didn't match pod affinity rules.",
           {x}},
          {"it never preempts",
           urgent("3").never_preempts(),
           "not eligible due to preemptionPolicy=Never.",
           {x}},
      });
}

// Node b must win each time against the order of names, and against every lower rung.
TEST_CASE("preemption chooses a node rung by rung") {
  const std::int32_t least = std::numeric_limits<std::int32_t>::min();
  check_preemption(
      {TestNode("a"), TestNode("b")},
      {
          {"1: fewest violated budgets",
           urgent("4"),
           "b: y z",
           {running("x", "a", "4"), running("y", "b", "2", 9), running("z", "b", "2", 9)},
           {guard("x")}},
          {"2: lowest top priority",
           urgent("4"),
           "b: y z",
           {running("x", "a", "4", 2), running("y", "b", "2", 1), running("z", "b", "2", 1)}},
          {"3: smallest sum of priorities",
           urgent("4"),
           "b: y z",
           {running("w", "a", "2", 5).started(9), running("x", "a", "2", 2),
            running("y", "b", "2", 5).started(1), running("z", "b", "2", 1)}},
          {"3: a negative priority still adds to the sum",
           urgent("4"),
           "b: z",
           {running("x", "a", "2"), running("y", "a", "2", -5), running("z", "b", "4")}},
          {"4: fewest victims",
           urgent("4"),
           "b: z",
           {running("x", "a", "2").started(9), running("y", "a", "2", least),
            running("z", "b", "4").started(1)}},
          {"5: latest start of the earliest top victim",
           urgent("4"),
           "b: y z",
           {running("w", "a", "2").started(1), running("x", "a", "2").started(9),
            running("y", "b", "2").started(2), running("z", "b", "2").started(3)}},
          {"5: lower victims' starts do not count",
           urgent("4"),
           "b: y z",
           {running("w", "a", "2", 1).started(5), running("x", "a", "2").started(5),
            running("y", "b", "2", 1).started(6), running("z", "b", "2").started(1)}},
          {"6: smallest name", urgent("4"), "a: y", {running("x", "b", "4"), running("y", "a", "4")}},
      });
}

TEST_CASE("preemption adjusts spread counts, but evicts on one node only") {
  const TestPod pod = urgent("0").label("app", "web").spread({kZoneKey, selector("app", "web")});
  check_preemption(
      {TestNode("a").zone("1"), TestNode("b").zone("1"), TestNode("c").zone("2").taint("down")},
      {
          {"both on one node", pod, "b: resident-0 resident-1", {app("web", "b"), app("web", "b")}},
          {"as many as the skew needs",
           pod,
           "b: resident-1",
           {app("web", "b"), app("web", "b"), app("web", "c")}},
          {"one on each",
           pod,
           "1 Preemption is not helpful for scheduling, 2 node(s) didn't match pod topology spread "
           "constraints.",
           {app("web", "a"), app("web", "b")}},
      });
}

TEST_CASE("under sampling, preemption stops at enough candidates, of which one must violate no budget") {
  model::Configuration configuration = default_configuration();
  configuration.profiles[0].percentage_of_nodes_to_score = 0;
  configuration.profiles[0].args.preemption = {0, 2};
  const std::vector<TestPod> full = {running("w", "a", "4", 4), running("x", "b", "4", 3),
                                     running("y", "c", "4", 2), running("z", "d", "4", 1)};
  check_preemption({TestNode("a"), TestNode("b"), TestNode("c"), TestNode("d")},
                   {
                       {"the first two", urgent("4"), "b: x", full},
                       {"both are guarded", urgent("4"), "c: y", full, {guard("w"), guard("x")}},
                   },
                   configuration);
}

TEST_CASE("an eviction uses up its budget, which turns the next preemptor elsewhere") {
  Fixture fixture;
  add_all(fixture, {TestNode("a"), TestNode("b"), TestNode("c")},
          {running("x", "a", "4").label("app", "db"), running("y", "b", "4").label("app", "db"),
           running("z", "c", "4", 5)});
  fixture.add(guard("db", 1));
  const std::vector<Outcome> outcomes =
      fixture.place_all({urgent("4").name("p"), urgent("4").name("q"), urgent("4").name("r")});
  CHECK(outcomes[0].victims + outcomes[1].victims + outcomes[2].victims == "xzy");
  CHECK(fixture.cluster().objects().find<model::PodDisruptionBudget>("default", "db")->disruptions_allowed ==
        0);
  CHECK(fixture.cluster().pod_count() == 3);
}

TEST_CASE("the room that one filter needs does not hide what another needs") {
  struct Headroom final : engine::RuleWith<engine::Filter> {
    engine::Verdict check(const engine::NodeView& node) const override {
      const engine::NodeUsage::Amounts memory = node.usage.memory_bytes;
      return memory.allocatable - memory.requested >= needed_room().memory_bytes
                 ? engine::Verdict::pass()
                 : engine::Verdict::unschedulable();
    }
    std::vector<std::string> describe(engine::Verdict /*verdict*/,
                                      const model::Node& /*node*/) const override {
      return {"node(s) had no headroom"};
    }
    engine::Room needed_room() const override { return {.memory_bytes = 1 << 30}; }
    engine::EvictionEffect effect_of_evicting_below(std::int32_t /*priority*/) const override {
      return engine::EvictionEffect::only_helps;
    }
  };
  struct NeedsHeadroom final : engine::Plugin {
    void key(const engine::PodRecord& /*pod*/, const engine::Cluster& /*cluster*/,
             model::KeyWriter& key) const override {
      key.write(true);
    }
    std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& /*pod*/,
                                          engine::Cluster& /*cluster*/) override {
      return std::make_unique<Headroom>();
    }
  };
  Fixture fixture({.name = "Headroom",
                   .points = engine::kFilter,
                   .reads = engine::Reads::node_pods,
                   .make = [](const model::PluginArgs&) { return std::make_unique<NeedsHeadroom>(); }});
  add_all(fixture, {TestNode("a"), TestNode("b")},
          {running("cheap", "a", "4"), running("dear", "b", "4", 5).memory("16Gi")});
  CHECK(fixture.place(urgent("2")).victims == "cheap");
}

TEST_CASE("pods placed here are the youngest, in the order of their placement") {
  Fixture fixture;
  fixture.add(TestNode("a")).add(running("z", "a", "1"));
  fixture.place_all({TestPod("y").cpu("1"), TestPod("x").cpu("1")});
  CHECK(fixture.trial(urgent("4")).victims == "z y x");
}

TEST_CASE("a pod that its own batch evicts keeps its row") {
  Fixture fixture;
  fixture.add(TestNode("a"));
  const std::vector<Outcome> outcomes =
      fixture.place_all({TestPod("first").cpu("4"), urgent("4")}, {.sort = false});
  REQUIRE(outcomes[1].victims == "first");
  CHECK(outcomes[0].node == "a");
  CHECK(outcomes[0].decision.details->evicted_by->name.str() == "incoming");
}

}  // namespace
}  // namespace stowage::testing
