#include "stowage/plans.h"

#include <algorithm>

#include "api/session/access.h"
#include "api/session/node_file.h"
#include "api/session/questions.h"
#include "planning/consolidate/consolidate.h"
#include "planning/drain_waves.h"
#include "planning/provision/provision.h"

// The public plans. Each borrows a replica and hands it to the planning layer.
namespace stowage {
namespace {

template <class MakePlan>
auto with_planner(const Session& cluster, const PlanOptions& options, MakePlan make_plan) {
  std::optional<api::NodeFile> catalogue;
  if (options.catalogue) catalogue.emplace(*options.catalogue);
  const api::Call call(cluster, api::Intent::question);
  const questions::Loaded loaded = api::loaded_by(options.question.batch, call.replica());
  auto plan = make_plan(
      planning::Planner(call.replica(), options, loaded, catalogue ? &catalogue->cluster() : nullptr));
  if (catalogue)
    plan.warnings.insert(plan.warnings.begin(), catalogue->warnings().begin(), catalogue->warnings().end());
  return plan;
}

}  // namespace

Consolidation plan_consolidate(const Session& cluster, const ConsolidateQuestion& question) {
  return with_planner(cluster, question.options, [&](const planning::Planner& planner) {
    return planning::consolidate(planner, question);
  });
}

Provision plan_provision(const Session& cluster, const PlanOptions& options) {
  return with_planner(cluster, options, planning::provision);
}

DrainPlan plan_drain(const Session& cluster, const DrainQuestion& question) {
  return with_planner(cluster, question.options, [&](const planning::Planner& planner) {
    return planning::plan_waves(planner, question);
  });
}

}  // namespace stowage
