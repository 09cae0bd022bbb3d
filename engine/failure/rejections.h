#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <vector>

#include "engine/cluster/cohorts.h"
#include "engine/failure/diagnosis.h"

namespace stowage::engine {

// Nodes whose first failure is the same. One that is worded by node stands alone.
struct EqualRejections {
  Failure failure;
  NodeIndex first;
  std::size_t nodes;
};
using Rejections = std::vector<EqualRejections>;

Rejections rejections_in(const Diagnosis& diagnosis);

// Finds the same as a diagnosis without trials, by whole sets of nodes. It is all that a message needs.
class RejectionCounter {
 public:
  explicit RejectionCounter(SchedulerState& state) : state_(state) {}

  bool can_count(const Plan& plan, const PodRecord& pod, const FilterResult& filtered) const;
  Rejections count(const Plan& plan, const PodRecord& pod, const FilterResult& filtered);
  void clear() { by_spec_filters_.clear(); }

 private:
  // What a plan's first few filters leave and reject.
  struct Funnel {
    NodeSet left;
    Rejections rejections;
    std::optional<Version> version = {};  // Of the spec journal.
  };

  void apply(const Plan& plan, const PodRecord& pod, const FilterResult& filtered, std::size_t position,
             Funnel& funnel);

  SchedulerState& state_;
  absl::flat_hash_map<PreparedRules, Funnel> by_spec_filters_;
  Funnel funnel_;
  NodeSet rejected_;
  Cohorts cohorts_;
};

}  // namespace stowage::engine
