#include "engine/failure/eviction_bounds.h"

#include <algorithm>

namespace stowage::engine {
namespace {

// Sums near the limits of 64 bits may have wrapped, so such a node counts as having all the room there is.
std::int64_t free_amount(NodeUsage::Amounts amounts) {
  constexpr std::int64_t kHuge = std::int64_t{1} << 61;
  const bool is_sane = amounts.allocatable >= 0 && amounts.requested >= 0 && amounts.requested < kHuge;
  return is_sane ? amounts.allocatable - amounts.requested : std::numeric_limits<std::int64_t>::max();
}

Room free_room(const NodeRecord& node) {
  return {free_amount(node.usage.cpu_milli), free_amount(node.usage.memory_bytes)};
}

std::int64_t saturating_sum(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? std::numeric_limits<std::int64_t>::max() : sum;
}

Room sum_of(Room a, Room b) {
  return {saturating_sum(a.cpu_milli, b.cpu_milli), saturating_sum(a.memory_bytes, b.memory_bytes)};
}
Room larger_of(Room a, Room b) {
  return {std::max(a.cpu_milli, b.cpu_milli), std::max(a.memory_bytes, b.memory_bytes)};
}

// What of `needed` is missing if `available` is there.
Room missing_room(Room needed, Room available) {
  const auto missing = [](std::int64_t need, std::int64_t have) {
    return need > 0 && need > have ? saturating_sum(need, -have) : 0;
  };
  return {missing(needed.cpu_milli, available.cpu_milli),
          missing(needed.memory_bytes, available.memory_bytes)};
}

// How many pods of that size at most must go to free what is missing.
std::int64_t fewest_pods(Room missing, Room largest) {
  const auto count = [](std::int64_t amount, std::int64_t each) -> std::int64_t {
    if (amount <= 0) return 0;
    return amount <= each
               ? 1
               : std::min<std::int64_t>((amount - 1) / std::max<std::int64_t>(each, 1) + 1, 1 << 20);
  };
  return std::max(count(missing.cpu_milli, largest.cpu_milli),
                  count(missing.memory_bytes, largest.memory_bytes));
}

// The cost of `victims` pods, of which one has priority `first` and none less than `lowest`.
EvictionCost least_cost(std::int64_t violations, std::int32_t first, std::int32_t lowest,
                        std::int64_t victims, model::Time latest_start) {
  return {.budget_violations = static_cast<std::int32_t>(violations),
          .first_priority = first,
          .priority_sum = EvictionCost::weight_of(first) + (victims - 1) * EvictionCost::weight_of(lowest),
          .victims = victims,
          .earliness = -latest_start};
}

}  // namespace

// Costs compare member by member, so the later members need hold only if every victim has the lowest
// priority.
std::optional<EvictionCost> EvictionBounds::Summary::bound(const Demand& demand) const {
  if (lowest_priority >= demand.priority) return std::nullopt;
  const std::int64_t victims =
      std::max<std::int64_t>(1, fewest_pods(missing_room(demand.room, most_free), largest));
  if (lowest_unprotected_priority >= demand.priority)
    return least_cost(1, lowest_priority, lowest_priority, victims, latest_start);
  if (lowest_unprotected_priority == lowest_priority)
    return least_cost(0, lowest_priority, lowest_priority, victims, latest_start);
  return least_cost(0, lowest_unprotected_priority, lowest_priority, 1,
                    std::numeric_limits<model::Time>::max());
}

void EvictionBounds::Summary::include(const Summary& other) {
  if (other.lowest_priority == kNoPriority) return;
  lowest_unprotected_priority = std::min(lowest_unprotected_priority, other.lowest_unprotected_priority);
  if (other.lowest_priority < lowest_priority) {
    lowest_priority = other.lowest_priority;
    latest_start = other.latest_start;
    most_free = other.most_free;
    largest = other.largest;
  } else if (other.lowest_priority == lowest_priority) {
    latest_start = std::max(latest_start, other.latest_start);
    most_free = larger_of(most_free, other.most_free);
    largest = larger_of(largest, other.largest);
  }
}

std::optional<EvictionCost> EvictionBounds::tight_bound(const NodeRecord& node, const Demand& demand) const {
  const auto& all = levels_[raw(node.index)];
  const std::span levels(all.begin(), std::ranges::lower_bound(all, demand.priority, {}, &Level::priority));
  const Room missing = missing_room(demand.room, free_room(node));
  Room unprotected;
  Room largest;
  bool has_unprotected = false;
  for (const Level& level : levels) {
    unprotected = sum_of(unprotected, level.unprotected);
    largest = larger_of(largest, level.largest);
    has_unprotected |= level.has_unprotected;
  }
  const std::int64_t violations = std::max<std::int64_t>(
      fewest_pods(missing_room(missing, unprotected), largest), has_unprotected ? 0 : 1);

  // The most important victim is at least of the first level at which enough would be free.
  Room freed;
  largest = {};
  for (const Level& level : levels) {
    freed = sum_of(freed, violations == 0 ? level.unprotected : level.total);
    largest = larger_of(largest, level.largest);
    if (missing_room(missing, freed) != Room{}) continue;
    return least_cost(violations, level.priority, levels[0].priority,
                      std::max<std::int64_t>(1, fewest_pods(missing, largest)), level.latest_start);
  }
  return std::nullopt;
}

void EvictionBounds::catch_up(const Cluster& cluster, const BudgetIndex& budgets) {
  const auto changed = changed_nodes_.advance(cluster, cluster.pods_journal());
  const bool is_loosened =
      std::exchange(loosened_version_, budgets.loosened_version()) != budgets.loosened_version();
  if (!changed) {
    const std::size_t nodes = cluster.nodes().size();
    levels_.resize(nodes);
    quick_.resize(nodes);
    blocks_.resize((nodes + kBlock - 1) / kBlock);
    reads_budgets_.reset(nodes);
    for (const NodeRecord* node : cluster.nodes()) summarise(*node, budgets);
    for (std::size_t block = 0; block < blocks_.size(); ++block) summarise_block(block);
    return;
  }
  std::vector<NodeIndex> due = *changed;
  if (is_loosened) {
    for (const NodeIndex node : due) reads_budgets_.insert(node);
    due = reads_budgets_.list();
    reads_budgets_.clear();
  }
  for (std::size_t i = 0; i < due.size(); ++i) {
    summarise(cluster.node(due[i]), budgets);
    const std::size_t block = raw(due[i]) / kBlock;
    if (i + 1 == due.size() || raw(due[i + 1]) / kBlock != block) summarise_block(block);
  }
}

void EvictionBounds::read_budgets(const NodeRecord& node, const BudgetIndex& budgets) {
  reads_budgets_.insert(node.index);
  summarise(node, budgets);
  summarise_block(raw(node.index) / kBlock);
}

void EvictionBounds::summarise(const NodeRecord& node, const BudgetIndex& budgets) {
  auto& levels = levels_[raw(node.index)];
  Summary& summary = quick_[raw(node.index)] = {};
  levels.clear();
  if (!node.live || node.pods.empty()) return;
  for (const PodRecord* pod : node.pods) parallel::prefetch_line(&pod->priority);
  const bool reads_budgets = reads_budgets_.contains(node.index);
  const auto allows_none = [](const model::PodDisruptionBudget* budget) {
    return budget->disruptions_allowed <= 0;
  };
  for (const PodRecord* pod : node.pods) {
    auto level = std::ranges::lower_bound(levels, pod->priority, {}, &Level::priority);
    if (level == levels.end() || level->priority != pod->priority)
      level = levels.insert(level, {pod->priority, false, pod->start_time});
    const Room size = {pod->requests.cpu_milli, pod->requests.memory_bytes};
    level->latest_start = std::max(level->latest_start, pod->start_time);
    level->total = sum_of(level->total, size);
    level->largest = larger_of(level->largest, size);
    if (reads_budgets && std::ranges::any_of(budgets.of(*pod), allows_none)) continue;
    level->has_unprotected = true;
    level->unprotected = sum_of(level->unprotected, size);
    summary.lowest_unprotected_priority = std::min(summary.lowest_unprotected_priority, pod->priority);
  }
  summary.lowest_priority = levels[0].priority;
  summary.latest_start = levels[0].latest_start;
  summary.most_free = free_room(node);
  summary.largest = levels[0].largest;
}

void EvictionBounds::summarise_block(std::size_t block) {
  blocks_[block] = {};
  for (std::size_t i = block * kBlock; i < std::min(quick_.size(), (block + 1) * kBlock); ++i)
    blocks_[block].include(quick_[i]);
}

}  // namespace stowage::engine
