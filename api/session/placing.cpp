#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <optional>

#include "api/session/access.h"
#include "api/session/kept_attempts.h"
#include "controllers/apply/controller_manager.h"
#include "controllers/cluster/supervisor.h"
#include "controllers/workloads/pod_template.h"
#include "questions/copies.h"

// The calls of a Session that give pods a node or take it away again.
namespace stowage {
namespace {

using api::Access;
using api::Call;
using api::Intent;

engine::Preemption to_engine(Preemption preemption) {
  switch (preemption) {
    case Preemption::nominate:
      return engine::Preemption::nominate;
    case Preemption::report:
      return engine::Preemption::report;
    case Preemption::evict:
      break;
  }
  return engine::Preemption::evict;
}

// For a pod that the call will not try. Nothing if there is none of that name.
std::optional<Explanation> explain_untried(const Call& call, const std::vector<api::RejectedPod>& rejected,
                                           std::string_view name) {
  for (const api::RejectedPod& row : rejected) {
    if (row.pod->uid == name || row.pod->full_name() == name) {
      return Access::explanation({.pod = row.pod}, api::row_of(row));
    }
  }
  if (call.replica().find_pod(name) == nullptr) return std::nullopt;
  const engine::PodRecord& record = call.pod(name);
  engine::Decision standing{.pod = record.pod};
  if (record.node != nullptr) {
    standing.status = engine::Status::placed;
    standing.node = record.node->name;
  }
  const std::string why =
      record.is_waiting() ? "it is not among the pods placed" : api::why_not_waiting(record);
  const std::string message = "not tried: " + why;
  Placement row = api::row_of(standing);
  row.message = message;
  return Access::explanation({.pod = record.pod}, row);
}

// The scheduler as one call of a Session asks it, perhaps many times.
class SupervisedScheduler {
 public:
  SupervisedScheduler(const Call& call, const PlaceOptions& options, std::size_t pods)
      : call_(call),
        options_(options),
        control_(options.control),
        supervisor_(control_, pods),
        kept_(options.explain_on) {
    if (!control_.progress) return;
    control_.progress = [this](std::size_t attempts, std::size_t total) {
      options_.control.progress(earlier_attempts_ + attempts, total);
    };
  }

  std::vector<engine::Decision> place(std::span<const engine::PodId> pods, bool last_attempt) {
    engine::PlaceOptions asked{.preemption = to_engine(options_.preemption),
                               .retry = options_.retry && last_attempt,
                               .messages = options_.messages && last_attempt};
    const engine::PodRecord* record =
        options_.explain.empty() ? nullptr : call_.replica().find_pod(options_.explain);
    const auto explained = record != nullptr ? std::ranges::find(pods, record->id) : pods.end();
    if (explained != pods.end()) {
      attempt_.pod = record->pod;
      asked.explanation = &attempt_.explanation;
      asked.explained = *explained;
    }
    if (!options_.explain_on.empty())
      asked.explain_others = std::bind_front(&api::KeptAttempts::begin, &kept_);
    std::vector<engine::Decision> decisions = supervisor_.place(call_.replica(), pods, asked);
    kept_.note_outcomes(decisions);
    earlier_attempts_ += pods.size();
    if (explained != pods.end()) explained_ = decisions[explained - pods.begin()];
    return decisions;
  }

  bool stopped() const { return supervisor_.stopped(); }
  // Nothing if the pod was not tried.
  std::optional<Explanation> take_explanation() {
    if (!explained_) return std::nullopt;
    return Access::explanation(std::move(attempt_), api::row_of(*explained_));
  }
  std::vector<Explanation> take_explanations() { return std::move(kept_).explanations(); }

