// A filter with an index of pods, as docs/built-in-plugins.md describes it: a rack holds two heavy pods.
#include <doctest/doctest.h>

#include <algorithm>
#include <map>

#include "engine/cluster/journal_reader.h"
#include "plugins/plugins.h"
#include "tests/support/fixture.h"
#include "tests/support/seeds.h"

namespace stowage::testing {
namespace {

bool is_heavy(const engine::PodRecord* pod) { return model::find(pod->pod->labels, "heavy") != nullptr; }

// The heavy pods of each rack.
class RackIndex {
 public:
  void catch_up(const engine::Cluster& cluster) {
    if (const auto changed = changed_nodes_.advance(cluster, cluster.pods_journal())) {
      for (const engine::NodeIndex node : *changed) recount(cluster.node(node));
      return;
    }
    totals_.clear();
    nodes_.assign(cluster.nodes().size(), {});
    for (const engine::NodeRecord* record : cluster.nodes()) recount(*record);
  }
  // Null if the node is in no rack.
  const std::int64_t* total_around(engine::NodeIndex node) const { return nodes_[raw(node)].total; }
  bool has_totals_of(const RackIndex& other) const {
    const auto are_equal = [](const OnNode& a, const OnNode& b) {
      return a.total != nullptr && b.total != nullptr ? *a.total == *b.total : a.total == b.total;
    };
    return std::ranges::equal(nodes_, other.nodes_, are_equal);
  }

 private:
  struct OnNode {
    std::int64_t* total = nullptr;
    std::int64_t count = 0;
  };

  // The index may have passed to another node, so the rack is read again too.
  void recount(const engine::NodeRecord& record) {
    OnNode& node = nodes_[raw(record.index)];
    if (node.total != nullptr) *node.total -= node.count;
    node = {};
    const Symbol* rack = record.live ? model::find(record.node->labels, "rack") : nullptr;
    if (rack == nullptr) return;
    node = {&totals_[*rack], std::ranges::count_if(record.pods, is_heavy)};
    *node.total += node.count;
  }

  engine::JournalReader changed_nodes_;
  std::map<Symbol, std::int64_t> totals_;
  std::vector<OnNode> nodes_;
};

class RackLimitRule final : public engine::RuleWith<engine::Filter> {
 public:
  explicit RackLimitRule(const RackIndex& index) : index_(index) {}

  engine::Verdict check(const engine::NodeView& node) const override {
    const std::int64_t* total = index_.total_around(node.index());
    if (total == nullptr) return engine::Verdict::pass();
    const std::int64_t held =
        *total + std::ranges::count_if(node.added, is_heavy) - std::ranges::count_if(node.removed, is_heavy);
    return held < 2 ? engine::Verdict::pass() : engine::Verdict::unschedulable();
  }
  std::vector<std::string> describe(engine::Verdict /*verdict*/, const model::Node& /*node*/) const override {
    return {"node(s) were in a full rack"};
  }

 private:
  const RackIndex& index_;
};

class RackLimit final : public engine::Plugin {
 public:
  void key(const engine::PodRecord& pod, const engine::Cluster& /*cluster*/,
           model::KeyWriter& key) const override {
    if (is_heavy(&pod)) key.write(true);
  }
  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& /*pod*/,
                                        engine::Cluster& /*cluster*/) override {
    return std::make_unique<RackLimitRule>(index_);
  }
  void before_attempt(engine::Cluster& cluster) override { index_.catch_up(cluster); }
  void self_check(const engine::Cluster& cluster, std::vector<std::string>& differences) override {
    RackIndex fresh;
    fresh.catch_up(cluster);
    index_.catch_up(cluster);
    if (!index_.has_totals_of(fresh)) differences.emplace_back("the index of racks is out of date");
  }

 private:
  RackIndex index_;
};

TestPod heavy_pod(const std::string& name) { return TestPod(name).label("heavy", "yes"); }

struct LimitedRacks : Fixture {
  explicit LimitedRacks(engine::SchedulerOptions options = {})
      : Fixture({.name = "RackLimit",
                 .points = engine::kFilter,
                 .reads = engine::Reads::counts,
                 .make = plugins::construct<RackLimit>},
                std::move(options)) {
    add(TestNode("a1").label("rack", "a"))
        .add(TestNode("a2").label("rack", "a"))
        .add(TestNode("b1").label("rack", "b"));
  }
};

}  // namespace

TEST_CASE("a plugin's own index follows the pods of a batch, and nodes that go") {
  LimitedRacks racks;
  const std::vector<Outcome> outcomes =
      racks.place_all({heavy_pod("p"), heavy_pod("q"), heavy_pod("r"), heavy_pod("s"), heavy_pod("t")});
  CHECK(outcomes[3].node == "b1");
  CHECK(outcomes[4].message.starts_with("0/3 nodes are available: 3 node(s) were in a full rack."));
  racks.cluster().remove_node("a1");
  CHECK(racks.feasible(heavy_pod("u")) == "a2");
  CHECK(racks.scheduler().self_check().empty());
}

TEST_CASE("a plugin's own index follows new nodes, which may take the indices of others") {
  LimitedRacks racks;
  racks.place_all({heavy_pod("p"), heavy_pod("q"), heavy_pod("r"), heavy_pod("s")});
  for (const char* name : {"a3", "a4", "a5", "a0"}) {
    racks.add(TestNode(name).label("rack", "a"));
    CHECK(racks.feasible(heavy_pod("t")) == "");
    CHECK(racks.scheduler().self_check().empty());
  }
}

TEST_CASE("a filter that reads other nodes needs no remote version of its own to be right") {
  for (const std::uint64_t seed : seeds(10)) {
    CAPTURE(seed);
    Random random(seed);
    LimitedRacks cached;
    LimitedRacks uncached({.use_cache = false});
    for (int i = 0; i < 80; ++i) {
      const Symbol leaving("p" + std::to_string(random.between(std::max(0, i - 6), i)));
      for (LimitedRacks* racks : {&cached, &uncached})
        racks->cluster().remove(model::Kind::Pod, "default", leaving);
      const TestPod pod =
          heavy_pod("p" + std::to_string(i)).priority(random.between(0, 2)).cpu(random.pick({"1", "3"}));
      const Outcome expected = uncached.place(pod);
      const Outcome found = cached.place(pod);
      REQUIRE(found.node == expected.node);
      REQUIRE(found.victims == expected.victims);
      REQUIRE(found.message == expected.message);
    }
    CHECK(cached.scheduler().self_check().empty());
  }
}

}  // namespace stowage::testing
