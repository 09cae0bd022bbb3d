// Fetches what changing some pods will touch. Each loop reads what the one before has fetched, and
// fetches what that points to.
#include <absl/container/inlined_vector.h>

#include <variant>

#include "engine/cluster/cluster_tables.h"
#include "engine/cluster/counters.h"
#include "engine/cluster/pod_table.h"

namespace stowage::engine {

void Cluster::prefetch_to_put(std::span<const Pod* const> pods) const {
  for (const Pod* pod : pods) parallel::prefetch(*pod);
  for (const Pod* pod : pods) {
    pods_->prefetch_entries_of(*pod);
    parallel::prefetch_entry(tables_->nodes, pod->node_name);
    pod->node_name.prefetch_text();
    parallel::prefetch(*pod->spec);
    parallel::prefetch_items(pod->labels);
  }
  for (const Pod* pod : pods) {
    parallel::prefetch_items(pod->spec->containers);
    parallel::prefetch_items(pod->status.containers);
    if (pod->spec->affinity) parallel::prefetch(*pod->spec->affinity);
  }
  for (const Pod* pod : pods) {
    const auto node = pod->node_name.empty() ? tables_->nodes.end() : tables_->nodes.find(pod->node_name);
    if (node != tables_->nodes.end()) node->second->prefetch_to_bind();
    for (const model::Container& container : pod->spec->containers)
      parallel::prefetch_items(container.resources.requests);
    for (const model::ContainerStatus& status : pod->status.containers) {
      parallel::prefetch_items(status.requests);
      parallel::prefetch_items(status.allocated);
    }
  }
}

void Cluster::prefetch_to_move(std::span<const PodRecord* const> pods) const {
  for (const PodRecord* pod : pods) parallel::prefetch(*pod);
  for (const PodRecord* pod : pods) {
    if (pod->node != nullptr) pod->node->prefetch_to_bind();
  }
  Counters::prefetch_counters_of(pods);
  // Removal swaps in a list's last pod, so this fetches both slots, and then that pod's record.
  for (const PodRecord* pod : pods) {
    pods_->prefetch_entries_of(*pod->pod);
    for (const auto& [set, position] : pod->sets) {
      parallel::prefetch_line(&set->pods[position]);
      parallel::prefetch_line(&set->pods.back());
    }
  }
  for (const PodRecord* pod : pods) {
    for (const PodRecord::Membership& membership : pod->sets)
      parallel::prefetch_line(membership.set->pods.back());
  }
}

void Cluster::prefetch_to_undo(std::span<const Change> changes) const {
  absl::InlinedVector<const PodChange*, kPodsFetchedTogether> of_pods;
  for (const Change& change : changes) {
    const auto* of_pod = std::get_if<PodChange>(&change);
    if (of_pod == nullptr) continue;
    parallel::prefetch_line(&pods_->at(of_pod->id));
    of_pods.push_back(of_pod);
  }
  absl::InlinedVector<const PodRecord*, kPodsFetchedTogether> to_move;
  absl::InlinedVector<const Pod*, kPodsFetchedTogether> to_put;
  for (const PodChange* change : of_pods) {
    const PodRecord& record = pods_->at(change->id);
    if (record.pod) to_move.push_back(&record);
    if (change->pod && change->pod != record.pod) to_put.push_back(change->pod.get());
  }
  prefetch_to_move(to_move);
  prefetch_to_put(to_put);
}

}  // namespace stowage::engine
