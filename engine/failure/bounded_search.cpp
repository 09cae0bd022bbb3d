#include "engine/failure/bounded_search.h"

#include <algorithm>
#include <tuple>

namespace stowage::engine {
namespace {

EvictionBounds::Demand demand_of(const Plan& plan, const PodRecord& pod) {
  EvictionBounds::Demand demand{pod.priority, {}};
  for (const PreparedRule* prepared : plan.filters) {
    if (const Room room = prepared->filter().needed_room(); room != Room{}) demand.room = room;
  }
  return demand;
}

// The blocks that may hold a candidate, most promising first.
std::vector<std::pair<EvictionCost, std::size_t>> promising_blocks(const EvictionBounds& bounds,
                                                                   const EvictionBounds::Demand& demand,
                                                                   const NodeSet& eligible) {
  std::vector<std::pair<EvictionCost, std::size_t>> blocks;
  blocks.reserve(bounds.block_count());
  for (std::size_t block = 0; block < bounds.block_count(); ++block) {
    if (eligible.data()[block] == 0) continue;
    if (const auto bound = bounds.of_block(block, demand)) blocks.emplace_back(*bound, block);
  }
  if (!std::ranges::is_sorted(blocks)) std::ranges::sort(blocks);
  return blocks;
}

}  // namespace

bool may_search_by_bounds(const SchedulerState& state, const Plan& plan, const FilterResult& filtered) {
  const auto may_fail = [](const PreparedRule* prepared) { return prepared->rule->may_fail_on_a_node; };
  return state.cache.is_enabled() && filtered.is_whole && filtered.ranks && state.options.extenders.empty() &&
         !state.options.seed && !plan.profile->percentage_of_nodes_to_score &&
         state.cluster.kubernetes().victims_are_sorted_after_reprieve &&
         std::ranges::none_of(plan.filters, may_fail);
}

BoundedSearchResult search_by_bounds(const SchedulerState& state, const Plan& plan, const PodRecord& pod,
                                     const FilterResult& filtered, const BudgetIndex& budgets,
                                     EvictionBounds& bounds, std::size_t most_trials) {
  using Outcome = BoundedSearchResult::Outcome;
  const EvictionEffects effects = EvictionEffects::of(plan, pod);
  NodeSet eligible = filtered.ranks->eligible;
  for (std::size_t i = 0; i < plan.filters.size(); ++i) {
    if (has_filter(effects.unmoved, i) && plan.filters[i]->plugin->info.reads == Reads::counts)
      plan.filters[i]->filter().narrow(state.cluster, eligible);
  }
  const EvictionBounds::Demand demand = demand_of(plan, pod);
  NodeFilter filter(plan, pod, state.profiles, &eligible);
  VictimSearch search(filter, pod, state.cluster, budgets, effects);
  BoundedSearchResult result;
  Candidate& best = result.cheapest;
  const auto may_win = [&](const std::optional<EvictionCost>& cost, NodeIndex node) {
    return cost && (best.node == kNoNode || std::tie(*cost, node) < std::tie(best.cost, best.node));
  };

  for (const auto& [block_bound, block] : promising_blocks(bounds, demand, eligible)) {
    if (!may_win(block_bound, static_cast<NodeIndex>(block * EvictionBounds::kBlock))) break;
    const WordNodes nodes(eligible, block);
    for (const NodeIndex node : nodes.list()) {
      if (!may_win(block_bound, node)) break;
      const NodeRecord& record = state.cluster.node(node);
      if (!may_win(bounds.quickly(node, demand), node)) continue;
      const std::optional<EvictionCost> bound = bounds.closely(record, demand);
      if (!may_win(bound, node) || filter.check(NodeView(record)).unresolvable) continue;
      const TrialResult trial = search.run(record);
      if (++result.trials > most_trials || trial == TrialResult::all_reprieved)
        return {.outcome = Outcome::undecided, .trials = result.trials};
      if (trial != TrialResult::candidate) continue;
      const EvictionCost cost = EvictionCost::of(search.victims(), search.budget_violations());
      if (may_win(cost, node)) best = {node, search.victims(), cost};
      if (search.met_protected_pod() && cost != *bound) bounds.read_budgets(record, budgets);
    }
  }
  if (best.node != kNoNode) result.outcome = Outcome::found;
  return result;
}

}  // namespace stowage::engine
