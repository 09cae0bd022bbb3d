#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/failure/preemption.h"
#include "engine/framework/decision.h"

namespace stowage::engine {

// What follows when no node fits: upstream's PostFilter, and the failure message.
class PostFilter {
 public:
  struct Request {
    bool message;          // Also when there is a candidate.
    bool message_if_none;  // Only when there is none.
    bool all_candidates;
  };
  struct Outcome {
    std::vector<Candidate> candidates;  // The chosen one first.
    bool clears_nomination = false;
    std::shared_ptr<const Decision::Details> details;  // With the message, if one was wanted.
  };

  explicit PostFilter(SchedulerState& state) : state_(state), diagnoses_(state) {}

  // Changes nothing. For a plan that was refused, the filtered are empty.
  Outcome run(const Plan& plan, const PodRecord& pod, const FilterResult& filtered, Request request);
  void clear();

 private:
  // The failure of a class, for its next pod while nothing has changed.
  struct Repeat {
    Version version;
    std::optional<Plan::Variant> variant;
    std::int32_t priority;
    model::PreemptionPolicy policy;
    std::shared_ptr<const Decision::Details> details;
  };

  Outcome work_out(const Plan& plan, const PodRecord& pod, const FilterResult& filtered, Request request);

  SchedulerState& state_;
  Diagnoses diagnoses_;
  absl::flat_hash_map<const Plan*, Repeat> repeats_;
};

}  // namespace stowage::engine
