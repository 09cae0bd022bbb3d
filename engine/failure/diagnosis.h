#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/failure/bounded_search.h"
#include "engine/search/search.h"

namespace stowage::engine {

// Why each node failed a pod, and what preemption could do there. The arrays run in index order.
struct Diagnosis {
  static constexpr std::size_t kBlock = 64;
  static constexpr std::uint32_t kNone = 0xffff'ffff;

  // Takes two positions in these arrays, and returns the one whose eviction costs less; `a` on a tie.
  // kNone loses against any position.
  std::uint32_t better(std::uint32_t a, std::uint32_t b) const {
    return b == kNone || (a != kNone && costs[a] <= costs[b]) ? a : b;
  }

  std::vector<NodeIndex> nodes;
  std::vector<Failure> failures;  // Not failed() for a removed node, or one that an extender rejected.
  std::vector<TrialResult> results;
  std::vector<Failure> remaining;   // Valid where the result is `still_fails`.
  std::vector<EvictionCost> costs;  // Valid where it is `candidate`.
  std::vector<std::uint32_t>
      cheapest;             // For each kBlock nodes, the position of the best candidate, or kNone.
  bool has_trials = false;  // Preemption was tried, so the arrays from `results` on are filled.
};

// Diagnoses failed attempts. What it finds for a class is kept for its next pod, and caught up from the
// journal, so that equal preemptors share their trials.
class Diagnoses {
 public:
  explicit Diagnoses(SchedulerState& state) : state_(state) {}

  // Lasts until the next call.
  const Diagnosis& diagnose(const Plan& plan, const PodRecord& pod, const FilterResult& filtered,
                            bool with_trials);
  // The cheapest candidate without a diagnosis, unless a kept one would find it sooner: then `undecided`.
  BoundedSearchResult try_bounds(const Plan& plan, const PodRecord& pod, const FilterResult& filtered);
  void clear() { kept_.clear(); }

  // A kept diagnosis looks again at the nodes in the pods journal. This grows with every change that could
  // alter it on other nodes too, such as to a zone's count or a disruption budget.
  Version remote_version(const Plan& plan) const;

 private:
  struct Kept {
    const Plan* plan = nullptr;
    std::optional<Plan::Variant> variant;
    std::int32_t priority = 0;
    std::optional<Version> version;
    Version remote_version = 0;
    Diagnosis diagnosis;
    std::size_t bounded_trials = 0;  // By try_bounds(), since the remote version was `bounded_at`.
    Version bounded_at = 0;
  };
  static constexpr std::size_t kMostKept = 16;

  Kept& kept_for(const Plan& plan, const PodRecord& pod);
  void examine(const Plan& plan, const PodRecord& pod, Diagnosis& diagnosis,
               std::optional<std::span<const NodeIndex>> positions, const FilterResult& filtered);

  SchedulerState& state_;
  std::vector<std::unique_ptr<Kept>> kept_;  // The latest first.
  Diagnosis unkept_;
  EvictionBounds bounds_;
  RoomTrials room_trials_;
};

// Whether the next pod of this plan and priority would get the same diagnosis, so that it is worth keeping.
inline bool is_shareable(const SchedulerState& state, const Plan& plan, const PodRecord& pod,
                         const FilterResult& filtered) {
  return state.cache.is_enabled() && plan.variant && filtered.is_whole && pod.nominated == nullptr;
}

}  // namespace stowage::engine
