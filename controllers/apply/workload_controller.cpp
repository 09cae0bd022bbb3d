#include "controllers/apply/workload_controller.h"

#include <fmt/core.h>

#include <algorithm>

#include "controllers/apply/workload_rows.h"
#include "controllers/cluster/pod_roles.h"

namespace stowage::controllers {
namespace {

bool still_waits(const ControlledPod& pod) { return !pod.gone && pod.node.empty(); }

}  // namespace

bool is_on_unreachable_node(const engine::PodRecord& record) {
  const auto says_so = [](const model::Taint& taint) {
    return taint.key == "node.kubernetes.io/unreachable";
  };
  return record.node != nullptr && record.node->live &&
         std::ranges::any_of(record.node->node->taints, says_so);
}

std::string waits_for_end(const model::Pod& pod) {
  return "waits for pod " + pod.full_name() + " to end, which it cannot on an unreachable node";
}

std::vector<const engine::PodRecord*> WorkloadController::without_terminated(
    std::span<const engine::PodRecord* const> pods) {
  std::vector<const engine::PodRecord*> staying;
  for (const engine::PodRecord* record : pods) {
    if (record->pod->terminating && !is_on_unreachable_node(*record)) {
      api().delete_pod(*record);
    } else {
      staying.push_back(record);
    }
  }
  return staying;
}

ControlledPod& WorkloadController::adopt(const engine::PodRecord& record, std::int64_t slot) {
  pods_.push_back(
      {.controller = this, .pod = record.pod, .id = record.id, .slot = slot, .arrival = record.arrival});
  ControlledPod& pod = pods_.back();
  context_.pods[record.pod.get()] = &pod;
  if (record.node != nullptr) {
    pod.node = record.node->name;
    pod.start_time = record.start_time;
    pod.cannot_end = is_on_unreachable_node(record);
    pod.ready = is_ready(record) && !pod.cannot_end;
  } else {
    pod.row = context_.rows.find_waiting(record.id);
    if (pod.row == PodRows::kNoRow) pod.row = context_.rows.add(record.id);
    waiting_.push_back(&pod);
    ++waiting_count_;
  }
  on_added(pod);
  return pod;
}

std::optional<RejectedPod> WorkloadController::create_pod(std::shared_ptr<model::Pod> pod,
                                                          std::int64_t slot) {
  pod->applied = true;
  ApiServer::Created created = api().create_pod(std::move(pod));
  if (created.record == nullptr) return std::move(created.rejected);
  note_change();
  ControlledPod& made = adopt(*created.record, slot);
  if (!made.node.empty()) made.row = context_.rows.add_bound(*created.record);
  return std::nullopt;
}

void WorkloadController::delete_pod(ControlledPod& pod) {
  if (pod.row != PodRows::kNoRow) context_.rows.drop(pod.row);
  note_gone(pod, Cause::controller);
  api().delete_pod(cluster().pod(pod.id));
}

void WorkloadController::note_placed(ControlledPod& pod, const engine::PodRecord& record) {
  pod.node = context_.rows.decision(pod.row).node;
  pod.start_time = record.start_time;
  pod.ready = true;
  --waiting_count_;
  note_change();
  on_placed(pod);
}

void WorkloadController::note_gone(ControlledPod& pod, Cause cause) {
  if (still_waits(pod)) --waiting_count_;
  pod.gone = true;
  context_.pods.erase(pod.pod.get());
  note_change();
  on_gone(pod, cause);
}

void WorkloadController::note_change() {
  has_changed_ = true;
  ++context_.changes;
}

std::vector<PodRows::Row> WorkloadController::take_new_pods() {
  std::vector<PodRows::Row> rows;
  for (; first_new_ < pods_.size(); ++first_new_) {
    if (still_waits(pods_[first_new_])) rows.push_back(pods_[first_new_].row);
  }
  return rows;
}

std::vector<PodRows::Row> WorkloadController::waiting_pods(std::size_t most) {
  std::vector<ControlledPod*> found;
  for (; !waiting_.empty() && found.size() < most; waiting_.pop_front()) {
    if (still_waits(*waiting_.front())) found.push_back(waiting_.front());
  }
  waiting_.insert(waiting_.begin(), found.begin(), found.end());
  std::vector<PodRows::Row> rows(found.size());
  std::ranges::transform(found, rows.begin(), &ControlledPod::row);
  return rows;
}

bool WorkloadController::is_done() const {
  const Progress now = progress();
  return waiting_count_ == 0 && now.placed >= now.wanted;
}

void WorkloadController::report(WorkloadResult& row, std::vector<RejectedPod>& rejected) {
  const Progress now = progress();
  row.wanted = now.wanted;
  row.placed = std::min(now.placed, now.wanted);
  row.status = has_changed_ ? WorkloadStatus::complete : WorkloadStatus::unchanged;
  if (is_done()) return;

  const std::string remark = hindrance();
  for (const PodRows::Row waiting : waiting_pods()) blame_pod(row, context_.rows.decision(waiting), remark);
  const std::size_t first_refused = rejected.size();
  list_refused(rejected);
  if (rejected.size() > first_refused) blame_refusal(row, rejected[first_refused], remark);
  blame(row, !remark.empty() ? remark : fmt::format("only {} of {} pods get a node", now.placed, now.wanted));
}

void WorkloadController::end() {
  for (ControlledPod& pod : pods_) {
    if (pod.gone) continue;
    if (pod.row != PodRows::kNoRow) context_.rows.close(pod.row);
    note_gone(pod, Cause::controller);
    api().delete_pod(cluster().pod(pod.id));
  }
}

}  // namespace stowage::controllers
