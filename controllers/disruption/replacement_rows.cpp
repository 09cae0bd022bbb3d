#include "controllers/disruption/replacement_rows.h"

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <map>
#include <utility>

namespace stowage::controllers {
namespace {

// `owner_of` gives the displaced pod that a new pod replaces, or null.
template <class OwnerOf>
void move_rows(ControllerManager::Outcome& others, OwnerOf owner_of) {
  const auto named_after = [](const DisplacedPod& owner, const model::PodRef& pod) -> model::PodRef {
    if (pod->name == owner.old->name) return pod;
    auto renamed = std::make_shared<model::Pod>(*pod);
    renamed->name = owner.old->name;
    return renamed;
  };
  std::erase_if(others.decisions, [&](const engine::Decision& decision) {
    DisplacedPod* owner = owner_of(*decision.pod);
    if (owner == nullptr) return false;
    owner->decision = decision;
    owner->decision->pod = named_after(*owner, decision.pod);
    return true;
  });
  std::erase_if(others.rejected, [&](const RejectedPod& rejection) {
    DisplacedPod* owner = owner_of(*rejection.pod);
    if (owner == nullptr || owner->decision) return false;
    owner->rejection = rejection;
    owner->rejection->pod = named_after(*owner, rejection.pod);
    return true;
  });
}

}  // namespace

void move_rows_by_name(DisruptionOutcome& outcome) {
  if (outcome.displaced.empty()) return;
  struct ByName {
    std::size_t operator()(const model::Pod* pod) const { return absl::HashOf(pod->ns, pod->name); }
    bool operator()(const model::Pod* a, const model::Pod* b) const {
      return a->name == b->name && a->ns == b->ns;
    }
  };
  absl::flat_hash_map<const model::Pod*, DisplacedPod*, ByName, ByName> by_name;
  by_name.reserve(outcome.displaced.size());
  for (DisplacedPod& pod : outcome.displaced) by_name[pod.old.get()] = &pod;
  move_rows(outcome.others, [&](const model::Pod& pod) {
    const auto entry = by_name.find(&pod);
    return entry != by_name.end() ? entry->second : nullptr;
  });
}

void move_rows_by_workload(DisruptionOutcome& outcome, const model::ObjectStore& objects) {
  std::map<WorkloadName, std::deque<DisplacedPod*>> without_row;
  for (DisplacedPod& pod : outcome.displaced) {
    if (pod.decision || pod.rejection || pod.waits_for) continue;
    const std::optional<WorkloadName> top = top_workload(*pod.old, objects);
    if (top && top->kind != model::Kind::StatefulSet) without_row[*top].push_back(&pod);
  }
  if (without_row.empty()) return;
  move_rows(outcome.others, [&](const model::Pod& pod) -> DisplacedPod* {
    const std::optional<WorkloadName> top = top_workload(pod, objects);
    const auto entry = top ? without_row.find(*top) : without_row.end();
    if (entry == without_row.end() || entry->second.empty()) return nullptr;
    DisplacedPod* owner = entry->second.front();
    entry->second.pop_front();
    return owner;
  });
}

void excuse_lost_pods(DisruptionOutcome& outcome, const model::ObjectStore& objects) {
  if (outcome.others.workloads.empty()) return;
  std::map<std::string, std::int64_t> lost;
  for (const model::PodRef& pod : outcome.lost) {
    if (const std::optional<WorkloadName> top = top_workload(*pod, objects)) {
      ++lost[WorkloadResult{top->ns.str(), std::string(model::info(top->kind).name), top->name.str()}.str()];
    }
  }
  for (WorkloadResult& row : outcome.others.workloads) {
    if (row.status != WorkloadStatus::stuck || row.placed >= row.wanted) continue;
    const auto entry = lost.find(row.str());
    if (entry == lost.end() || row.wanted - row.placed > entry->second) continue;
    row.status = WorkloadStatus::complete;
    row.cause.clear();
  }
}

}  // namespace stowage::controllers
