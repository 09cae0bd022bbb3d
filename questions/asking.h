#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "controllers/admission/quota.h"
#include "controllers/apply/apply_plan.h"
#include "controllers/cluster/cluster_replica.h"
#include "controllers/cluster/displacing.h"
#include "controllers/cluster/rejected_pod.h"
#include "controllers/cluster/supervisor.h"
#include "stowage/questions.h"

// How every question places pods and follows its Control.
namespace stowage::questions {

using controllers::ClusterReplica;
using controllers::RejectedPod;
using controllers::renew_ephemeral_claims;
using controllers::Supervisor;
using controllers::Undo;

// What the load behind QuestionOptions::batch left, as one replica holds it.
struct Loaded {
  std::vector<engine::PodId> waiting;
  std::span<const RejectedPod> rejected;
  const std::optional<controllers::QuotaLedger>& quotas;  // Just before the applied pods were charged.
  std::span<const model::ObjectRef> applied_claims;
  const controllers::ApplyPlan* plan = nullptr;  // Null unless the controllers are played.

  controllers::Injections injections() const {
    return plan != nullptr ? plan->injections : controllers::Injections();
  }
};

Status status_of(engine::Status status);
std::string message_of(const engine::Decision& decision);

// Throws Error if it is stopped. With `reports`, the Control hears of the progress through these pods.
std::vector<engine::Decision> place_for_question(ClusterReplica& replica, std::span<const engine::PodId> pods,
                                                 const QuestionOptions& options, bool reports = false);

// A waiting pod and the members of its gang that wait, in no order: the engine's queue gives them one.
std::vector<engine::PodId> with_its_gang(const engine::Cluster& cluster, const engine::PodRecord& waiting);

}  // namespace stowage::questions
