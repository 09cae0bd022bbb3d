#include "planning/consolidate/removal_program.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <tuple>

namespace stowage::planning {
namespace {

constexpr std::size_t kMostSets = 63;
constexpr std::size_t kMostWholeColumns = 300;  // With more, fractions are hardly better than whole counts.
constexpr int kMostBranches = 2000;

struct Confined {
  const engine::NodeSet* nodes;
  Amounts demand;
};

// The sets that hold the most pods, each with all the pods that cannot leave it. The first is the whole
// cluster.
std::vector<Confined> confined_demands(const Layout& layout, bool is_for_bound) {
  std::vector<Amounts> own(layout.sets.size());
  Amounts all;
  for (const Layout::Pod& pod : layout.pods) {
    const NodeSets::Id set = is_for_bound ? pod.eligible : pod.allowed;
    const Amounts& requests = is_for_bound ? pod.least_requests : pod.requests;
    all += requests;
    if (layout.sets[set].contains(pod.home)) own[set] += requests;
  }
  std::vector<NodeSets::Id> used;
  for (NodeSets::Id set = 0; set < own.size(); ++set) {
    if (own[set][Dimensions::kPods] > 0) used.push_back(set);
  }
  std::ranges::stable_sort(used, std::greater(),
                           [&](NodeSets::Id set) { return own[set][Dimensions::kPods]; });
  std::vector<Confined> demands = {{&layout.live, all}};
  for (const NodeSets::Id set : std::span(used).first(std::min(used.size(), kMostSets))) {
    if (layout.sets[set] == layout.live) continue;
    Confined& confined = demands.emplace_back(Confined{&layout.sets[set]});
    for (const NodeSets::Id inner : used) {
      if (layout.sets[inner].is_within(layout.sets[set])) confined.demand += own[inner];
    }
  }
  return demands;
}

std::vector<double> whole_counts(const CoveringProgram& program, bool searches) {
  if (searches && program.columns.size() <= kMostWholeColumns) {
    if (auto whole = program.solve(kMostBranches); whole && !whole->counts.empty())
      return std::move(whole->counts);
  }
  std::optional<CoveringProgram::Solution> solution = program.solve_in_fractions();
  std::vector<double> counts(program.columns.size());
  for (std::size_t i = 0; i < counts.size(); ++i)
    counts[i] = solution ? std::floor(solution->counts[i] + 1e-6) : program.columns[i].least;
  return counts;
}

}  // namespace

RemovalProgram::RemovalProgram(const Layout& layout, std::optional<std::int64_t> max_evictions,
                               Purpose purpose)
    : layout_(layout), group_of_(layout.nodes.size()) {
  const bool is_for_bound = purpose == Purpose::bound;
  const std::vector<Confined> demands = confined_demands(layout, is_for_bound);
  std::vector<Amounts> rooms;
  rooms.reserve(layout.nodes.size());
  for (const Layout::Node& node : layout.nodes) rooms.push_back(larger_of(node.room, node.least_used));

  // In a small cluster the number of pods tells nodes apart, so that fewer evictions can break a tie.
  const bool counts_pods = max_evictions || (!is_for_bound && layout.nodes.size() <= kMostWholeColumns / 4);
  std::map<std::tuple<double, Amounts, std::uint64_t, std::size_t>, std::size_t> positions;
  layout.live.for_each([&](NodeIndex index) {
    const Layout::Node& node = layout.node(index);
    if (!node.kept_by.empty() && !(is_for_bound && node.is_kept_by_choice)) return;
    std::uint64_t sets = 0;
    for (const Confined& confined : demands) sets = sets << 1 | (confined.nodes->contains(index) ? 1 : 0);
    const auto [entry, is_new] = positions.try_emplace(
        {node.price, rooms[raw(index)], sets, counts_pods ? node.pods.size() : 0}, groups_.size());
    if (is_new) groups_.emplace_back();
    groups_[group_of_[raw(index)] = entry->second].push_back(index);
  });
  for (std::vector<NodeIndex>& group : groups_)
    std::ranges::stable_sort(group, {}, [&](NodeIndex index) { return layout.node(index).pods.size(); });
  if (!is_for_bound) split_groups();

  for (const Confined& confined : demands) add_limits(*confined.nodes, confined.demand, rooms);
  if (!max_evictions) return;
  Limit& evictions = limits_.emplace_back(Limit{.spare = static_cast<double>(*max_evictions)});
  for (const std::vector<NodeIndex>& group : groups_)
    evictions.taken.push_back(static_cast<double>(layout.node(group.front()).pods.size()));
}

// Into emptier and fuller nodes. A solver would otherwise take all of one zone before any of the next, at the
// same price, and leave no slack where it matters.
void RemovalProgram::split_groups() {
  constexpr std::size_t kMostParts = 8;
  const std::size_t parts =
      std::clamp<std::size_t>(kMostWholeColumns / 2 / (groups_.size() + 1), 1, kMostParts);
  for (const std::vector<NodeIndex>& group : std::exchange(groups_, {})) {
    const std::size_t size = (group.size() + parts - 1) / parts;
    for (std::size_t i = 0; i < group.size(); ++i) {
      if (i % size == 0) groups_.emplace_back();
      groups_.back().push_back(group[i]);
      group_of_[raw(group[i])] = groups_.size() - 1;
    }
  }
}

void RemovalProgram::add_limits(const engine::NodeSet& nodes, const Amounts& demand,
                                const std::vector<Amounts>& rooms) {
  Amounts capacity;
  nodes.for_each([&](NodeIndex index) { capacity += rooms[raw(index)]; });
  for (std::size_t r = 0; r < Amounts::kSize; ++r) {
    if (demand[r] == 0) continue;
    Limit& limit =
        limits_.emplace_back(Limit{.spare = std::max(capacity[r] - demand[r], 0.0), .demand = demand[r]});
    for (const std::vector<NodeIndex>& group : groups_)
      limit.taken.push_back(nodes.contains(group.front()) ? rooms[raw(group.front())][r] : 0);
  }
}

CoveringProgram RemovalProgram::with_slack(double slack) const {
  CoveringProgram program;
  for (const std::vector<NodeIndex>& group : groups_)
    program.columns.push_back(
        {.cost = -layout_.node(group.front()).price, .most = static_cast<double>(group.size())});
  for (const Limit& limit : limits_) {
    CoveringProgram::Row& row = program.rows.emplace_back(
        CoveringProgram::Row{.need = -std::max(limit.spare - slack * limit.demand, 0.0)});
    for (std::size_t group = 0; group < groups_.size(); ++group)
      row.supply.emplace_back(static_cast<int>(group), -limit.taken[group]);
  }
  return program;
}

double RemovalProgram::most_saving() const {
  const CoveringProgram program = with_slack(0);
  const auto solution =
      groups_.size() <= kMostWholeColumns ? program.solve(kMostBranches) : program.solve_in_fractions();
  if (solution) return -solution->bound;
  double all = 0;  // Removing nothing is a solution, so the solver has failed.
  for (const CoveringProgram::Column& column : program.columns) all -= column.cost * column.most;
  return all;
}

RemovalProgram::Batches RemovalProgram::batches(double aim) const {
  constexpr auto kSlacks = std::to_array({0.3, 0.15, 0.1, 0.07, 0.05, 0.04, 0.03, 0.02, 0.01, 0.005, 0.0});
  const std::size_t anchor = std::ranges::find(kSlacks, aim) - kSlacks.begin();
  std::array<std::vector<double>, kSlacks.size()> counts;
  const auto solve = [&](std::size_t step, const std::vector<double>* least,
                         const std::vector<double>* most) {
    CoveringProgram program = with_slack(kSlacks[step]);
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      CoveringProgram::Column& column = program.columns[group];
      constexpr double kWorthOfAnEviction = 2e-5;
      column.cost *=
          1 - kWorthOfAnEviction * static_cast<double>(layout_.node(groups_[group].front()).pods.size());
      if (least != nullptr) column.least = (*least)[group];
      if (most != nullptr) column.most = (*most)[group];
    }
    counts[step] = whole_counts(program, step == anchor);
  };
  solve(anchor, nullptr, nullptr);
  for (std::size_t step = anchor; step-- > 0;) solve(step, nullptr, &counts[step + 1]);
  for (std::size_t step = anchor + 1; step < kSlacks.size(); ++step) solve(step, &counts[step - 1], nullptr);

