#pragma once

#include <absl/container/inlined_vector.h>

#include <memory>
#include <optional>
#include <vector>

#include "engine/cache/column_cache.h"
#include "engine/framework/profile.h"

namespace stowage::engine {

// One plugin's rule for one key. Classes that agree on what the plugin reads share it, and its columns.
struct Part {
  const ActivePlugin* plugin = nullptr;
  bool prepared = false;
  bool is_passing = false;     // It serves one attempt and then another key, so no column may be kept for it.
  std::unique_ptr<Rule> rule;  // Null: the plugin is skipped.
  ColumnCache::Slot* verdicts = nullptr;  // These two are null unless the rule is cached.
  ColumnCache::Slot* scores = nullptr;
  // All nodes had one raw score as of this version of the spec journal.
  std::optional<Version> flat_at;
};

using Parts = absl::InlinedVector<Part*, 6>;

// What to run for one class of pod.
struct Plan {
  // Prepares the parts that need it, and sorts them into the lists below. Throws AttemptError.
  void arrange(const PodRecord& pod, Cluster& cluster, ColumnCache& cache, KeyWriter& scratch);
  void list_memory(PrefetchList& footprint) const;

  // What every attempt reads comes first, up to `spec_filters`.
  const Profile* profile = nullptr;
  const Part* refused_by = nullptr;
  ColumnCache::Slot* ranks = nullptr;  // Null if a part of the rank column is a passing one.
  bool is_settled = false;             // arrange() would change nothing.
  // Some filter must meet exactly the nodes that it would meet in kube-scheduler, or cannot say what it
  // reads.
  bool filters_in_order = false;
  Parts confining;  // Those that name the only nodes.
  Parts reservers;  // In running order.

  // The filters and scorers, divided for selection by sets.
  Parts other_filters;
  Parts other_scorers;
  Parts spec_filters;  // These three make the rank column.
  Parts rank_filters;
  Parts rank_scorers;

  // In running order.
  Parts filters;
  Parts scorers;

  Parts parts;
  // The columns of the filters that are prepared for each attempt. Attempts of one variant have equal
  // verdicts. Unset if some such filter has no column.
  using Variant = absl::InlinedVector<const ColumnCache::Slot*, 2>;
  std::optional<Variant> variant;

 private:
  void enlist(Part& part);
  void divide(ColumnCache& cache, KeyWriter& scratch);
};

// Whether a part's verdicts and scores go into the rank column.
inline bool is_ranking(const ActivePlugin& plugin) {
  return plugin.info.ranks && !plugin.info.prepared_each_attempt && !plugin.filter_fails() &&
         !plugin.score_fails();
}

}  // namespace stowage::engine
