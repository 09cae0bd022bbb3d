#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/framework/explanation.h"
#include "engine/search/search.h"

namespace stowage::engine {

// Every score of every feasible node. It serves extenders, explanations and pods confined to a few nodes.
struct ScoreSheet {
  using Row = Explanation::ScoreRow;

  ScoreSheet(SchedulerState& state, const Plan& plan, const PodRecord& pod, const FilterResult& filtered);
  NodeIndex best(const SchedulerOptions& options, const Pod& pod) const;

  std::vector<NodeIndex> nodes;
  std::vector<Row> rows;
  std::vector<std::int64_t> totals;
};

// Whether some extender scores nodes for this pod.
bool is_prioritised(const SchedulerOptions& options, const Pod& pod);

}  // namespace stowage::engine
