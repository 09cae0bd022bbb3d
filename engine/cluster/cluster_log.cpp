// The cluster's undo log, and the changes that keep a copy current.
#include <algorithm>
#include <cassert>

#include "engine/cluster/cluster_tables.h"
#include "engine/cluster/pod_table.h"
#include "model/requests.h"

namespace stowage::engine {

Cluster::Savepoint Cluster::savepoint() { return {open_savepoints_++, undo_.size()}; }

void Cluster::rollback(Savepoint savepoint) {
  assert(savepoint.depth < open_savepoints_ && savepoint.undo_size <= undo_.size());
  undoing_ = true;
  while (undo_.size() > savepoint.undo_size) {
    std::size_t count = std::min(undo_.size() - savepoint.undo_size, kPodsFetchedTogether);
    if (count == kPodsFetchedTogether) prefetch_to_undo(std::span(undo_).last(count));
    for (; count > 0; --count, undo_.pop_back()) apply(undo_.back());
  }
  undoing_ = false;
  release(savepoint);
}

void Cluster::release(Savepoint savepoint) {
  assert(savepoint.depth < open_savepoints_);
  open_savepoints_ = savepoint.depth;
  if (open_savepoints_ == 0) undo_.clear();
}

PodChange Cluster::state_of(const PodRecord& record) {
  return {.id = record.id,
          .pod = record.pod,
          .node = record.node != nullptr ? record.node->name : Symbol{},
          .nominated_node = record.nominated != nullptr ? record.nominated->name : Symbol{},
          .start_time = record.start_time,
          .arrival = record.arrival};
}

// Logs how to undo a change that gives a pod this node and this object. The nodes' host ports are logged
// first, so that a rollback, which runs backwards, restores them after it has moved the pod.
void Cluster::remember(const PodRecord& record, const NodeRecord* destination, const Pod* next) {
  const bool had_ports = record.pod && record.has_host_ports();
  const bool gets_ports =
      next == record.pod.get() ? had_ports : next != nullptr && !host_ports(*next->spec).empty();
  if (had_ports && record.node != nullptr) {
    undo_.emplace_back(PortsChange{record.node->name, record.node->usage.host_ports});
  }
  if (gets_ports && destination != nullptr) {
    undo_.emplace_back(PortsChange{destination->name, destination->usage.host_ports});
  }
  undo_.emplace_back(state_of(record));
}

void Cluster::set(const PortsChange& change) {
  NodeRecord* record = record_named(change.node);
  if (in_trial()) undo_.emplace_back(PortsChange{change.node, record->usage.host_ports});
  if (feed_ != nullptr) feed_->emplace_back(change);
  record->usage.host_ports = change.host_ports;
  note_pods_changed(*record);
  drop_if_unused(record);
}

void Cluster::apply(const Change& change) {
  if (!undoing_) sweep_ownerless_terms();
  std::visit([this](const auto& one) { set(one); }, change);
}

std::vector<Change> Cluster::contents() const {
  std::vector<Change> changes;
  changes.reserve(pods_->size() + tables_->nodes.size());
  for (std::size_t kind = 0; kind < model::kKindCount; ++kind) {
    for (const auto& [name, object] : objects_.all(static_cast<Kind>(kind))) {
      changes.emplace_back(ObjectChange{object->kind, name, object});
    }
  }
  for (const auto& [name, record] : tables_->nodes) {
    if (record->live) changes.emplace_back(NodeChange{name, record->node});
  }
  std::vector<const NodeRecord*> with_ports;
  pods_->for_each([&](const PodRecord& record) {
    changes.emplace_back(state_of(record));
    if (record.has_host_ports() && record.node != nullptr) with_ports.push_back(record.node);
  });
  for (const NodeRecord* record : with_ports) {
    changes.emplace_back(PortsChange{record->name, record->usage.host_ports});
  }
  return changes;
}

}  // namespace stowage::engine