 private:
  const Call& call_;
  const PlaceOptions& options_;
  Control control_;
  controllers::Supervisor supervisor_;
  api::KeptAttempts kept_;
  std::size_t earlier_attempts_ = 0;
  api::Attempt attempt_;
  std::optional<engine::Decision> explained_;
};

void run_controllers(const Call& call, const controllers::ApplyPlan& plan,
                     const std::vector<engine::PodId>& pods, SupervisedScheduler& scheduler,
                     Access::PlacementsData& result) {
  controllers::ControllerManager manager(call.replica(), &plan,
                                         std::bind_front(&SupervisedScheduler::place, &scheduler));
  manager.enqueue(pods);
  controllers::ControllerManager::Outcome outcome = manager.finish();
  result.decisions = std::move(outcome.decisions);
  std::ranges::move(outcome.rejected, std::back_inserter(result.rejected));
  result.workloads = std::move(outcome.workloads);
  result.warnings = std::move(outcome.warnings);
}

std::size_t pods_wanted_in_turns(const controllers::ApplyPlan* plan) {
  std::size_t pods = 0;
  if (plan == nullptr) return pods;
  for (const controllers::ApplyPlan::Turn& turn : plan->turns) {
    pods += turn.workload ? controllers::replica_count(*turn.workload) : 1;
  }
  return pods;
}

Placements place_ids(const Call& call, const std::vector<engine::PodId>& pods,
                     const std::vector<api::RejectedPod>& rejected, const PlaceOptions& options,
                     const controllers::ApplyPlan* plan = nullptr) {
  Access::PlacementsData result{.rejected = rejected};
  std::optional<Explanation> untried;
  if (!options.explain.empty()) {
    untried = explain_untried(call, rejected, options.explain);
    // A controller may yet make a pod of that name.
    if (!untried && plan == nullptr && !call.setup().apply.controllers)
      throw api::no_such_pod(options.explain);
  }

  // An exception from `progress` leaves the caller without the rows, so it must leave no placement either.
  std::optional<api::Undo> undo;
  if (options.control.progress) undo.emplace(call.replica());
  SupervisedScheduler scheduler(call, options, pods.size() + pods_wanted_in_turns(plan));
  if (plan != nullptr) {
    run_controllers(call, *plan, pods, scheduler, result);
  } else {
    result.decisions = scheduler.place(pods, true);
  }
  if (undo) undo->keep();
  result.stopped = scheduler.stopped();
  result.explanation = scheduler.take_explanation();
  result.explanations = scheduler.take_explanations();
  if (!result.explanation) result.explanation = std::move(untried);
  return Access::placements(std::move(result));
}

const engine::PodRecord* find_assumed(const Call& call, std::string_view pod) {
  const engine::PodRecord* record = call.replica().find_pod(pod);
  return record != nullptr && api::ClusterReplica::is_assumed(*record) ? record : nullptr;
}

}  // namespace

Placements Session::place(const PlaceOptions& options) {
  const Call call(*this, Intent::change);
  return place_ids(call, call.cluster().waiting_pods(), {}, options);
}

Placements Session::place(const Batch& batch, const PlaceOptions& options) {
  const Call call(*this, Intent::change);
  const Access::BatchData& data = Access::data(batch);
  return place_ids(call, Access::waiting(batch, call.replica()), data.rejected, options, data.plan.get());
}

Placements Session::place(std::span<const std::string> pods, const PlaceOptions& options) {
  const Call call(*this, Intent::change);
  std::vector<engine::PodId> ids;
  ids.reserve(pods.size());
  for (const std::string& pod : pods) ids.push_back(call.waiting_pod(pod).id);

  std::vector<engine::PodId> sorted = ids;
  std::sort(sorted.begin(), sorted.end());
  if (const auto twice = std::adjacent_find(sorted.begin(), sorted.end()); twice != sorted.end()) {
    throw Error(Error::Code::invalid_input,
                fmt::format("pod {} is named twice", call.cluster().pod(*twice).pod->full_name()));
  }
  return place_ids(call, ids, {}, options);
}

Placements Session::place(std::string_view pod, const PlaceOptions& options) {
  const Call call(*this, Intent::change);
  return place_ids(call, {call.waiting_pod(pod).id}, {}, options);
}

Explanation Session::explain(std::string_view pod) const {
  api::Attempt attempt;
  engine::Decision outcome;
  {
    const Call call(*this, Intent::brief_question);
    const engine::PodRecord& record = call.waiting_pod(pod);
    const std::vector<engine::PodId> pods = questions::with_its_gang(call.cluster(), record);
    const auto position = std::ranges::find(pods, record.id) - pods.begin();
    attempt.pod = record.pod;
    const api::Undo undo(call.replica());
    outcome =
        call.replica().place(pods, {.explanation = &attempt.explanation, .explained = record.id})[position];
  }
  // This is most of the work, and the next reader need not wait for it.
  return Access::explanation(std::move(attempt), api::row_of(outcome));
}

std::size_t Session::count_copies(std::string_view pod, std::size_t limit, const Control& control) const {
  const Call call(*this, Intent::question);
  const questions::Copies copies = questions::count_copies(call.replica(), call.pod(pod), limit, control);
  api::refuse_unless_answered(copies.last);
  return copies.count;
}

void Session::assume(std::string_view pod, std::string_view node) {
  const Call call(*this, Intent::change);
  const engine::PodId id = call.waiting_pod(pod).id;
  call.cluster().bind(id, call.node(node).name);
}

bool Session::confirm(std::string_view pod) {
  const Call call(*this, Intent::change);
  const engine::PodRecord* record = find_assumed(call, pod);
  if (record != nullptr) call.replica().confirm(*record);
  return record != nullptr;
}

bool Session::forget(std::string_view pod) {
  const Call call(*this, Intent::change);
  const engine::PodRecord* record = find_assumed(call, pod);
  if (record != nullptr) call.replica().forget(*record);
  return record != nullptr;
}

void Session::nominate(std::string_view pod, std::string_view node) {
  const Call call(*this, Intent::change);
  const engine::PodId id = call.waiting_pod(pod).id;
  call.cluster().nominate(id, node.empty() ? model::Symbol() : call.node(node).name);
}

}  // namespace stowage
