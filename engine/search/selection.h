#pragma once

#include <cstdint>
#include <vector>

#include "engine/cluster/cohorts.h"
#include "engine/search/search.h"

namespace stowage::engine {

// Chooses the best of several feasible nodes without scoring each.
//
// A node's total is its sum in the rank column plus a bonus from the normalised scores. The nodes of a
// cohort share their bonus, so each cohort takes one search of the column, and most need none.
class Selection {
 public:
  explicit Selection(SchedulerState& state) : state_(state) {}

  // `filtered` must have ranks and a feasible node.
  NodeIndex choose(const Plan& plan, const PodRecord& pod, const FilterResult& filtered);

 private:
  struct ScoreSource {
    const PreparedRule* prepared;
    SchedulerState::Lease<ScoreColumn> column;
  };
  struct Winner {
    NodeIndex node = kNoNode;
    std::int64_t total = -1;
  };

  struct LastSearch {
    const ColumnCache::Slot* slot = nullptr;
    Version version = 0;
    NodeSet nodes;
    RankColumn::Best best;
  };

  RankColumn::Best best_of(const RankColumn& ranks, const NodeSet& nodes, std::int64_t floor);
  RankColumn::Best fetch_runner_up(RankColumn::Best best) const;
  NodeIndex best_of_narrowed(const Plan& plan, const RankColumn& ranks, const NodeSet& nodes);
  void gather_scorers(const Plan& plan, const FilterResult& filtered);
  void award_bonuses(const FilterResult& filtered);
  Winner find_winner(const RankColumn& ranks);
  NodeIndex draw_among_equals(const RankColumn& ranks, std::int64_t total, const PodRecord& pod);

  SchedulerState& state_;
  std::vector<ScoreSource> scorers_;
  Cohorts cohorts_;
  std::vector<std::int64_t> raw_;
  std::vector<std::int64_t> bonuses_;  // One for each representative.
  std::vector<std::size_t> group_order_;
  NodeSet scratch_;
  LastSearch last_;
};

// Which of `count` tied choices a pod takes: the first or, with a seed, one that follows from the seed and
// the pod's name.
std::size_t draw(const SchedulerOptions& options, const Pod& pod, std::size_t count);

}  // namespace stowage::engine
