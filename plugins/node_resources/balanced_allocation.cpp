#include <algorithm>
#include <cmath>

#include "plugins/node_resources/demand.h"
#include "plugins/plugins.h"

namespace stowage::plugins {
namespace {

class BalancedAllocationRule final : public engine::RuleWith<engine::Ranker> {
 public:
  explicit BalancedAllocationRule(Demands demands) : demands_(std::move(demands)) {}

  // The default resources, written out. score_node() says what it computes.
  void rank(std::span<const engine::NodeRecord* const> nodes, std::int64_t weight,
            std::int64_t* sums) const override {
    if (!is_cpu_and_memory(demands_)) {
      rank_plainly(nullptr, nodes, weight, sums);
      return;
    }
    const std::int64_t cpu = demands_[0].amount;
    const std::int64_t memory = demands_[1].amount;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const engine::NodeUsage& usage = nodes[i]->usage;
      const bool has_both = usage.cpu_milli.allocatable != 0 && usage.memory_bytes.allocatable != 0;
      const std::int64_t score = score_of(
          has_both ? std::abs((fraction(usage.cpu_milli, cpu) - fraction(usage.memory_bytes, memory)) / 2)
                   : 0);
      sums[i] = engine::is_valid_score(score) ? sums[i] + weight * score : kUnranked;
    }
  }

  std::int64_t score_node(const engine::NodeView& node) const override {
    double first = 0;
    double last = 0;
    double sum = 0;
    std::size_t count = 0;
    for_each_fraction(node.usage, [&](double used) {
      (count++ == 0 ? first : last) = used;
      sum += used;
    });
    double deviation = 0;
    if (count == 2) {
      deviation = std::abs((first - last) / 2);
    } else if (count > 2) {
      const double mean = sum / static_cast<double>(count);
      double squares = 0;
      for_each_fraction(node.usage, [&](double used) { squares += (used - mean) * (used - mean); });
      deviation = std::sqrt(squares / static_cast<double>(count));
    }
    return score_of(deviation);
  }

  bool before_fill(engine::Cluster& cluster, const parallel::Workers& workers) const override {
    if (demands_.size() != 2) return false;
    auto& index = cluster.shared_index<ResourceFloatsIndex>();
    for (const Demand& demand : demands_) demand.floats = &index.read(cluster, demand.name, workers);
    return true;
  }
  void fill(const engine::Cluster& cluster, const engine::Tile& tile) const override {
    const auto of = [&](const Demand& demand) {
      return demand.utilisation(demand.floats->percent_requested, tile);
    };
    UnsureNodes unsure(tile);
    balance_scores(of(demands_[0]), of(demands_[1]), unsure.words(), tile.scores);
    unsure.recheck(cluster, [&](std::size_t offset, const engine::NodeView& node) {
      tile.set_score(offset, score_node(node));
      return true;
    });
  }

 private:
  static double fraction(engine::NodeUsage::Amounts amounts, std::int64_t request) {
    return std::min(
        1.0, static_cast<double>(amounts.requested + request) / static_cast<double>(amounts.allocatable));
  }
  static std::int64_t score_of(double deviation) {
    return static_cast<std::int64_t>((1 - deviation) * engine::kMaxScore);
  }

  template <class Visit>
  void for_each_fraction(const engine::NodeUsage& usage, Visit visit) const {
    for (const Demand& demand : demands_) {
      const engine::NodeUsage::Amounts amounts = demand.on(usage);
      if (amounts.allocatable != 0) visit(fraction(amounts, demand.amount));
    }
  }

  Demands demands_;
};

class BalancedAllocation final : public engine::Plugin {
 public:
  explicit BalancedAllocation(const model::PluginArgs& args) : resources_(args.balanced_resources) {}

  // A pod that asks for none of the resources is skipped.
  void key(const engine::PodRecord& pod, const engine::Cluster& /*cluster*/,
           model::KeyWriter& key) const override {
    const std::size_t start = key.size();
    bool asks = false;
    for (const model::Symbol& resource : resources_) {
      const std::int64_t amount = pod.requests.of(resource);
      key.write(amount);
      asks |= amount != 0;
    }
    if (!asks) key.truncate(start);
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& pod, engine::Cluster& /*cluster*/) override {
    Demands demands;
    for (const model::Symbol& resource : resources_) add_scored(demands, resource, 1, pod.requests);
    return std::make_unique<BalancedAllocationRule>(std::move(demands));
  }

 private:
  std::vector<model::Symbol> resources_;
};

}  // namespace

engine::PluginInfo node_resources_balanced_allocation() {
  return {.name = "NodeResourcesBalancedAllocation",
          .points = engine::kPreScore | engine::kScore,
          .reads = engine::Reads::node_pods,
          .ranks = true,
          .make = construct<BalancedAllocation>};
}

}  // namespace stowage::plugins