  Batches batches;
  std::vector<std::size_t> taken(groups_.size());
  for (const std::vector<double>& step : counts) {
    // The groups take turns, so that any part of a batch leaves the resources in balance.
    std::multimap<double, NodeIndex> by_turn;
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      const double count = step[group] - static_cast<double>(taken[group]);
      for (int i = 0; i < count; ++i) by_turn.emplace((i + 0.5) / count, groups_[group][taken[group]++]);
    }
    for (const auto& [turn, node] : by_turn) batches.nodes.push_back(node);
    if (!by_turn.empty()) batches.ends.push_back(batches.nodes.size());
  }
  std::vector<NodeIndex> others;
  for (std::size_t group = 0; group < groups_.size(); ++group)
    others.insert(others.end(), groups_[group].begin() + static_cast<std::ptrdiff_t>(taken[group]),
                  groups_[group].end());
  std::ranges::stable_sort(others, {}, [&](NodeIndex index) {
    return std::pair(-layout_.node(index).price, layout_.node(index).pods.size());
  });
  batches.nodes.insert(batches.nodes.end(), others.begin(), others.end());
  return batches;
}

bool RemovalProgram::allows(std::span<const NodeIndex> nodes) const {
  return std::ranges::all_of(limits_, [&](const Limit& limit) {
    double taken = 0;
    for (const NodeIndex node : nodes) taken += limit.taken[group_of(node)];
    return taken <= limit.spare;
  });
}

void RemovalProgram::note_removed(std::span<const NodeIndex> nodes) {
  for (Limit& limit : limits_) {
    for (const NodeIndex node : nodes) limit.spare -= limit.taken[group_of(node)];
  }
}

}  // namespace stowage::planning
