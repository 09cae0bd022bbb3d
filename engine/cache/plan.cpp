#include "engine/cache/plan.h"

#include <algorithm>

#include <stdexcept>
#include "engine/cluster/cohorts.h"
#include "engine/cluster/prefetch_list.h"
#include "engine/framework/attempt_error.h"

namespace stowage::engine {
namespace {

// Stands in for a plugin that misses the state which its disabled PreFilter or PreScore would have written.
class UnpreparedRule final : public RuleWith<Filter, Scorer> {
 public:
  UnpreparedRule(const ActivePlugin& plugin, std::unique_ptr<Rule> rule)
      : plugin_(plugin), rule_(rule ? std::move(rule) : std::make_unique<Rule>()) {
    refusal = rule_->refusal;
    only_nodes = rule_->only_nodes;
    if (!plugin.filter_fails() && rule_->as_filter() == nullptr) skip_filter();
    if (!plugin.score_fails() && rule_->as_scorer() == nullptr) skip_score();
  }

  Verdict check(const NodeView& node) const override {
    if (!plugin_.filter_fails()) return rule_->as_filter()->check(node);
    throw AttemptError("running \"" + plugin_.info.name +
                       "\" filter plugin: " + plugin_.info.error_without_pre_filter);
  }
  std::vector<std::string> describe(Verdict verdict, const Node& node) const override {
    return rule_->as_filter()->describe(verdict, node);
  }
  void raise_error(const PodRecord& pod, const NodeView& node) const override {
    rule_->as_filter()->raise_error(pod, node);
  }

  void score(const Scored& scored, std::span<const NodeIndex> nodes, std::int64_t* raw) const override {
    if (plugin_.score_fails()) {
      throw AttemptError("running Score plugins: plugin \"" + plugin_.info.name +
                         "\" failed with: " + plugin_.info.error_without_pre_score);
    }
    rule_->as_scorer()->score(scored, nodes, raw);
  }
  void normalise(std::span<std::int64_t> values) const override { rule_->as_scorer()->normalise(values); }
  void prepare_scores(Cluster& cluster) override {
    if (!plugin_.score_fails()) rule_->as_scorer()->prepare_scores(cluster);
  }

