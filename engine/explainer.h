#pragma once

#include <vector>

#include "engine/explanation.h"
#include "engine/preemption.h"
#include "engine/scoring.h"

namespace stowage::engine {

// These write the steps of an attempt into an Explanation, in this order.

// Every node with what it holds, and every filter that it fails.
void explain_filters(Context& context, const Plan& plan, const PodRecord& pod, const Findings& findings,
                     Explanation& explanation);
void explain_scores(const Cluster& cluster, const ScoreSheet& sheet, Explanation& explanation);
void explain_preemption(const Cluster& cluster, const std::vector<Candidate>& candidates,
                        Explanation& explanation);

}  // namespace stowage::engine
