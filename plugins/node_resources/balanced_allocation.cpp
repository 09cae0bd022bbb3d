#include <algorithm>
#include <cmath>

#include "plugins/node_resources/balances.h"
#include "plugins/node_resources/demand.h"
#include "plugins/plugins.h"

namespace stowage::plugins {
namespace {

class BalancedAllocationRule final : public engine::RuleWith<engine::Ranker> {
 public:
  BalancedAllocationRule(Demands demands, bool scores_change)
      : demands_(std::move(demands)), scores_change_(scores_change) {}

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
      std::int64_t score = balance_of_two(usage.cpu_milli, cpu, usage.memory_bytes, memory);
      if (scores_change_)
        score = score_of_change(balance_of_two(usage.cpu_milli, 0, usage.memory_bytes, 0), score);
      sums[i] = engine::is_valid_score(score) ? sums[i] + weight * score : kUnranked;
    }
  }

  std::int64_t score_node(const engine::NodeView& node) const override {
    const std::int64_t after = balance(node.usage, true);
    return scores_change_ ? score_of_change(balance(node.usage, false), after) : after;
  }

  bool before_fill(engine::Cluster& cluster, const parallel::Workers& workers) const override {
    if (demands_.size() != 2) return false;
    auto& index = cluster.shared_index<ResourceFloatsIndex>();
    for (const Demand& demand : demands_) demand.floats = &index.read(cluster, demand.name, workers);
    if (scores_change_)
      balances_ = cluster.shared_index<NodeBalances>().read(cluster, demands_[0], demands_[1]);
    return true;
  }
  void fill(const engine::Cluster& cluster, const engine::Tile& tile) const override {
    const auto of = [&](const Demand& demand) {
      return demand.utilisation(demand.floats->percent_requested, tile);
    };
    UnsureNodes unsure(tile);
    balance_scores(of(demands_[0]), of(demands_[1]), unsure.words(), tile.scores);
    if (scores_change_) balance_change_scores(balances_ + raw(tile.node(0)), unsure.words(), tile.scores);
    unsure.recheck(cluster, *this, nullptr);
  }

 private:
  std::int64_t balance(const engine::NodeUsage& usage, bool with_pod) const {
    const auto for_each_fraction = [&](auto visit) {
      for (const Demand& demand : demands_) {
        const engine::NodeUsage::Amounts amounts = demand.on(usage);
        if (amounts.allocatable != 0) visit(used_fraction(amounts, with_pod ? demand.amount : 0));
      }
    };
    double first = 0;
    double last = 0;
    double sum = 0;
    std::size_t count = 0;
    for_each_fraction([&](double used) {
      (count++ == 0 ? first : last) = used;
      sum += used;
    });
    if (count <= 2) return balance_of_deviation(count == 2 ? std::abs((first - last) / 2) : 0);
    const double mean = sum / static_cast<double>(count);
    double squares = 0;
    for_each_fraction([&](double used) { squares += (used - mean) * (used - mean); });
    return balance_of_deviation(std::sqrt(squares / static_cast<double>(count)));
  }

  Demands demands_;
  bool scores_change_;
  mutable const std::uint8_t* balances_ = nullptr;  // Set by before_fill().
};

class BalancedAllocation final : public engine::Plugin {
 public:
  explicit BalancedAllocation(const model::PluginArgs& args) : resources_(args.balanced_resources) {}

  void key(const engine::PodRecord& pod, const engine::Cluster& cluster,
           model::KeyWriter& key) const override {
    const std::size_t start = key.size();
    bool asks = false;
    for (const model::Symbol& resource : resources_) {
      const std::int64_t amount = pod.requests.of(resource);
      key.write(amount);
      asks |= amount != 0;
    }
    if (!asks && cluster.kubernetes().balance_skips_pods_without_requests) key.truncate(start);
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& pod, engine::Cluster& cluster) override {
    Demands demands;
    for (const model::Symbol& resource : resources_) add_scored(demands, resource, 1, pod.requests);
    return std::make_unique<BalancedAllocationRule>(std::move(demands),
                                                    cluster.kubernetes().balance_scores_the_change);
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