 private:
  const ActivePlugin& plugin_;
  std::unique_ptr<Rule> rule_;
};

// No configuration can enable a role that the plugin's points leave out, so it would silently never run.
void require_declared_roles(const PluginInfo& info, const Rule& rule) {
  if ((rule.as_filter() != nullptr && (info.points & kFilter) == 0) ||
      (rule.as_scorer() != nullptr && (info.points & kScore) == 0) ||
      (rule.as_reserver() != nullptr && (info.points & (kReserve | kPermit)) == 0) ||
      (rule.as_ranker() != nullptr) != info.ranks) {
    throw std::logic_error("the PluginInfo of " + info.name + " does not match the roles of its rule");
  }
}

// A rule that lasts has columns of its own. The others share those of the rules with an equal column_key().
void find_columns(PreparedRule& prepared, ColumnCache& cache, KeyWriter& key) {
  key.clear();
  if (prepared.lasts) {
    key.write(reinterpret_cast<std::uintptr_t>(&prepared));
  } else {
    key.write(reinterpret_cast<std::uintptr_t>(prepared.plugin));
    if (!prepared.rule->column_key(key)) return;
  }
  key.write('v');
  if (prepared.rule->as_filter() != nullptr) prepared.verdicts = &cache.slot(key.bytes());
  key.write('s');
  if (prepared.rule->as_scorer() != nullptr) prepared.scores = &cache.slot(key.bytes());
}

void prepare_rule(PreparedRule& prepared, const PodRecord& pod, Cluster& cluster, ColumnCache& cache,
                  KeyWriter& key) {
  const ActivePlugin& plugin = *prepared.plugin;
  prepared = {.plugin = &plugin, .is_transient = prepared.is_transient};
  std::unique_ptr<Rule> rule = plugin.plugin->prepare(pod, cluster);
  if (rule) require_declared_roles(plugin.info, *rule);
  prepared.lasts = !plugin.info.prepared_each_attempt && !(rule && rule->is_for_one_attempt);
  if (plugin.filter_fails() || plugin.score_fails()) {
    prepared.rule = std::make_unique<UnpreparedRule>(plugin, std::move(rule));
    return;
  }
  prepared.rule = std::move(rule);
  const bool is_cached = plugin.info.reads == Reads::node_spec || plugin.info.reads == Reads::node_pods;
  if (prepared.rule && is_cached && !is_ranking(plugin)) find_columns(prepared, cache, key);
  prepared.is_spec_filter = prepared.verdicts != nullptr && prepared.reads_only_spec();
}

void sort_by_turn(PreparedRules& rules, ActivePlugin::Turn ActivePlugin::*turn) {
  const auto earlier = [&](const PreparedRule* a, const PreparedRule* b) {
    return a->plugin->*turn < b->plugin->*turn;
  };
  if (!std::is_sorted(rules.begin(), rules.end(), earlier)) std::sort(rules.begin(), rules.end(), earlier);
}

// Which of two refusals is reported: one at PreEnqueue, since that pod is never tried; then `unknown`, since
// what is not modelled might have refused first; then the earlier PreFilter.
bool refuses_before(const PreparedRule& a, const PreparedRule& b) {
  const auto rank = [](const PreparedRule& prepared) {
    const Refusal::Kind kind = prepared.rule->refusal->kind;
    const int order = kind == Refusal::Kind::gated       ? 0
                      : kind == Refusal::Kind::held_back ? 1
                      : kind == Refusal::Kind::unknown   ? 2
                                                         : 3;
    return std::pair(order, prepared.plugin->pre_filter);
  };
  return rank(a) < rank(b);
}

bool refusal_applies(const PreparedRule& prepared) {
  switch (prepared.rule->refusal->kind) {
    case Refusal::Kind::gated:
      return prepared.plugin->pre_enqueue;
    case Refusal::Kind::held_back:  // Without PreEnqueue, PreFilter finds the same.
      return prepared.plugin->pre_enqueue || prepared.plugin->pre_filter.has_value();
    case Refusal::Kind::unschedulable:
      return prepared.plugin->pre_filter.has_value();
    case Refusal::Kind::unknown:
      break;
  }
  return true;
}

}  // namespace

void Plan::arrange(const PodRecord& pod, Cluster& cluster, ColumnCache& cache, KeyWriter& scratch) {
  refused_by = nullptr;
  for (PreparedRules* list : {&naming_nodes, &filters, &scorers, &reservers}) list->clear();
  to_catch_up.clear();
  bool lasts = true;
  for (PreparedRule* prepared : rules) {
    Plugin& plugin = *prepared->plugin->plugin;
    if (plugin.run_before_attempt(cluster)) to_catch_up.push_back(&plugin);
    if (!prepared->lasts) prepare_rule(*prepared, pod, cluster, cache, scratch);
    lasts &= prepared->lasts;
    if (prepared->rule) enlist(*prepared);
  }
  sort_by_turn(filters, &ActivePlugin::filter);
  sort_by_turn(scorers, &ActivePlugin::score);
  sort_by_turn(reservers, &ActivePlugin::reserve);
  divide(cache, scratch);
  is_final = lasts;
}

void Plan::list_memory(PrefetchList& prefetch_list) const {
  prefetch_list.add_up_to(*this, spec_filters);
  for (const PreparedRule* prepared : rules) {
    if (!prepared->rule || prepared->plugin->info.reads != Reads::counts)
      continue;  // The others are few and shared.
    prefetch_list.add(*prepared);
    prepared->rule->list_memory(prefetch_list);
  }
}

void Plan::enlist(PreparedRule& prepared) {
  const Rule& rule = *prepared.rule;
  const ActivePlugin& plugin = *prepared.plugin;
  if (rule.refusal && refusal_applies(prepared) &&
      (refused_by == nullptr || refuses_before(prepared, *refused_by))) {
    refused_by = &prepared;
  }
  if (rule.only_nodes && plugin.pre_filter) naming_nodes.push_back(&prepared);
  if (rule.as_filter() != nullptr && plugin.filter) filters.push_back(&prepared);
  if (rule.as_scorer() != nullptr && plugin.score) scorers.push_back(&prepared);
  if (rule.as_reserver() != nullptr && (plugin.reserve || plugin.permit)) reservers.push_back(&prepared);
}

void Plan::divide(ColumnCache& cache, KeyWriter& scratch) {
  for (PreparedRules* list : {&spec_filters, &rank_filters, &rank_scorers, &other_filters, &other_scorers})
    list->clear();
  filters_in_order = false;
  variant = Variant();
  for (PreparedRule* prepared : filters) {
    if (!prepared->lasts && prepared->verdicts == nullptr) variant.reset();
    if (!prepared->lasts && variant) variant->push_back(prepared->verdicts);
    const PluginInfo& info = prepared->plugin->info;
    filters_in_order |= info.reads == Reads::anything || prepared->plugin->filter_fails();
    if (is_ranking(*prepared->plugin)) {
      rank_filters.push_back(prepared);
    } else if (prepared->is_spec_filter) {
      spec_filters.push_back(prepared);
    } else {
      other_filters.push_back(prepared);
    }
  }
  for (PreparedRule* prepared : scorers)
    (is_ranking(*prepared->plugin) ? rank_scorers : other_scorers).push_back(prepared);
  const auto is_transient = [](const PreparedRule* prepared) { return prepared->is_transient; };
  if (ranks != nullptr || std::any_of(rules.begin(), rules.end(), is_transient)) return;
  scratch.clear();
  for (const PreparedRules* list : {&spec_filters, &rank_filters, &rank_scorers}) {
    scratch.write(static_cast<std::uint64_t>(list->size()));
    for (const PreparedRule* prepared : *list) scratch.write(reinterpret_cast<std::uintptr_t>(prepared));
  }
  ranks = &cache.slot(scratch.bytes());
}

}  // namespace stowage::engine
