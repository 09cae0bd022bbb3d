#include "controllers/disruption/successors.h"

#include <algorithm>

#include "controllers/workloads/ownership.h"
#include "controllers/workloads/stateful_pods.h"

namespace stowage::controllers {
namespace {

using FailureAction = model::PodFailureRule::Action;

FailureAction first_action(const model::JobFailurePolicy& policy, std::optional<std::int32_t> exit_code) {
  for (const model::PodFailureRule& rule : policy.rules) {
    const auto& codes = rule.on_exit_codes;
    const bool matches_code =
        codes && exit_code &&
        (std::ranges::find(codes->values, *exit_code) == codes->values.end()) == codes->is_not_in;
    // Evictions, the taint manager and the pod garbage collector all set DisruptionTarget.
    if (rule.on_disruption || matches_code) return rule.action;
  }
  return FailureAction::Count;
}

// A container that is stopped exits by SIGTERM or by SIGKILL. The worse outcome is taken.
FailureAction failure_action(const model::JobFailurePolicy& policy, PodEnd end) {
  if (end != PodEnd::stopped) return first_action(policy, std::nullopt);
  const FailureAction terminated = first_action(policy, 143);
  const FailureAction killed = first_action(policy, 137);
  for (const FailureAction action :
       {FailureAction::FailJob, FailureAction::FailIndex, FailureAction::Count}) {
    if (terminated == action || killed == action) return action;
  }
  return FailureAction::Ignore;
}

bool fails_its_index(const model::Pod& pod, const model::JobFailurePolicy& policy, FailureAction action) {
  static const model::Symbol kEarlierFailures = "batch.kubernetes.io/job-index-failure-count";
  if (!policy.backoff_limit_per_index || action == FailureAction::Ignore) return false;
  const model::Symbol* earlier = model::find(pod.annotations, kEarlierFailures);
  const std::int64_t failures = earlier != nullptr ? model::parse_integer(earlier->view()).value_or(0) : 0;
  return action == FailureAction::FailIndex || failures >= *policy.backoff_limit_per_index;
}

// Whether the controller makes no new pod while the old one is terminating.
bool waits_for_end(const model::Pod& pod, const model::Workload* controller) {
  if (pod.controller->kind == "StatefulSet") return true;  // The new pod needs the name.
  return controller != nullptr && controller->kind == model::Kind::Job &&
         controller->failure_policy.waits_for_pod_end;
}

bool is_scaled_away(const model::Pod& pod, const model::Workload& stateful_set) {
  const std::optional<std::int64_t> ordinal = ordinal_of(pod, stateful_set.name);
  return ordinal && *ordinal >= std::int64_t{stateful_set.first_ordinal} + stateful_set.replicas.value_or(1);
}

// A Job without `completions` is done as soon as one pod succeeds and the others have ended.
bool makes_no_more_pods(const model::Workload& job) {
  return job.finished || job.suspended || (!job.completions && job.succeeded > 0);
}

}  // namespace

const model::Workload* Successors::controller_of(const model::Pod& pod) const {
  const std::optional<WorkloadName> name = direct_workload(pod);
  return name ? static_cast<const model::Workload*>(objects_.find(name->kind, name->ns, name->name))
              : nullptr;
}

void Successors::note_deleted(const model::Pod& pod, PodEnd end) {
  if (!pod.controller || pod.controller->kind != "Job") return;
  const model::Workload* job = controller_of(pod);
  if (job == nullptr) return;
  const model::JobFailurePolicy& policy = job->failure_policy;
  const bool fails_now = policy.waits_for_pod_end ? end != PodEnd::never : !pod.terminating;
  const FailureAction action = failure_action(policy, end);
  if (!fails_now || action == FailureAction::Ignore) return;
  JobFailures& failures = failures_[job];
  ++failures.pods;
  failures.indexes += fails_its_index(pod, policy, action) ? 1 : 0;
  failures.by_rule |= action == FailureAction::FailJob;
}

bool Successors::has_failed(const model::Workload& job) const {
  const auto entry = failures_.find(&job);
  if (entry == failures_.end()) return false;
  const model::JobFailurePolicy& policy = job.failure_policy;
  const JobFailures& failures = entry->second;
  return failures.by_rule || policy.failed_pods + failures.pods > policy.backoff_limit ||
         (policy.max_failed_indexes && policy.failed_indexes + failures.indexes > *policy.max_failed_indexes);
}

Successor Successors::successor_of(const model::Pod& pod, PodEnd end) const {
  if (!pod.controller) return pod.terminating ? Successor::not_needed : Successor::none;
  const model::Workload* controller = controller_of(pod);
  if (waits_for_end(pod, controller)) {
    if (end == PodEnd::never) return Successor::none;
  } else if (pod.terminating) {
    return Successor::not_needed;
  }
  if (controller == nullptr) {
    // A custom controller whose pods do not restart, such as a workflow's, runs each once.
    const bool runs_once = !direct_workload(pod) && pod.spec->never_restarts;
    return pod.controller->kind == "Pod" || runs_once ? Successor::none : Successor::made;
  }
  if (controller->terminating) return Successor::none;
  if (controller->kind == model::Kind::StatefulSet && pod.terminating && is_scaled_away(pod, *controller)) {
    return Successor::not_needed;
  }
  if (controller->kind != model::Kind::Job) return Successor::made;
  const model::JobFailurePolicy& policy = controller->failure_policy;
  const bool is_over = makes_no_more_pods(*controller) || has_failed(*controller) ||
                       fails_its_index(pod, policy, failure_action(policy, end));
  return is_over ? Successor::none : Successor::made;
}

}  // namespace stowage::controllers
