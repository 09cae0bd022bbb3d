#pragma once

#include <string>

#include "engine/failure/rejections.h"

namespace stowage::engine {

// kube-scheduler's words for a failed attempt. Each is "0/N nodes are available:" and a body.

// After a PreFilter's rejection.
std::string rejection_message(std::size_t node_count, const std::string& reason);
// From the filters' and extenders' reasons.
std::string filter_message(const Cluster& cluster, const Plan& plan, const FilterResult& filtered,
                           const Rejections& rejections);
// From the trials, when none made a candidate.
std::string preemption_message(const Cluster& cluster, const Plan& plan, const Diagnosis& with_trials);
// The same where no pod could be evicted.
std::string preemption_message(const Cluster& cluster, const Plan& plan, const FilterResult& filtered,
                               const Rejections& rejections);
// The reasons that matter most, without numbers: see Decision::Details::cause.
std::string deciding_reasons(const Cluster& cluster, const Plan& plan, const FilterResult& filtered,
                             const Rejections& rejections);

// The reason of a node that these plugins, separated by spaces, do not name among their only nodes.
std::string unsatisfied_reason(const std::string& plugins);

}  // namespace stowage::engine
