#pragma once

#include <vector>

#include "engine/failure/preemption.h"
#include "engine/framework/explanation.h"
#include "engine/search/scoring.h"

namespace stowage::engine {

// These write the steps of an attempt into an Explanation, in this order.

// Every node with what it holds, and every filter that it fails.
void explain_filters(SchedulerState& state, const Plan& plan, const PodRecord& pod,
                     const FilterResult& filtered, Explanation& explanation);
void explain_scores(const Cluster& cluster, const ScoreSheet& sheet, Explanation& explanation);
void explain_preemption(const Cluster& cluster, const std::vector<Candidate>& candidates,
                        Explanation& explanation);

}  // namespace stowage::engine
