#include "controllers/disruption/disrupted_workloads.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "controllers/apply/workload_rows.h"
#include "controllers/workloads/expansion.h"

namespace stowage::controllers {
namespace {

// What a disruption did to the pods of one workload.
struct Damage {
  std::optional<std::int64_t> replicas;  // If the input has its controller.
  std::int64_t moved = 0;
  std::int64_t without_node = 0;
  std::int64_t lost = 0;
  WorkloadResult row;  // Its verdict.
};

class DamageReport {
 public:
  DamageReport(const DisruptionOutcome& outcome, const model::ObjectStore& objects) : objects_(objects) {
    // A replacement without a node comes first, as it is often why a budget holds back the other pods.
    const std::vector<DisplacedPod>& displaced = outcome.displaced;
    parallel::pipeline(
        displaced.size(), 8, [&](std::size_t i) { parallel::prefetch<model::Object>(*displaced[i].old); },
        [&](std::size_t i) { parallel::prefetch_entry(by_controller_, controller_of(*displaced[i].old)); },
        [&](std::size_t i) {
          if (displaced[i].decision || displaced[i].rejection) add_replaced(displaced[i]);
        });
    for (const DisplacedPod& pod : outcome.displaced) {
      if (pod.decision || pod.rejection || !pod.waits_for) continue;
      Damage& damage = *damage_of(*pod.old);
      ++damage.without_node;
      blame(damage.row, fmt::format("waits for pod {}, which is not ready", pod.waits_for->full_name()));
    }
    for (const StrandedPod& stranded : outcome.stranded) add_stranded(stranded);
    for (const model::PodRef& pod : outcome.lost) {
      if (Damage* damage = damage_of(*pod)) ++damage->lost;
    }
  }

  void add_pending(const model::Pod& pod) {
    if (!pod.controller) return;
    if (const auto entry = damages_.find(name_of(pod)); entry != damages_.end()) ++entry->second.without_node;
  }

  // A workload that is applied has a row already, whose controller has counted its pods.
  std::vector<WorkloadResult> merge_into(std::vector<WorkloadResult> rows) {
    for (WorkloadResult& row : rows) {
      const auto entry =
          damages_.extract({model::Symbol(row.ns), model::Symbol(row.kind), model::Symbol(row.name)});
      if (!entry) continue;
      const WorkloadResult own = row_of(entry.key(), entry.mapped());
      if (own.status < row.status) continue;
      if (own.status == row.status && own.status != WorkloadStatus::complete) continue;
      row.placed = std::min(row.placed, std::max<std::int64_t>(row.wanted - (own.wanted - own.placed), 0));
      std::tie(row.status, row.message, row.cause) = std::tie(own.status, own.message, own.cause);
    }
    for (const auto& [name, damage] : damages_) rows.push_back(row_of(name, damage));
    return rows;
  }

 private:
  using Name = std::tuple<model::Symbol, model::Symbol, model::Symbol>;  // Namespace, kind and name.

  // Replicas mostly share their reference.
  using Controller = std::pair<const model::OwnerReference*, model::Symbol>;
  static Controller controller_of(const model::Pod& pod) { return {pod.controller.get(), pod.ns}; }

  Name name_of(const model::Pod& pod) const {
    const std::optional<WorkloadName> top = top_workload(pod, objects_);
    if (!top) return {pod.ns, pod.controller->kind, pod.controller->name};
    return {pod.ns, model::Symbol(model::info(top->kind).name), top->name};
  }

  // Null for a pod without a controller.
  Damage* damage_of(const model::Pod& pod) {
    if (!pod.controller) return nullptr;
    Damage*& known = by_controller_[controller_of(pod)];
    if (known != nullptr) return known;
    const auto [entry, is_new] = damages_.try_emplace(name_of(pod));
    const std::optional<WorkloadName> top = is_new ? top_workload(pod, objects_) : std::nullopt;
    const model::Object* workload = top ? objects_.find(top->kind, top->ns, top->name) : nullptr;
    if (workload != nullptr && workload->kind != model::Kind::CronJob) {
      entry->second.replicas = count_pods(static_cast<const model::Workload&>(*workload), {});
    }
    return known = &entry->second;
  }

  void add_replaced(const DisplacedPod& pod) {
    Damage& damage = *damage_of(*pod.old);
    if (pod.decision && pod.decision->has_node() &&
        !(pod.decision->details && pod.decision->details->evicted_by)) {
      ++damage.moved;
      return;
    }
    ++damage.without_node;
    pod.decision ? blame_pod(damage.row, *pod.decision) : blame_refusal(damage.row, *pod.rejection);
  }

  void add_stranded(const StrandedPod& stranded) {
    Damage* damage = damage_of(*stranded.pod);
    if (damage == nullptr) return;
    if (stranded.was_placed_there && damage->moved > 0) --damage->moved;
    ++damage->without_node;
    blame(damage->row, fmt::format("pod {} is left on {}: {}", stranded.pod->full_name(),
                                   stranded.node.view(), stranded.reason));
  }

  static WorkloadResult row_of(const Name& name, const Damage& damage) {
    const std::int64_t missing = damage.without_node + damage.lost;
    const std::int64_t wanted = damage.replicas.value_or(damage.moved + missing);
    WorkloadResult row = damage.row;
    row.ns = std::get<0>(name).str();
    row.kind = std::get<1>(name).str();
    row.name = std::get<2>(name).str();
    row.wanted = wanted;
    row.placed = std::max<std::int64_t>(wanted - missing, 0);
    if (row.message.empty() && damage.lost > 0)
      row.message = fmt::format("nothing replaces {} of its pods", damage.lost);
    return row;
  }

  const model::ObjectStore& objects_;
  std::map<Name, Damage> damages_;
  absl::flat_hash_map<Controller, Damage*> by_controller_;
};

}  // namespace

std::vector<WorkloadResult> workload_rows(const DisruptionOutcome& outcome, const model::ObjectStore& objects,
                                          std::span<const model::PodRef> pending) {
  DamageReport report(outcome, objects);
  for (const model::PodRef& pod : pending) report.add_pending(*pod);
  return report.merge_into(outcome.others.workloads);
}

}  // namespace stowage::controllers
