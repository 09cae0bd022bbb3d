#pragma once

#include <string>

#include "engine/failure/diagnosis.h"

namespace stowage::engine {

// kube-scheduler's words for a failed attempt. Each is "0/N nodes are available:" and a body.

// After a PreFilter's rejection.
std::string rejection_message(std::size_t node_count, const std::string& reason);
// From the filters' and extenders' reasons.
std::string filter_message(const Cluster& cluster, const Plan& plan, const FilterResult& filtered,
                           const Diagnosis& diagnosis);
// From the trials, when none made a candidate. A diagnosis without trials means that no pod could be evicted.
std::string preemption_message(const Cluster& cluster, const Plan& plan, const FilterResult& filtered,
                               const Diagnosis& diagnosis);

// The reason of a node that these plugins, separated by spaces, do not name among their only nodes.
std::string unsatisfied_reason(const std::string& plugins);

}  // namespace stowage::engine
