#include "engine/cache/scheduler_state.h"

namespace stowage::engine {
namespace {

Refresh refresh_since(SchedulerState& state, const Journal& journal, std::optional<Version> since) {
  return {state.cluster, state.workers(), state.scratch, since ? journal.since(*since) : std::nullopt};
}

template <class T>
ColumnCache::Lease<T> read_column(SchedulerState& state, ColumnCache::Slot& slot, const Part& part) {
  const Cluster& cluster = state.cluster;
  const Journal& journal =
      part.plugin->info.reads == Reads::node_spec ? cluster.spec_journal() : cluster.pods_journal();
  return state.cache.read<T>(slot, journal.version(), [&](T& column, std::optional<Version> since) {
    column.update(*part.rule, refresh_since(state, journal, since));
  });
}

}  // namespace

SchedulerState::SchedulerState(const model::Configuration& configuration, const Registry& registry,
                               SchedulerOptions given)
    : options(std::move(given)),
      profiles(configuration, registry, options.adopted),
      cache(options.cache_bytes, options.use_cache) {
  if (!options.workers) options.workers = std::make_shared<parallel::Workers>();
}

void SchedulerState::pass_over(const AttemptError& error) const {
  if (options.warn) options.warn(std::string(error.what()) + "; placing goes on without its answer");
}

SchedulerState::Lease<VerdictColumn> SchedulerState::verdicts(const Part& part) {
  return read_column<VerdictColumn>(*this, *part.verdicts, part);
}

SchedulerState::Lease<ScoreColumn> SchedulerState::scores(const Part& part) {
  return read_column<ScoreColumn>(*this, *part.scores, part);
}

SchedulerState::Lease<RankColumn> SchedulerState::ranks(const Plan& plan) {
  const Journal& journal = cluster.pods_journal();
  const auto update = [&](RankColumn& column, std::optional<Version> since) {
    if (!since || column.eligible_at != cluster.spec_journal().version()) {
      column.eligible = cluster.live();
      for (const Part* part : plan.spec_filters) column.eligible.intersect(verdicts(*part)->passed());
      column.eligible_at = cluster.spec_journal().version();
      if (since) column.drop_ineligible();
    }
    column.update(plan, refresh_since(*this, journal, since));
  };
  if (plan.ranks != nullptr) return cache.read<RankColumn>(*plan.ranks, journal.version(), update);
  update(spare_ranks, std::nullopt);
  return cache.lend(spare_ranks);
}

}  // namespace stowage::engine
