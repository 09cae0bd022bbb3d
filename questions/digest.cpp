#include "questions/digest.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "engine/framework/miss_explainer.h"
#include "stowage/questions.h"

namespace stowage::questions {
namespace {

using FullReport = engine::Explanation::NodeReport;

void rank_feasible(const Explanation& explanation, Digest& digest) {
  const auto& nodes = explanation.nodes;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].feasible) digest.best.push_back(i);
  }
  std::ranges::stable_sort(digest.best, std::greater(), [&](std::size_t i) {
    return std::pair(nodes[i].total, nodes[i].name == explanation.node);
  });
  digest.tied = std::ranges::count_if(
      digest.best, [&](std::size_t i) { return nodes[i].total == nodes[digest.best.front()].total; });
}

std::vector<Digest::Stage> funnel_of(const Explanation& explanation) {
  std::vector<Digest::Stage> stages;
  stages.reserve(explanation.filters.size());
  for (const std::string& filter : explanation.filters) stages.push_back({.plugin = filter});
  std::map<std::string_view, std::map<std::string_view, std::size_t>> reasons;
  for (const Explanation::NodeReport& node : explanation.nodes) {
    if (node.failures.empty()) continue;
    const Explanation::Failure& first = node.failures.front();
    auto stage = std::ranges::find(stages, first.plugin, &Digest::Stage::plugin);
    if (stage == stages.end()) stage = stages.insert(stage, {.plugin = first.plugin});
    ++stage->removed;
    for (const std::string& reason : first.reasons) ++reasons[first.plugin][reason];
  }
  std::size_t left = explanation.nodes.size();
  for (Digest::Stage& stage : stages) {
    stage.left = left -= stage.removed;
    for (const auto& [text, nodes] : reasons[stage.plugin])
      stage.reasons.push_back({std::string(text), nodes});
    std::ranges::stable_sort(stage.reasons, std::greater(), &Digest::Reason::nodes);
  }
  return stages;
}

Digest::Lack published(engine::Lack lack) {
  Digest::Lack result = {std::move(lack.what), std::move(lack.requested), std::move(lack.free),
                         std::move(lack.missing)};
  for (engine::Lack::Holder& holder : lack.holders)
    result.holders.push_back({std::move(holder.pod), std::move(holder.amount), holder.nominated});
  return result;
}

// Resources come first, and the rest in filter order.
Digest::Miss miss_at(std::size_t position, const Attempt& attempt) {
  const FullReport& node = attempt.explanation.nodes[position];
  Digest::Miss miss = {.node = position};
  for (const std::string& filter : attempt.explanation.filters) {
    const auto failure = std::ranges::find(node.failures, filter, &engine::Explanation::Failure::plugin);
    if (failure == node.failures.end() || !failure->explainer) continue;
    for (engine::Lack& lack : failure->explainer->lacks(*node.state, failure->verdict_reasons))
      miss.lacks.push_back(published(std::move(lack)));
  }
  std::ranges::stable_partition(miss.lacks, [](const Digest::Lack& lack) { return !lack.requested.empty(); });
  return miss;
}

std::vector<Digest::Miss> nearest_misses(const Attempt& attempt, std::size_t most, std::string_view only) {
  std::vector<std::tuple<bool, std::size_t, double, std::size_t>> distances;
  const auto& nodes = attempt.explanation.nodes;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const FullReport& node = nodes[i];
    if (node.failures.empty() || (!only.empty() && node.name() != only)) continue;
    double missing = 0;
    for (const engine::Explanation::Failure& failure : node.failures) {
      if (failure.explainer) missing += failure.explainer->shortfall(*node.state, failure.verdict_reasons);
    }
    distances.emplace_back(std::ranges::any_of(node.failures, &engine::Explanation::Failure::unresolvable),
                           node.failures.size(), missing, i);
  }
  std::ranges::sort(distances);
  distances.resize(std::min(most, distances.size()));
  std::vector<Digest::Miss> misses;
  misses.reserve(distances.size());
  for (const auto& distance : distances) misses.push_back(miss_at(std::get<3>(distance), attempt));
  return misses;
}

}  // namespace

Digest digest(const Explanation& explanation, const Attempt* attempt, std::size_t misses,
              std::string_view node) {
  Digest result;
  if (explanation.nodes.empty()) return result;
  rank_feasible(explanation, result);
  result.funnel = funnel_of(explanation);
  if (attempt != nullptr) result.misses = nearest_misses(*attempt, misses, node);
  return result;
}

}  // namespace stowage::questions
