#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/session/call.h"
#include "controllers/admission/quota.h"
#include "controllers/apply/apply_plan.h"
#include "controllers/cluster/rejected_pod.h"
#include "engine/framework/decision.h"
#include "questions/digest.h"
#include "stowage/cluster.h"

// What stands behind the classes of the public headers.
namespace stowage {

namespace api {

using controllers::RejectedPod;
using questions::Attempt;

}  // namespace api

struct Batch::Data {
  struct Entry {
    model::PodRef pod;
    const engine::PodRecord* record;  // Where it was in `replica`, which saves looking it up there.
  };
  std::weak_ptr<const api::ClusterReplica> replica;
  std::vector<Entry> pods;
  std::vector<api::RejectedPod> rejected;
  std::vector<std::string> warnings;
  std::shared_ptr<const controllers::ApplyPlan> plan;  // What the controllers have yet to do. It may be null.

  // For counting copies: the quotas just before the applied pods were charged, and the applied claims.
  std::optional<controllers::QuotaLedger> quotas;
  std::vector<model::ObjectRef> applied_claims;
};

struct Placements::Data {
  std::vector<engine::Decision> decisions;
  std::vector<api::RejectedPod> rejected;
  std::vector<WorkloadResult> workloads = {};
  std::vector<std::string> warnings = {};
  bool stopped = false;
  std::optional<Explanation> explanation;
  std::vector<Explanation> explanations = {};
  // A what-if lists its displaced pods first. So this many of `rejected` follow this many of `decisions`.
  std::size_t early_rejected = 0;
  std::size_t early_decisions = 0;
};

namespace api {

struct Access {
  using BatchData = Batch::Data;
  using PlacementsData = Placements::Data;
  using SessionState = Session::State;

  // Throws Error if the session has ended or was moved from.
  static SessionState& state(const Session& session);
  static const Setup& setup(const Session& session) { return state(session).pool->setup(); }

  static Batch batch(BatchData data);
  static const BatchData& data(const Batch& batch);
  // The pods of a batch that still wait in this replica.
  static std::vector<engine::PodId> waiting(const Batch& batch, ClusterReplica& replica);

  static Placements placements(PlacementsData data);
  static Placements placements(std::vector<engine::Decision> decisions,
                               std::vector<RejectedPod> rejected = {});
  static const PlacementsData& data(const Placements& placements);

  static Explanation explanation(Attempt attempt, const Placement& outcome);
  // Null for an explanation that the caller made.
  static const Attempt* attempt(const Explanation& explanation);

  static PodView view(const engine::PodRecord& pod) { return PodView(&pod); }
  static NodeView view(const engine::NodeView& node, bool shows_pods) { return {&node, shows_pods}; }
};

// Its views point into the arguments.
Placement row_of(const engine::Decision& decision);
Placement row_of(const RejectedPod& rejected);

// For a question whose answer has no status, where "none" would pass for "it fits nowhere". Throws Error.
void refuse_unless_answered(const engine::Decision& decision);

}  // namespace api
}  // namespace stowage
