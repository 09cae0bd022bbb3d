#include "engine/cache/plan.h"

#include <algorithm>

#include "engine/cluster/cohorts.h"
#include "engine/cluster/prefetch_list.h"
#include "engine/framework/attempt_error.h"

namespace stowage::engine {
namespace {

// Stands in for a plugin that misses the state which its disabled PreFilter or PreScore would have written.
class UnpreparedRule final : public Rule {
 public:
  UnpreparedRule(const ActivePlugin& plugin, std::unique_ptr<Rule> rule)
      : plugin_(plugin), rule_(std::move(rule)) {
    if (rule_) static_cast<Rule&>(*this) = *rule_;
    filters |= plugin.filter_fails();
    scores |= plugin.score_fails();
  }

  Verdict check(const NodeView& node) const override {
    if (!plugin_.filter_fails()) return rule_->check(node);
    throw AttemptError("running \"" + plugin_.info.name +
                       "\" filter plugin: " + plugin_.info.error_without_pre_filter);
  }
  std::vector<std::string> describe(Verdict verdict) const override { return rule_->describe(verdict); }
  void score(const Scored& scored, std::span<const NodeIndex> nodes, std::int64_t* raw) const override {
    if (plugin_.score_fails()) {
      throw AttemptError("running Score plugins: plugin \"" + plugin_.info.name +
                         "\" failed with: " + plugin_.info.error_without_pre_score);
    }
    rule_->score(scored, nodes, raw);
  }
  void normalise(std::span<std::int64_t> values) const override { rule_->normalise(values); }
  void prepare_scores(Cluster& cluster) override { rule_->prepare_scores(cluster); }

 private:
  const ActivePlugin& plugin_;
  std::unique_ptr<Rule> rule_;
};

void prepare_part(Part& part, const PodRecord& pod, Cluster& cluster, ColumnCache& cache, KeyWriter& key) {
  const ActivePlugin& plugin = *part.plugin;
  part.prepared = false;
  part.verdicts = part.scores = nullptr;
  part.flat_at.reset();
  part.rule = plugin.plugin->prepare(pod, cluster);
  part.prepared = !plugin.info.prepared_each_attempt;
  if (plugin.filter_fails() || plugin.score_fails()) {
    part.rule = std::make_unique<UnpreparedRule>(plugin, std::move(part.rule));
    return;
  }
  const bool is_cached = plugin.info.reads == Reads::node_spec || plugin.info.reads == Reads::node_pods;
  if (!part.rule || !is_cached || is_ranking(plugin)) return;
  key.clear();
  if (!plugin.info.prepared_each_attempt) {
    key.write(reinterpret_cast<std::uintptr_t>(&part));
  } else if (key.write(reinterpret_cast<std::uintptr_t>(&plugin)); !part.rule->column_key(key)) {
    return;
  }
  key.write('v');
  if (part.rule->filters) part.verdicts = &cache.slot(key.bytes());
  key.write('s');
  if (part.rule->scores) part.scores = &cache.slot(key.bytes());
}

void sort_by_turn(Parts& parts, ActivePlugin::Turn ActivePlugin::*turn) {
  const auto earlier = [&](const Part* a, const Part* b) { return a->plugin->*turn < b->plugin->*turn; };
  if (!std::is_sorted(parts.begin(), parts.end(), earlier)) std::sort(parts.begin(), parts.end(), earlier);
}

// A gated pod is never tried, and one that stowage cannot judge may never be either.
bool refuses_before(const Part& a, const Part& b) {
  const auto rank = [](const Part& part) {
    const Rule::Refusal::Kind kind = part.rule->refusal->kind;
    return std::pair(kind == Rule::Refusal::Kind::gated     ? 0
                     : kind == Rule::Refusal::Kind::unknown ? 1
                                                            : 2,
                     part.plugin->pre_filter);
  };
  return rank(a) < rank(b);
}

bool refusal_applies(const Part& part) {
  switch (part.rule->refusal->kind) {
    case Rule::Refusal::Kind::gated:
      return part.plugin->pre_enqueue;
    case Rule::Refusal::Kind::unschedulable:
      return part.plugin->pre_filter.has_value();
    case Rule::Refusal::Kind::unknown:
      break;
  }
  return true;
}

}  // namespace

void Plan::arrange(const PodRecord& pod, Cluster& cluster, ColumnCache& cache, KeyWriter& scratch) {
  refused_by = nullptr;
  for (Parts* list : {&confining, &filters, &scorers, &reservers}) list->clear();
  bool settles = true;
  for (Part* part : parts) {
    if (!part->prepared) prepare_part(*part, pod, cluster, cache, scratch);
    settles &= part->prepared;
    if (part->rule) enlist(*part);
  }
  sort_by_turn(filters, &ActivePlugin::filter);
  sort_by_turn(scorers, &ActivePlugin::score);
  sort_by_turn(reservers, &ActivePlugin::reserve);
  divide(cache, scratch);
  is_settled = settles;
}

void Plan::list_memory(PrefetchList& footprint) const {
  footprint.add_up_to(*this, spec_filters);
  for (const Part* part : parts) {
    if (!part->rule || part->plugin->info.reads != Reads::counts) continue;  // The others are few and shared.
    footprint.add(*part);
    part->rule->list_memory(footprint);
  }
}

void Plan::enlist(Part& part) {
  const Rule& rule = *part.rule;
  const ActivePlugin& plugin = *part.plugin;
  if (rule.refusal && refusal_applies(part) && (refused_by == nullptr || refuses_before(part, *refused_by))) {
    refused_by = &part;
  }
  if (rule.only_nodes && plugin.pre_filter) confining.push_back(&part);
  if (rule.filters && plugin.filter) filters.push_back(&part);
  if (rule.scores && plugin.score) scorers.push_back(&part);
  if (rule.reserves && (plugin.reserve || plugin.permit)) reservers.push_back(&part);
}

void Plan::divide(ColumnCache& cache, KeyWriter& scratch) {
  for (Parts* list : {&spec_filters, &rank_filters, &rank_scorers, &other_filters, &other_scorers})
    list->clear();
  filters_in_order = false;
  variant = Variant();
  for (Part* part : filters) {
    if (!part->prepared && part->verdicts == nullptr) variant.reset();
    if (!part->prepared && variant) variant->push_back(part->verdicts);
    const PluginInfo& info = part->plugin->info;
    filters_in_order |= info.reads == Reads::anything || part->plugin->filter_fails();
    if (is_ranking(*part->plugin)) {
      rank_filters.push_back(part);
    } else if (part->verdicts != nullptr && info.reads == Reads::node_spec && !info.prepared_each_attempt) {
      spec_filters.push_back(part);
    } else {
      other_filters.push_back(part);
    }
  }
  for (Part* part : scorers) (is_ranking(*part->plugin) ? rank_scorers : other_scorers).push_back(part);
  const auto is_passing = [](const Part* part) { return part->is_passing; };
  if (ranks != nullptr || std::any_of(parts.begin(), parts.end(), is_passing)) return;
  scratch.clear();
  for (const Parts* list : {&spec_filters, &rank_filters, &rank_scorers}) {
    scratch.write(static_cast<std::uint64_t>(list->size()));
    for (const Part* part : *list) scratch.write(reinterpret_cast<std::uintptr_t>(part));
  }
  ranks = &cache.slot(scratch.bytes());
}

}  // namespace stowage::engine
