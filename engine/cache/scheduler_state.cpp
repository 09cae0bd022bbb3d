#include "engine/cache/scheduler_state.h"

namespace stowage::engine {
namespace {

Refresh refresh_since(SchedulerState& state, const Journal& journal, std::optional<Version> since) {
  return {state.cluster, state.workers(), state.scratch, since ? journal.since(*since) : std::nullopt};
}

// Adds the nodes whose answers have changed with other objects since that version of ActivePlugin's.
void add_affected_nodes(const ActivePlugin& plugin, Version since, Refresh& refresh) {
  const Journal* journal = plugin.plugin->affected_nodes();
  const auto affected = journal != nullptr && refresh.changed ? journal->since(since) : std::nullopt;
  if (!affected || refresh.changed->empty()) {
    refresh.changed = affected;
    return;
  }
  std::vector<NodeIndex>& both = refresh.scratch.changed;
  both.assign(refresh.changed->begin(), refresh.changed->end());
  both.insert(both.end(), affected->begin(), affected->end());
  refresh.changed = both;
}

template <class T>
ColumnCache::Lease<T> read_column(SchedulerState& state, ColumnCache::Slot& slot,
                                  const PreparedRule& prepared) {
  const Cluster& cluster = state.cluster;
  const ActivePlugin& plugin = *prepared.plugin;
  const Journal& journal =
      plugin.info.reads == Reads::node_spec ? cluster.spec_journal() : cluster.pods_journal();
  const Version objects_version = plugin.objects_version(cluster);
  return state.cache.read<T>(slot, journal.version() + objects_version,
                             [&](T& column, std::optional<Version> since) {
                               if (since) *since -= column.objects_version;
                               Refresh refresh = refresh_since(state, journal, since);
                               if (column.objects_version != objects_version)
                                 add_affected_nodes(plugin, column.objects_version, refresh);
                               column.update(prepared, refresh);
                               column.objects_version = objects_version;
                             });
}

}  // namespace

SchedulerState::SchedulerState(const model::Configuration& configuration, const Registry& registry,
                               SchedulerOptions given)
    : options(std::move(given)),
      profiles(configuration, registry, options.adopted),
      cluster(configuration.release),
      cache(options.cache_bytes, options.use_cache) {
  if (!options.workers) options.workers = std::make_shared<parallel::Workers>();
}

void SchedulerState::pass_over(const AttemptError& error) const {
  if (options.warn) options.warn(std::string(error.what()) + "; placing goes on without its answer");
}

SchedulerState::Lease<VerdictColumn> SchedulerState::verdicts(const PreparedRule& prepared) {
  return read_column<VerdictColumn>(*this, *prepared.verdicts, prepared);
}

SchedulerState::Lease<ScoreColumn> SchedulerState::scores(const PreparedRule& prepared) {
  return read_column<ScoreColumn>(*this, *prepared.scores, prepared);
}

SchedulerState::Lease<RankColumn> SchedulerState::ranks(const Plan& plan) {
  const Journal& journal = cluster.pods_journal();
  const auto update = [&](RankColumn& column, std::optional<Version> since) {
    if (!since || column.eligible_at != cluster.spec_journal().version()) {
      column.eligible = cluster.live();
      for (const PreparedRule* prepared : plan.spec_filters)
        column.eligible.intersect(verdicts(*prepared)->passed());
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
