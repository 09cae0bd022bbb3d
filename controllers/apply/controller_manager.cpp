#include "controllers/apply/controller_manager.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <tuple>

#include "controllers/apply/existing.h"
#include "controllers/apply/expanded_rows.h"
#include "controllers/apply/pod_creator.h"
#include "controllers/apply/replica_set_controller.h"
#include "controllers/apply/rollout_controllers.h"
#include "controllers/apply/workload_rows.h"
#include "engine/cluster/gang_index.h"

namespace stowage::controllers {
namespace {

// The smallest goes first.
using QueuePosition = std::tuple<std::int64_t, model::Time, std::uint64_t>;

QueuePosition queue_position(const engine::PodRecord& record) {
  return {-std::int64_t{record.priority}, record.pod->created, record.arrival};
}
QueuePosition queue_position(const ApplyPlan::Turn& turn) {
  return {-std::int64_t{turn.priority}, model::kNoTime, turn.arrival};
}

std::unique_ptr<WorkloadController> make_controller(ControllerContext& context, const ApplyPlan::Turn& turn,
                                                    const ExistingObjects::Owned& owned) {
  if (!turn.workload) return make_pod_creator(context, turn.pod);
  switch (turn.workload->kind) {
    case model::Kind::Deployment:
      return make_deployment_controller(context, turn, owned);
    case model::Kind::StatefulSet:
      return make_stateful_set_controller(context, turn, owned);
    case model::Kind::DaemonSet:
      return make_daemon_set_controller(context, turn, owned);
    default:
      return make_count_controller(context, turn.workload, owned.pods);
  }
}

}  // namespace

ControllerManager::ControllerManager(ClusterReplica& replica, const ApplyPlan* plan, PlaceFunction place,
                                     std::optional<QuotaLedger> quotas)
    : replica_(replica), plan_(plan), place_(std::move(place)), quotas_(std::move(quotas)) {
  if (plan_ == nullptr) return;
  outcome_.workloads = plan_->rows;
  for (const ApplyPlan::Turn& turn : plan_->turns) {
    if (turn.workload) managed_.add(*turn.workload);
  }
}

ApiServer& ControllerManager::api() {
  if (!api_) {
    api_.emplace(replica_, quotas_ ? std::move(*quotas_) : quotas_in_use(replica_.cluster()));
    if (plan_ != nullptr) api_->injections() = plan_->injections;
    api_->before_delete.emplace_back([this](const engine::PodRecord& record) { note_deletion(record); });
    context_.emplace(ControllerContext{*api_, rows_});
  }
  return *api_;
}

void ControllerManager::enqueue(std::span<const engine::PodId> waiting) {
  enqueued_.reserve(enqueued_.size() + waiting.size());
  for (const engine::PodId pod : waiting) {
    // A controller may have given it a row already.
    const PodRows::Row known = running_.empty() ? PodRows::kNoRow : rows_.find_waiting(pod);
    enqueued_.push_back(known != PodRows::kNoRow ? known : rows_.add(pod));
  }
  ++own_changes_;
}

bool ControllerManager::manages(const model::Pod& pod) const {
  return !managed_.empty() && managed_.controls(pod, replica_.cluster().objects());
}

void ControllerManager::start() {
  if (std::exchange(has_started_, true) || plan_ == nullptr || plan_->turns.empty()) return;
  api();
  find_rows_after_turns();
  run_hooks(Hook::before);
  std::vector<const model::Workload*> workloads;
  for (const ApplyPlan::Turn& turn : plan_->turns) {
    if (turn.workload && turn.hook == Hook::none) workloads.push_back(turn.workload.get());
  }
  const ExistingObjects existing(replica_.cluster(), workloads);
  const ExistingObjects::Owned nothing;
  for (const ApplyPlan::Turn& turn : plan_->turns) {
    if (turn.hook == Hook::before || turn.hook == Hook::after) continue;
    const bool adopts = turn.workload && turn.hook == Hook::none;
    running_.push_back(
        {&turn, make_controller(*context_, turn, adopts ? existing.of(*turn.workload) : nothing)});
  }
  std::ranges::stable_sort(running_, {},
                           [](const Running& running) { return queue_position(*running.turn); });
}

void ControllerManager::find_rows_after_turns() {
  for (const ApplyPlan::Turn& turn : plan_->turns) applied_rows_[turn.arrival] = PodRows::kNoRow;
  for (const PodRows::Row row : enqueued_) {
    if (!rows_.waits(row)) continue;
    const auto found = applied_rows_.find(replica_.cluster().pod(rows_.pod(row)).arrival);
    if (found != applied_rows_.end()) found->second = row;
  }
}

// Helm and Argo CD wait for each of these, so room that comes free later cannot help one.
void ControllerManager::run_hooks(Hook when) {
  if (plan_ == nullptr) return;
  for (const ApplyPlan::Turn& turn : plan_->turns) {
    if (turn.hook != when) continue;
    Running running{&turn, make_controller(*context_, turn, {})};
    take_turn(running);
    place(running.controller->waiting_pods(), true);
    end_hook(running);
  }
}

void ControllerManager::reconcile(bool retry) {
  start();
  for (std::uint64_t before = 0; before != changes();) {
    before = changes();
    Rows rows(enqueued_.begin() + (retry ? 0 : first_untried_), enqueued_.end());
    if (running_.empty()) {  // Then the scheduler's own passes do it all, in one batch.
      place(std::move(rows), retry);
      if (retry) explained_at_ = changes();
    } else {
      run_pass(std::move(rows));
    }
    if (retry) std::erase_if(enqueued_, [&](PodRows::Row row) { return !rows_.waits(row); });
    first_untried_ = enqueued_.size();
    if (!retry || running_.empty()) break;
  }
  if (retry) reconciled_at_ = changes();
}

void ControllerManager::run_pass(Rows enqueued) {
  std::vector<std::pair<QueuePosition, PodRows::Row>> queue;
  for (const PodRows::Row row : enqueued) {
    if (rows_.waits(row)) queue.emplace_back(queue_position(replica_.cluster().pod(rows_.pod(row))), row);
  }
  std::ranges::sort(queue);
  auto next = queue.begin();
  const auto place_until = [&](const QueuePosition& end) {
    enqueued.clear();
    for (; next != queue.end() && next->first < end; ++next) enqueued.push_back(next->second);
    place(enqueued, false);
  };
  for (Running& running : running_) {
    if (!running.controller) continue;
    place_until(queue_position(*running.turn));
    take_turn(running);
    if (running.turn->hook == Hook::during && running.controller->is_done()) end_hook(running);
  }
  place_until({INT64_MAX, 0, 0});
}

// Trying every pod that waits after each step would cost their number squared. So a step tries the pods that
// it made; if that leads nowhere, the oldest that waits; and only then all of them.
void ControllerManager::take_turn(const Running& running) {
  WorkloadController& controller = *running.controller;
  const PodRows::Row first = rows_.size();
  for (std::uint64_t before = 0; before != changes();) {
    before = changes();
    controller.sync();
    place(controller.take_new_pods(), false);
    if (before == changes()) place(controller.waiting_pods(1), false);
    if (before == changes()) place(controller.waiting_pods(), false);
  }
  rows_.list_before(first, applied_rows_.at(running.turn->arrival), running.turn - plan_->turns.data());
}

void ControllerManager::place(Rows rows, bool last_attempt) {
  std::erase_if(rows, [&](PodRows::Row row) { return !rows_.waits(row); });
  if (rows.empty()) return;
  if (context_ && !replica_.cluster().gangs().empty()) add_gang_members(rows);
  std::vector<engine::PodId> pods(rows.size());
  std::ranges::transform(rows, pods.begin(), [&](PodRows::Row row) { return rows_.pod(row); });
  rows_.record(rows, place_(pods, last_attempt));

  Rows preemptors;
  for (const PodRows::Row row : rows) {
    const engine::Decision& decision = rows_.decision(row);
    if (!decision.has_node()) continue;
    ++own_changes_;
    if (decision.details && !decision.details->victims.empty()) preemptors.push_back(row);
    if (!context_) continue;
    if (const auto found = context_->pods.find(decision.pod.get()); found != context_->pods.end()) {
      found->second->controller->note_placed(*found->second, replica_.cluster().pod(rows_.pod(row)));
    }
  }
  for (const PodRows::Row row : preemptors) note_victims(rows_.decision(row));
}

// The scheduler places a gang only if it gets all the members that wait at once.
void ControllerManager::add_gang_members(Rows& rows) {
  const engine::Cluster& cluster = replica_.cluster();
  absl::flat_hash_set<engine::GangName, engine::GangName::Hash> seen;
  for (std::size_t i = 0, given = rows.size(); i < given; ++i) {
    const engine::PodRecord& record = cluster.pod(rows_.pod(rows[i]));
    const std::optional<engine::GangName> gang = record.in_gang ? engine::gang_of(*record.pod) : std::nullopt;
    if (!gang || !seen.insert(*gang).second) continue;
    for (const engine::PodRecord* member : cluster.gangs().members(*gang)) {
      if (const PodRows::Row row = rows_.find_waiting(member->id); row != PodRows::kNoRow)
        rows.push_back(row);
    }
  }
  std::ranges::sort(rows);
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
}

void ControllerManager::note_victims(const engine::Decision& decision) {
  for (const model::PodRef& victim : decision.details->victims) {
    rows_.note_eviction(victim, decision.pod);
    if (!api_) continue;
    api_->note_evicted(*victim);
    if (const auto found = context_->pods.find(victim.get()); found != context_->pods.end()) {
      found->second->controller->note_gone(*found->second, WorkloadController::Cause::preemption);
    }
  }
}

void ControllerManager::note_deletion(const engine::PodRecord& record) {
  ++own_changes_;
  if (const PodRows::Row row = rows_.find_waiting(record.id); row != PodRows::kNoRow) rows_.drop(row);
  if (const auto found = context_->pods.find(record.pod.get()); found != context_->pods.end()) {
    found->second->controller->note_gone(*found->second, WorkloadController::Cause::eviction);
  }
}

ControllerManager::Outcome ControllerManager::finish() {
  if (reconciled_at_ != changes()) reconcile();
  run_hooks(Hook::after);
  while (explained_at_ != changes()) {
    if (reconciled_at_ != changes()) reconcile();
    if (explained_at_ == changes()) break;
    explained_at_ = changes();
    place(rows_.waiting(), true);
  }
  for (Running& running : running_) {
    if (!running.controller) continue;
    report(running);
    running.controller->write_status();
  }
  outcome_.decisions = std::move(rows_).take();
  if (plan_ != nullptr) {
    for (const model::PodRef& never_made : report_expanded(*plan_, outcome_.decisions, outcome_.workloads)) {
      const engine::PodRecord* record = replica_.cluster().find_pod(never_made->ns, never_made->name);
      if (record != nullptr) api().delete_pod(*record);
    }
    outcome_.decisions.insert(outcome_.decisions.end(), plan_->bound.begin(), plan_->bound.end());
    merge_namesakes(outcome_.workloads);
  }
  if (api_) {
    // This reads every quota. Without a plan the caller is a what-if, which may have thousands of scenarios,
    // and whose changes are undone unless it saves the state.
    if (plan_ != nullptr || replica_.setup().keeps_manifests) api_->write_quota_status();
    outcome_.warnings = api_->warnings().texts();
  }
  return std::move(outcome_);
}

void ControllerManager::report(Running& running) {
  WorkloadResult unused;
  WorkloadResult& row = running.turn->workload ? outcome_.workloads[running.turn->row] : unused;
  if (row.status >= WorkloadStatus::stuck) return;  // A hook that runs twice failed the first time.
  running.controller->report(row, outcome_.rejected);
}

void ControllerManager::end_hook(Running& running) {
  report(running);
  running.controller->end();
  running.controller.reset();
}

}  // namespace stowage::controllers
