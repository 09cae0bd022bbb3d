#include "engine/failure/bounded_search.h"

#include <algorithm>
#include <cassert>
#include <compare>
#include <utility>

namespace stowage::engine {
namespace {

EvictionBounds::Demand demand_of(const Plan& plan, const PodRecord& pod) {
  EvictionBounds::Demand demand{pod.priority, {}};
  for (const PreparedRule* prepared : plan.filters) {
    const Room room = prepared->filter().needed_room();
    demand.room = {std::max(demand.room.cpu_milli, room.cpu_milli),
                   std::max(demand.room.memory_bytes, room.memory_bytes)};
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

// Of `nodes`, which pass the spec filters, those on which only room decides who is evicted.
NodeSet lacking_only_room(SchedulerState& state, const Plan& plan, const PodRecord& pod,
                          const EvictionEffects& effects, NodeSet nodes) {
  // Sparing a pod adds its ports again, so a node that passes NodePorts now may fail in a trial: see
  // NodeUsage::host_ports.
  if (!effects.all_keep_passing || pod.has_host_ports() || plan.rank_filters.size() != 1 ||
      !plan.rank_filters[0]->filter().needs_only_room()) {
    nodes.clear();
    return nodes;
  }
  for (const PreparedRule* prepared : plan.other_filters) {
    if (prepared->verdicts != nullptr) {
      nodes.intersect(state.verdicts(*prepared)->passed());
    } else {
      prepared->filter().narrow(state.cluster, nodes);
    }
  }
  // Nominees hold room that RoomTrials does not count.
  for (const NodeRecord* record : state.cluster.nominated_nodes()) {
    if (record->live) nodes.erase(record->index);
  }
  return nodes;
}

// One attempt's branch and bound.
class BoundedSearch {
 public:
  BoundedSearch(SchedulerState& state, const Plan& plan, const PodRecord& pod, NodeSet eligible,
                EvictionBounds& bounds, RoomTrials& room_trials)
      : cluster_(state.cluster),
        budgets_(BudgetIndex::current(state.cluster)),
        bounds_(bounds),
        room_trials_(room_trials),
        effects_(EvictionEffects::of(plan, pod)),
        demand_(demand_of(plan, pod)),
        eligible_(std::move(eligible)),
        filter_(plan, pod, state.profiles, &eligible_),
        search_(filter_, pod, cluster_, budgets_, effects_),
        order_(cluster_, budgets_) {
    // A node that fails a filter which no eviction can change is no candidate.
    for (std::size_t i = 0; i < plan.filters.size(); ++i) {
      const PreparedRule& prepared = *plan.filters[i];
      const PluginInfo& info = prepared.plugin->info;
      if (!has_filter(effects_.unmoved, i) || prepared.is_spec_filter) continue;
      if (info.reads == Reads::counts) {
        prepared.filter().narrow(cluster_, eligible_);
      } else if (prepared.verdicts != nullptr && !info.has_error_verdicts) {
        eligible_.intersect(state.verdicts(prepared)->passed());
      }
    }
    lacking_only_room_ = lacking_only_room(state, plan, pod, effects_, eligible_);
    if (!lacking_only_room_.empty()) room_trials_.catch_up(cluster_, budgets_, demand_);
  }

  BoundedSearchResult run(std::size_t most_trials) && {
    using Outcome = BoundedSearchResult::Outcome;
    if (!lacking_only_room_.empty() && room_trials_.is_repeated()) try_if_few_are_unknown();
    const NodeSet untried = offer_known();
    if (!untried.empty() && !search_blocks(untried, most_trials))
      return {.outcome = Outcome::undecided, .trials = trials_};
    if (best_.node == kNoNode) return {.outcome = Outcome::no_candidate, .trials = trials_};
    if (best_.victims.empty()) {  // It won by offer_by_room(), which gives only a cost.
      // Totals that have wrapped can make room on a node that offers less than the pod asks for.
      if (filter_.check(NodeView(cluster_.node(best_.node))).unresolvable)
        return {.outcome = Outcome::undecided, .trials = trials_};
      search_.run(cluster_.node(best_.node));
      best_.victims = search_.victims();
      assert(best_.cost == EvictionCost::of(best_.victims, search_.budget_violations()));
    }
    return {.outcome = Outcome::found, .cheapest = std::move(best_), .trials = trials_};
  }

 private:
  bool may_win(const EvictionCost& cost, NodeIndex node) const {
    if (best_.node == kNoNode) return true;
    const std::strong_ordering order = cost <=> best_.cost;
    return std::is_lt(order) || (std::is_eq(order) && node < best_.node);
  }
  bool may_win(const std::optional<EvictionCost>& cost, NodeIndex node) const {
    return cost && may_win(*cost, node);
  }

  // Between two replicas only one node changes. Once it is tried too, the bounds need not catch up.
  void try_if_few_are_unknown() {
    constexpr std::size_t kFew = 4;
    NodeSet unknown = lacking_only_room_;
    unknown.subtract(room_trials_.known());
    if (unknown.count() <= kFew)
      unknown.for_each([&](NodeIndex node) { room_trials_.run(cluster_, node, order_); });
  }

  // False if it gives up.
  bool search_blocks(const NodeSet& untried, std::size_t most_trials) {
    bounds_.catch_up(cluster_, budgets_);
    for (const auto& [block_bound, block] : promising_blocks(bounds_, demand_, untried)) {
      if (!may_win(block_bound, static_cast<NodeIndex>(block * EvictionBounds::kBlock))) break;
      if (const Word nodes = lacking_only_room_.data()[block]) room_trials_.prefetch(block, nodes);
      const WordNodes nodes(untried, block);
      for (const NodeIndex node : nodes.list()) {
        if (!may_win(block_bound, node)) break;
        const bool lacks_only_room = lacking_only_room_.contains(node);
        // A trial that is kept spares the next replicas even the bound.
        const bool will_be_kept = lacks_only_room && room_trials_.is_repeated();
        if (!will_be_kept && !may_win(bounds_.quick_bound(node, demand_), node)) continue;
        if (lacks_only_room) {
          room_trials_.run(cluster_, node, order_);
          offer_by_room(node);
        } else {
          try_with_filters(cluster_.node(node));
        }
        if (needs_diagnosis_ || trials_ > most_trials) return false;
      }
    }
    return true;
  }

  // Offers the nodes whose trials are kept, and returns the other eligible ones.
  NodeSet offer_known() {
    NodeSet untried = eligible_;
    for (std::size_t word = 0; word < untried.words(); ++word) {
      const Word nodes = lacking_only_room_.data()[word];
      const Word known = nodes != 0 ? nodes & room_trials_.known().data()[word] : 0;
      if (known == 0) continue;
      untried.data()[word] &= ~known;
      if (const NodeIndex node = room_trials_.cheapest(word, known); node != kNoNode) offer_by_room(node);
    }
    return untried;
  }

  void offer_by_room(NodeIndex node) {
    const std::optional<EvictionCost>& cost = room_trials_.cost(node);
    if (cost && may_win(*cost, node)) best_ = {node, {}, *cost};
  }

  void try_with_filters(const NodeRecord& record) {
    const std::optional<EvictionCost> bound = bounds_.tight_bound(record, demand_);
    if (!bound || !may_win(*bound, record.index) || filter_.check(NodeView(record)).unresolvable) return;
    ++trials_;
    const TrialResult trial = search_.run(record);
    needs_diagnosis_ |= trial == TrialResult::all_reprieved;
    if (trial != TrialResult::candidate) return;
    const EvictionCost cost = EvictionCost::of(search_.victims(), search_.budget_violations());
    if (may_win(cost, record.index)) best_ = {record.index, search_.victims(), cost};
    if (search_.met_protected_pod() && cost != *bound) bounds_.read_budgets(record, budgets_);
  }

  const Cluster& cluster_;
  const BudgetIndex& budgets_;
  EvictionBounds& bounds_;
  RoomTrials& room_trials_;
  const EvictionEffects effects_;
  const EvictionBounds::Demand demand_;
  NodeSet eligible_;
  NodeSet lacking_only_room_;
  NodeFilter filter_;
  VictimSearch search_;
  ReprieveOrder order_;
  Candidate best_;
  std::size_t trials_ = 0;
  bool needs_diagnosis_ = false;  // A trial needed no victim, which upstream reports as an error.
};

}  // namespace

bool may_search_by_bounds(const SchedulerState& state, const Plan& plan, const FilterResult& filtered) {
  const auto may_fail = [](const PreparedRule* prepared) { return prepared->rule->may_fail_on_a_node; };
  return state.cache.is_enabled() && filtered.is_whole && filtered.ranks && state.options.extenders.empty() &&
         !state.options.seed && !plan.profile->percentage_of_nodes_to_score &&
         state.cluster.kubernetes().victims_are_sorted_after_reprieve &&
         std::ranges::none_of(plan.filters, may_fail);
}

BoundedSearchResult search_by_bounds(SchedulerState& state, const Plan& plan, const PodRecord& pod,
                                     const FilterResult& filtered, EvictionBounds& bounds,
                                     RoomTrials& room_trials, std::size_t most_trials) {
  return BoundedSearch(state, plan, pod, filtered.ranks->eligible, bounds, room_trials).run(most_trials);
}

}  // namespace stowage::engine
