#include "engine/search/scoring.h"

#include <algorithm>

#include "engine/search/selection.h"

namespace stowage::engine {
namespace {

// Extenders score from 0 to 10.
constexpr std::int64_t kExtenderScale = 10;

bool prioritises(const Extender& extender, const Pod& pod) {
  return !extender.config().prioritize_verb.empty() && extender.is_interested(pod);
}

ScoreSheet::Row score_with_plugin(SchedulerState& state, const PreparedRule& prepared, const Scored& scored,
                                  std::span<const NodeIndex> nodes) {
  ScoreSheet::Row row{
      prepared.plugin->info.name, prepared.plugin->weight, std::vector<std::int64_t>(nodes.size()), {}};
  state.workers().for_each_shard(nodes.size(), 2048, [&](std::size_t begin, std::size_t end) {
    prepared.scorer().score(scored, nodes.subspan(begin, end - begin), &row.raw[begin]);
  });
  row.normalised = row.raw;
  prepared.scorer().normalise(row.normalised);
  for (const std::int64_t score : row.normalised) require_valid_score(*prepared.plugin, score);
  return row;
}

}  // namespace

bool is_prioritised(const SchedulerOptions& options, const Pod& pod) {
  return std::any_of(
      options.extenders.begin(), options.extenders.end(),
      [&](const std::shared_ptr<const Extender>& extender) { return prioritises(*extender, pod); });
}

ScoreSheet::ScoreSheet(SchedulerState& state, const Plan& plan, const PodRecord& pod,
                       const FilterResult& filtered)
    : nodes(filtered.feasible->list()), totals(nodes.size()) {
  const Scored scored{state.cluster, *filtered.feasible, nodes.size(), filtered.from_extender};
  for (const PreparedRule* prepared : plan.scorers)
    rows.push_back(score_with_plugin(state, *prepared, scored, nodes));

  for (const std::shared_ptr<const Extender>& extender : state.options.extenders) {
    if (!prioritises(*extender, *pod.pod)) continue;
    std::vector<const Node*> objects;
    objects.reserve(nodes.size());
    for (const NodeIndex node : nodes) objects.push_back(state.cluster.node(node).node.get());
    Row row{extender->config().url_prefix, extender->config().weight, {}, {}};
    try {
      row.raw = extender->prioritize(*pod.pod, objects);
    } catch (const AttemptError& error) {
      state.pass_over(error);  // As upstream, whether or not it is ignorable.
      continue;
    }
    for (const std::int64_t score : row.raw) row.normalised.push_back(score * kExtenderScale);
    rows.push_back(std::move(row));
  }
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < nodes.size(); ++i) totals[i] += row.normalised[i] * row.weight;
  }
}

NodeIndex ScoreSheet::best(const SchedulerOptions& options, const Pod& pod) const {
  const std::int64_t top = *std::max_element(totals.begin(), totals.end());
  std::size_t skip = draw(options, pod, std::count(totals.begin(), totals.end(), top));
  std::size_t i = 0;
  while (totals[i] != top || skip-- > 0) ++i;
  return nodes[i];
}

}  // namespace stowage::engine
