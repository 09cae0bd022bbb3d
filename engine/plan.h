#pragma once

#include <absl/container/inlined_vector.h>

#include <memory>
#include <optional>
#include <vector>

#include "engine/column_cache.h"
#include "engine/profile.h"

namespace stowage::engine {

// One plugin's rule for one key. Classes that agree on what the plugin reads share it, and its columns.
struct Part {
  const ActivePlugin* plugin = nullptr;
  bool prepared = false;
  std::unique_ptr<Rule> rule;             // Null: the plugin is skipped.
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

  const Profile* profile = nullptr;
  Parts parts;
  bool is_settled = false;  // arrange() would change nothing.
  // The columns of the filters that are prepared for each attempt. Attempts of one variant have equal
  // verdicts. Unset if some such filter has no column.
  using Variant = absl::InlinedVector<const ColumnCache::Slot*, 2>;
  std::optional<Variant> variant;

  const Part* refused_by = nullptr;
  Parts confining;  // Those that name the only nodes.

  // In running order.
  Parts filters;
  Parts scorers;
  Parts reservers;

  // The same work, divided for selection by sets.
  Parts spec_filters;  // These three make the rank column.
  Parts rank_filters;
  Parts rank_scorers;
  Parts other_filters;
  Parts other_scorers;
  ColumnCache::Slot* ranks = nullptr;
  // Some filter must meet exactly the nodes that it would meet in kube-scheduler, or cannot say what it
  // reads.
  bool filters_in_order = false;

 private:
  void enlist(Part& part);
  void divide(ColumnCache& cache, KeyWriter& scratch);
};

// Whether a part's filter() and score() go into the rank column.
inline bool is_ranking(const ActivePlugin& plugin) {
  return plugin.info.ranks && !plugin.info.prepared_each_attempt && !plugin.filter_fails() &&
         !plugin.score_fails();
}

}  // namespace stowage::engine
