#pragma once

#include <absl/container/inlined_vector.h>

#include <memory>
#include <optional>
#include <vector>

#include "engine/cache/column_cache.h"
#include "engine/framework/profile.h"

namespace stowage::engine {

// One plugin's rule for one key. Classes that agree on what the plugin reads share it, and its columns.
struct PreparedRule {
  // For the roles under which a Plan lists it.
  const Filter& filter() const { return *rule->as_filter(); }
  Scorer& scorer() const { return *rule->as_scorer(); }
  const Reserver& reserver() const { return *rule->as_reserver(); }

  // Its answers change only when the node itself is edited.
  bool reads_only_spec() const {
    return lasts && plugin->info.reads == Reads::node_spec && plugin->info.reads_kinds.empty();
  }

  const ActivePlugin* plugin = nullptr;
  bool lasts = false;  // `rule` serves later attempts too. Otherwise the next one prepares it again.
  bool is_transient =
      false;  // This object is reused for another key, so no column may be kept under its address.
  bool has_prepared_scores = false;
  bool is_spec_filter = false;            // Its verdicts are cached, and change only when a node is edited.
  std::unique_ptr<Rule> rule;             // Null: the plugin is skipped.
  ColumnCache::Slot* verdicts = nullptr;  // These two are null unless the rule's answers are cached.
  ColumnCache::Slot* scores = nullptr;
  // A version of the spec journal at which all nodes had the same raw score, which then decides nothing.
  std::optional<Version> flat_at;
};

using PreparedRules = absl::InlinedVector<PreparedRule*, 6>;

// What to run for one class of pod.
struct Plan {
  // Prepares the rules that need it, and sorts them into the lists below. Throws AttemptError.
  void arrange(const PodRecord& pod, Cluster& cluster, ColumnCache& cache, KeyWriter& scratch);
  void list_memory(PrefetchList& prefetch_list) const;

  // What every attempt reads comes first, up to `spec_filters`, so that list_memory() can list it as one run.
  const Profile* profile = nullptr;
  const PreparedRule* refused_by = nullptr;
  ColumnCache::Slot* ranks = nullptr;  // The rank column's. Null if one of the rules is transient.
  bool is_final = false;               // Every rule lasts, so arrange() would change nothing.
  // The filters must run node by node in upstream's order, because one of them reads anything, or throws.
  bool filters_in_order = false;
  absl::InlinedVector<Plugin*, 1> to_catch_up;  // The plugins that need before_attempt().
  PreparedRules naming_nodes;                   // Those that have a PreFilterResult.
  PreparedRules reservers;                      // In running order.

  // The filters and scorers again, divided by whether the rank column holds their answers.
  PreparedRules other_filters;
  PreparedRules other_scorers;
  PreparedRules spec_filters;  // These three make the rank column.
  PreparedRules rank_filters;
  PreparedRules rank_scorers;

  // In running order.
  PreparedRules filters;
  PreparedRules scorers;

  PreparedRules rules;  // All of them.
  // The columns of the filters that serve one attempt only. Two attempts with an equal variant get equal
  // verdicts, so they can share a diagnosis. Unset if some such filter has no column.
  using Variant = absl::InlinedVector<const ColumnCache::Slot*, 2>;
  std::optional<Variant> variant;

 private:
  void enlist(PreparedRule& prepared);
  void divide(ColumnCache& cache, KeyWriter& scratch);
};

// Whether a rule's verdicts and scores go into the rank column.
inline bool is_ranking(const ActivePlugin& plugin) {
  return plugin.info.ranks && !plugin.info.prepared_each_attempt && !plugin.filter_fails() &&
         !plugin.score_fails();
}

}  // namespace stowage::engine
