#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "api/session/cluster_replica.h"
#include "stowage/questions.h"

// How every question places pods and follows its Control.
namespace stowage::api {

// Throws Error if the question is to stop.
void check_control(const Control& control);
// The same, after reporting progress. A total of 0 is not known.
void report_progress(const Control& control, std::size_t done, std::size_t total);

// With `reports`, the Control also hears of the progress through these pods.
std::vector<engine::Decision> place_for_question(ClusterReplica& replica, std::span<const engine::PodId> pods,
                                                 const QuestionOptions& options, bool reports = false);

// Gives a pod new claims for its generic ephemeral volumes, as old ones go with the pod that owns them.
void renew_ephemeral_claims(engine::Cluster& cluster, const model::Pod& pod);

}  // namespace stowage::api
