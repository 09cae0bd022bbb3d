#include "planning/planner.h"

#include <algorithm>

#include "controllers/cluster/saved_state.h"
#include "questions/usage.h"

namespace stowage::planning {
namespace {

bool falls_short(const WorkloadResult& row) {
  return row.status == WorkloadStatus::stuck || row.status == WorkloadStatus::unknown;
}

WhatIfQuestion without_progress(const QuestionOptions& options) {
  WhatIfQuestion question = {.options = options};
  question.options.control.progress = {};
  return question;
}

}  // namespace

Planner::Planner(ClusterReplica& on, const PlanOptions& options, const questions::Loaded& what_was_loaded,
                 engine::Cluster* templates)
    : replica(on),
      loaded(what_was_loaded),
      catalogue(templates),
      effort(std::max(options.effort, 1)),
      control_(options.question.control),
      question_(without_progress(options.question)),
      change_(on, question_, loaded, {}) {
  constexpr int kMostEffort = 1000;
  if (options.effort < 1 || options.effort > kMostEffort)
    throw Error(Error::Code::invalid_input, "the effort must be from 1 to 1000");
  if (options.question.preempt) throw Error(Error::Code::invalid_input, "a plan never counts on preemption");
  const auto is_applied = [&](engine::PodId pod) { return on.cluster().pod(pod).pod->applied; };
  has_pods_to_place_ = loaded.plan != nullptr || options.question.with_pending ||
                       !change_.rejected().empty() || std::ranges::any_of(loaded.waiting, is_applied);
}

void Planner::report_progress(std::size_t percent) const {
  questions::Supervisor(control_, 100).proceed_or_throw(percent);
}

std::size_t Planner::shortfall_of(const controllers::ControllerManager::Outcome& outcome) {
  std::size_t shortfall = outcome.rejected.size();
  for (const engine::Decision& decision : outcome.decisions) shortfall += decision.has_node() ? 0 : 1;
  for (const WorkloadResult& row : outcome.workloads)
    shortfall += falls_short(row) ? std::max<std::int64_t>(row.wanted - row.placed, 1) : 0;
  return shortfall;
}

void Planner::place_pods_for(Plan& plan) const {
  if (!has_pods_to_place_) return;
  const controllers::ControllerManager::Outcome outcome = change_.play_in_full(replica).others;
  for (const engine::Decision& decision : outcome.decisions) {
    if (!decision.has_node())
      plan.unplaced.push_back({decision.pod->full_name(), questions::message_of(decision)});
    plan.has_unknown |= decision.status == engine::Status::unknown;
  }
  for (const auto* rejected : {&change_.rejected(), &outcome.rejected}) {
    for (const questions::RejectedPod& row : *rejected)
      plan.unplaced.push_back({row.pod->full_name(), row.message});
  }
  for (const WorkloadResult& row : outcome.workloads) {
    // One that only waits for a pod is told of by that pod.
    if (falls_short(row) && row.cause.empty()) plan.unplaced.push_back({row.str(), row.message});
    plan.has_unknown |= row.status == WorkloadStatus::unknown;
  }
  plan.warnings.insert(plan.warnings.end(), outcome.warnings.begin(), outcome.warnings.end());
}

void Planner::describe_outcome(Plan& plan) const {
  if (question_.options.usage) plan.usage = questions::usage_of(replica.cluster());
  if (question_.options.save_state) plan.state = controllers::saved_state(replica);
}

std::vector<engine::Decision> place_without_preempting(ClusterReplica& replica,
                                                       std::span<const engine::PodId> pods) {
  return replica.place(pods, {.preemption = engine::Preemption::skip, .messages = false});
}

}  // namespace stowage::planning
