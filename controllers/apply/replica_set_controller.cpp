#include "controllers/apply/replica_set_controller.h"

#include <algorithm>

#include "controllers/workloads/pod_template.h"

namespace stowage::controllers {
namespace {

std::int64_t pods_still_wanted(const model::Workload& workload, std::int64_t active) {
  const std::int64_t count = replica_count(workload);
  if (workload.finished) return 0;
  if (workload.succeeded == 0) return count;
  // Without a number of completions, a Job starts no pod once one has succeeded.
  const std::int64_t left = workload.completions ? *workload.completions - workload.succeeded : active;
  return std::clamp<std::int64_t>(left, 0, count);
}

class CountController final : public ReplicaSetController {
 public:
  CountController(ControllerContext& context, WorkloadRef workload,
                  std::span<const engine::PodRecord* const> pods)
      : ReplicaSetController(context, false) {
    sets_.push_back({std::move(workload)});
    ReplicaSet& set = sets_.front();
    adopt_active(pods, 0);
    set.size = pods_still_wanted(*set.object, set.pods);
    for (const engine::PodRecord* record : pods) {
      const std::optional<std::int64_t> index =
          set.object->indexed ? completion_index(*record->pod) : std::nullopt;
      if (index && record->pod->status.phase != model::PodPhase::Failed) set.taken_serials.insert(*index);
    }
  }

  void sync() override { manage_replicas(); }

 private:
  Progress progress() const override { return {sets_.front().size, sets_.front().placed}; }
};

}  // namespace

void ReplicaSetController::adopt_active(std::span<const engine::PodRecord* const> pods, std::size_t set) {
  for (const engine::PodRecord* record : pods) {
    if (!record->pod->terminating && !record->pod->is_finished())
      adopt(*record, static_cast<std::int64_t>(set));
  }
}

void ReplicaSetController::manage_replicas() {
  for (std::size_t position = 0; position < sets_.size(); ++position) {
    const std::int64_t excess = sets_[position].pods - sets_[position].size;
    if (excess <= 0) continue;
    for (ControlledPod* pod : order_.first(static_cast<std::int64_t>(position), excess)) delete_pod(*pod);
  }
  for (std::size_t position = sets_.size(); position-- > 0;) fill(position);
}

void ReplicaSetController::fill(std::size_t position) {
  ReplicaSet& set = sets_[position];
  set.refusal.reset();
  while (set.pods < set.size && !set.refusal) {
    set.refusal = create_pod(next_pod(set), static_cast<std::int64_t>(position));
    if (!set.refusal) set.pass_next_pod();
  }
}

void ReplicaSetController::ReplicaSet::pass_next_pod() {
  if (evicted.empty()) {
    ++next_serial;
  } else {
    evicted.pop_front();
  }
}

// It stays the next until it is passed, so that a pod which is refused keeps its name.
std::shared_ptr<model::Pod> ReplicaSetController::next_pod(ReplicaSet& set) {
  if (!set.maker) set.maker.emplace(*set.object);
  if (!set.evicted.empty()) {
    std::shared_ptr<model::Pod> pod = set.maker->make(completion_index(*set.evicted.front()).value_or(0));
    pod->name = set.evicted.front()->name;
    return pod;
  }
  for (;; ++set.next_serial) {
    if (set.taken_serials.contains(set.next_serial)) continue;
    std::shared_ptr<model::Pod> pod = set.maker->make(set.next_serial);
    if (cluster().find_pod(pod->ns, pod->name) == nullptr) return pod;
  }
}

void ReplicaSetController::list_refused(std::vector<RejectedPod>& rejected) {
  for (auto set = sets_.rbegin(); set != sets_.rend(); ++set) {
    for (std::int64_t missing = set->refusal ? set->size - set->pods : 0; missing > 0; --missing) {
      const std::shared_ptr<model::Pod> pod = next_pod(*set);
      pod->applied = true;
      rejected.push_back({pod, set->refusal->message, set->refusal->over_quota});
      set->pass_next_pod();
    }
  }
}

void ReplicaSetController::on_added(ControlledPod& pod) {
  ++sets_[pod.slot].pods;
  pod.node.empty() ? order_.put(pod) : on_placed(pod);
}

void ReplicaSetController::on_placed(ControlledPod& pod) {
  ++sets_[pod.slot].placed;
  if (pod.ready) ++sets_[pod.slot].available;
  order_.put(pod);
}

void ReplicaSetController::on_gone(ControlledPod& pod, Cause cause) {
  ReplicaSet& set = sets_[pod.slot];
  --set.pods;
  if (!pod.node.empty()) --set.placed;
  if (pod.ready) --set.available;
  if (cause == Cause::eviction) set.evicted.push_back(pod.pod);
  order_.remove(pod);
}

std::unique_ptr<WorkloadController> make_count_controller(ControllerContext& context, WorkloadRef workload,
                                                          std::span<const engine::PodRecord* const> pods) {
  return std::make_unique<CountController>(context, std::move(workload), pods);
}

}  // namespace stowage::controllers
