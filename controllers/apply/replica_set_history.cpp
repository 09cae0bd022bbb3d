#include "controllers/apply/replica_set_history.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "controllers/workloads/replica_pods.h"

namespace stowage::controllers {
namespace {

using HistoryEntry = ReplicaSetHistory::Entry;

WorkloadRef replica_set_from_pods(const ApplyPlan::Turn& turn, const HistoryEntry& entry,
                                  bool has_stored_template) {
  const model::Pod& sample = *entry.pods.back()->pod;
  const model::Symbol* hash = find(sample.labels, "pod-template-hash");
  const auto set =
      new_replica_set(has_stored_template ? *turn.before : *turn.workload, hash != nullptr ? *hash : "");
  set->name = sample.controller->name;
  set->created = sample.created;
  set->replicas = std::ranges::count_if(entry.pods, [](const engine::PodRecord* record) {
    return !record->pod->terminating && !record->pod->is_finished();
  });
  if (!has_stored_template) {
    set->pod_template = sample;
    set->pod_template.node_name = {};
    set->digests = {};
  }
  return set;
}

// Of those that pass, the one that the Deployment rolled out last.
template <class Test>
std::optional<std::size_t> latest_entry(const std::vector<HistoryEntry>& entries, Test passes) {
  const auto rank = [&](std::size_t i) {
    const model::Workload& set = *entries[i].object;
    return std::tuple(annotated_number(set, kRevisionAnnotation), set.replicas != 0, i);
  };
  std::optional<std::size_t> latest;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (passes(*entries[i].object) && (!latest || rank(i) > rank(*latest))) latest = i;
  }
  return latest;
}

}  // namespace

std::optional<std::int64_t> annotated_number(const model::Object& object, const model::Symbol& key) {
  const model::Symbol* text = find(object.annotations, key);
  return text != nullptr ? model::parse_integer(text->view()) : std::nullopt;
}

ReplicaSetHistory::ReplicaSetHistory(const ApplyPlan::Turn& turn, std::span<const model::ObjectRef> children,
                                     std::span<const engine::PodRecord* const> pods) {
  std::map<model::Symbol, Entry> by_name;
  for (const model::ObjectRef& child : children) {
    if (child->kind != model::Kind::ReplicaSet) continue;
    by_name[child->name].object = std::static_pointer_cast<const model::Workload>(child);
  }
  const model::Pod* youngest = nullptr;
  for (const engine::PodRecord* record : pods) {
    by_name[record->pod->controller->name].pods.push_back(record);
    if (youngest == nullptr || record->pod->created >= youngest->created) youngest = record->pod.get();
  }
  for (auto& [name, entry] : by_name) {
    entry.is_worked_out = !entry.object;
    if (entry.is_worked_out)
      entry.object = replica_set_from_pods(turn, entry, turn.before && name == youngest->controller->name);
    entries.push_back(std::move(entry));
  }
  std::ranges::stable_sort(entries, {}, [](const Entry& entry) { return entry.object->created; });

  const std::uint64_t wanted = turn.workload->digests.whole;
  newest = latest_entry(entries, [&](const model::Workload& set) { return set.digests.whole == wanted; });
  // Unless it was paused, the stored template has been rolled out, whatever a ReplicaSet written by hand
  // says.
  if (!newest && turn.same_template && !turn.before->paused) {
    newest = latest_entry(entries, [](const model::Workload& /*set*/) { return true; });
  }
}

}  // namespace stowage::controllers
