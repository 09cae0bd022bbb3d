#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/failure/victims.h"
#include "engine/search/search.h"

namespace stowage::engine {

// Why each node failed a pod, and what preemption could do there. The arrays run in index order.
struct Diagnosis {
  static constexpr std::size_t kBlock = 64;
  static constexpr std::uint32_t kNone = 0xffff'ffff;

  // Of two positions, either of which may be kNone, that of the better candidate. `a` wins a tie.
  std::uint32_t better(std::uint32_t a, std::uint32_t b) const {
    return b == kNone || (a != kNone && costs[a] <= costs[b]) ? a : b;
  }

  std::vector<NodeIndex> nodes;
  std::vector<Failure> failures;  // One that has not failed stands for no node, or for an extender's word.
  std::vector<TrialResult> results;
  std::vector<Failure> remaining;       // Where the result is still_fails.
  std::vector<EvictionCost> costs;      // Where it is candidate.
  std::vector<std::uint32_t> cheapest;  // For each block, the position of its best candidate, or kNone.
  bool has_trials = false;              // The last four are filled.
};

// Diagnoses failed attempts. What it finds for a class is kept for its next pod, and caught up from the
// journal, so that equal preemptors share their trials.
class Diagnoses {
 public:
  explicit Diagnoses(SchedulerState& state) : state_(state) {}

  // Lasts until the next call.
  const Diagnosis& diagnose(const Plan& plan, const PodRecord& pod, const FilterResult& filtered,
                            bool with_trials);
  void clear() { kept_.clear(); }

  // Grows with every change, but of the journal's nodes, that could alter a diagnosis of this plan.
  Version remote_version(const Plan& plan) const;

 private:
  struct Kept {
    const Plan* plan = nullptr;
    std::optional<Plan::Variant> variant;
    std::int32_t priority = 0;
    std::optional<Version> version;
    Version remote_version = 0;
    Diagnosis diagnosis;
  };
  static constexpr std::size_t kMostKept = 16;

  Kept& kept_for(const Plan& plan, const PodRecord& pod);
  void examine(const Plan& plan, const PodRecord& pod, Diagnosis& diagnosis,
               std::optional<std::span<const NodeIndex>> positions, const FilterResult& filtered);

  SchedulerState& state_;
  std::vector<std::unique_ptr<Kept>> kept_;  // The latest first.
  Diagnosis unkept_;
};

// Whether pods of this plan and priority all meet the same nodes in the same way.
inline bool is_shareable(const SchedulerState& state, const Plan& plan, const PodRecord& pod,
                         const FilterResult& filtered) {
  return state.cache.is_enabled() && plan.variant && filtered.is_whole && pod.nominated == nullptr;
}

}  // namespace stowage::engine
