// What the engine promises a plugin about other objects, PostFilter and Reserve.
#include <doctest/doctest.h>

#include <functional>
#include <stdexcept>

#include "engine/cluster/journal_reader.h"
#include "model/storage.h"
#include "plugins/registry.h"
#include "tests/support/fixture.h"

namespace stowage::testing {
namespace {

using engine::NodeView;
using engine::PodRecord;
using engine::Verdict;

model::ObjectRef csi_node_of(const Symbol& node) {
  auto object = std::make_shared<model::CSINode>();
  object->name = node;
  return object;
}

struct Hooks {
  bool lists_affected_nodes = false;
  bool registers_nodes = false;  // At PostFilter.
  std::function<void(const NodeView&)> reserve = [](const NodeView&) {};
  int checks = 0;
};

// Passes the nodes that have a CSINode.
class RegisteredRule final : public engine::RuleWith<engine::Filter, engine::Reserver> {
 public:
  RegisteredRule(const model::ObjectStore& objects, Hooks& hooks) : objects_(objects), hooks_(hooks) {}

  Verdict check(const NodeView& node) const override {
    ++hooks_.checks;
    if (objects_.find<model::CSINode>(node.node().name) != nullptr) return Verdict::pass();
    return {.reasons = 1, .unresolvable = true, .worded_by_node = true};
  }
  std::vector<std::string> describe(Verdict /*verdict*/, const model::Node& node) const override {
    return {node.name.str() + " is not registered"};
  }
  std::vector<model::ObjectRef> reserve(const PodRecord& /*pod*/, const NodeView& node) const override {
    hooks_.reserve(node);
    return {};
  }

 private:
  const model::ObjectStore& objects_;
  Hooks& hooks_;
};

class Registered final : public engine::Plugin {
 public:
  explicit Registered(Hooks& hooks) : hooks_(hooks) {}

  void key(const PodRecord& /*pod*/, const engine::Cluster& /*cluster*/,
           model::KeyWriter& key) const override {
    key.write(true);
  }
  std::unique_ptr<engine::Rule> prepare(const PodRecord& /*pod*/, engine::Cluster& cluster) override {
    return std::make_unique<RegisteredRule>(cluster.objects(), hooks_);
  }

  void before_attempt(engine::Cluster& cluster) override {
    const auto edits = edits_.advance(cluster.objects());
    if (!edits) return affected_.restart(cluster.nodes().size());
    for (const auto& [before, after] : *edits)
      affected_.append(cluster.find_node((after ? after : before)->name)->index);
  }
  const engine::Journal* affected_nodes() const override {
    return hooks_.lists_affected_nodes ? &affected_ : nullptr;
  }

  engine::PostFilterResult post_filter(engine::FailedAttempt& attempt) override {
    engine::PostFilterResult result;
    attempt.for_each_rejected_node([&](engine::NodeIndex node, Verdict /*verdict*/) {
      if (hooks_.registers_nodes) result.changes = {csi_node_of(attempt.cluster().node(node).name)};
    });
    return result;
  }

 private:
  Hooks& hooks_;
  engine::EditReader edits_{model::Kind::CSINode};
  engine::Journal affected_;
};

struct WithRegistered {
  explicit WithRegistered(unsigned points = engine::kFilter | engine::kPostFilter | engine::kReserve) {
    registry.add({.name = "Registered",
                  .points = points,
                  .reads = engine::Reads::node_spec,
                  .reads_kinds = {model::Kind::CSINode},
                  .make = [this](const model::PluginArgs&) { return std::make_unique<Registered>(hooks); }},
                 true);
    scheduler.emplace(registry.default_configuration(), registry);
    for (const char* name : {"a", "b", "c"}) cluster().put(TestNode(name).cpu("2").build());
  }
  engine::Cluster& cluster() { return scheduler->cluster(); }
  Outcome place(const TestPod& pod, const engine::PlaceOptions& options = {}) {
    const engine::PodId id = cluster().put_pod(pod.build());
    return Outcome(scheduler->place({&id, 1}, options)[0]);
  }

  Hooks hooks;
  engine::Registry registry = plugins::built_in();
  std::optional<engine::Scheduler> scheduler;
};

}  // namespace

TEST_CASE("a plugin's cached verdicts follow the kinds of object that it names") {
  for (const bool lists_affected_nodes : {false, true}) {
    CAPTURE(lists_affected_nodes);
    WithRegistered test;
    test.hooks.lists_affected_nodes = lists_affected_nodes;
    test.cluster().put(csi_node_of("c"));
    CHECK(test.place(TestPod("one").cpu("1")).node == "c");
    test.hooks.checks = 0;
    test.cluster().put(csi_node_of("b"));
    CHECK(test.place(TestPod("two").cpu("1")).node == "b");
    CHECK(test.place(TestPod("three").cpu("1")).node == "b");
    CHECK(test.hooks.checks == (lists_affected_nodes ? 1 : 3));
    CHECK(test.scheduler->self_check().empty());
  }
}

TEST_CASE("a verdict can be worded for each node") {
  CHECK(WithRegistered()
            .place(TestPod("web"))
            .message.starts_with("0/3 nodes are available: 1 a is not registered, 1 b is not registered, 1 c "
                                 "is not registered."));
}

TEST_CASE("what PostFilter changes is stored, and the pod is tried again") {
  WithRegistered test;
  test.hooks.registers_nodes = true;
  CHECK(test.place(TestPod("report"), {.preemption = engine::Preemption::report}).node.empty());
  CHECK(test.cluster().objects().all(model::Kind::CSINode).empty());
  CHECK(test.place(TestPod("web")).node == "c");
}

TEST_CASE("Reserve runs after the victims have left, and they come back if it refuses") {
  WithRegistered test;
  test.cluster().put(csi_node_of("a"));
  test.cluster().put(TestPod("victim").cpu("2").on("a").build());
  test.hooks.reserve = [](const NodeView& node) {
    throw engine::ReserveRefused("it saw " + std::to_string(node.pods.size()) + " pods");
  };
  CHECK(test.place(TestPod("refused").cpu("2").priority(5)).message ==
        "0/1 nodes are available: 1 it saw 0 pods.");
  CHECK(test.cluster().find_node("a")->pods.size() == 1);
  test.hooks.reserve = [](const NodeView&) {};
  CHECK(test.place(TestPod("urgent").cpu("2").priority(5)).victims == "victim");
}

TEST_CASE("a role that a plugin's points leave out is an error, not a filter that never runs") {
  CHECK_THROWS_AS(WithRegistered(engine::kReserve).place(TestPod("web")), std::logic_error);
}

}  // namespace stowage::testing
