#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/failure/preemption.h"
#include "engine/failure/rejections.h"
#include "engine/framework/decision.h"

namespace stowage::engine {

// What follows when no node fits: upstream's PostFilter, and the failure message.
class PostFilter {
 public:
  struct Request {
    bool message;          // Write the message even if preemption finds a candidate.
    bool message_if_none;  // Write it if preemption finds none.
    bool all_candidates;
  };
  struct Outcome {
    std::vector<Candidate> candidates;  // The chosen one first.
    bool is_error = false;              // The message may then name the pod, so others cannot share it.
    bool clears_nomination = false;
    std::vector<ObjectRef> changes;                    // What the plugins want stored.
    std::shared_ptr<const Decision::Details> details;  // With the message, if one was wanted.
  };

  explicit PostFilter(SchedulerState& state) : state_(state), diagnoses_(state), rejections_(state) {}

  // Changes nothing. For a plan that was refused, `filtered` lists no node.
  Outcome run(const Plan& plan, const PodRecord& pod, const FilterResult& filtered, Request request);
  void clear();

 private:
  // A class's last failure. Its next pod gets the same one if nothing has changed.
  struct Repeat {
    Version version;
    std::optional<Plan::Variant> variant;
    std::int32_t priority;
    model::PreemptionPolicy policy;
    std::shared_ptr<const Decision::Details> details;  // Null if no message was wanted.
  };

  Outcome work_out(const Plan& plan, const PodRecord& pod, const FilterResult& filtered, Request request);

  SchedulerState& state_;
  Diagnoses diagnoses_;
  RejectionCounter rejections_;
  absl::flat_hash_map<const Plan*, Repeat> repeats_;
};

}  // namespace stowage::engine
