#pragma once

#include <memory>

#include "engine/cache/columns.h"
#include "engine/cache/rank_column.h"
#include "engine/framework/decision.h"
#include "engine/framework/options.h"

namespace stowage::engine {

// What every step of an attempt works with.
struct SchedulerState {
  template <class T>
  using Lease = ColumnCache::Lease<T>;

  SchedulerState(const model::Configuration& configuration, const Registry& registry, SchedulerOptions given);

  // Current columns, from the cache. The first two need a rule that has that slot. If a plan has no slot,
  // its ranks are filled into `spare_ranks`, and last until the next such call.
  Lease<VerdictColumn> verdicts(const PreparedRule& prepared);
  Lease<ScoreColumn> scores(const PreparedRule& prepared);
  Lease<RankColumn> ranks(const Plan& plan);

  // Notes an extender's error that upstream would only log.
  void pass_over(const AttemptError& error) const;

  const parallel::Workers& workers() const { return *options.workers; }

  SchedulerOptions options;
  Profiles profiles;
  Cluster cluster;
  ColumnCache cache;
  Refresh::Scratch scratch;
  RankColumn spare_ranks;
  std::size_t cursor = 0;  // Upstream's nextStartNodeIndex, where sampling starts.
};

}  // namespace stowage::engine
