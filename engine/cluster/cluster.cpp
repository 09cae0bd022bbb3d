// The cluster's nodes and other objects. Their indices are in cluster_numbering.cpp, pods in
// cluster_pods.cpp, and trials and copies in cluster_log.cpp.
#include "engine/cluster/cluster.h"

#include "engine/cluster/cluster_tables.h"
#include "engine/cluster/counters.h"
#include "engine/cluster/gang_index.h"
#include "engine/cluster/pod_table.h"

namespace stowage::engine {
namespace {

bool same_labels(const Labels& a, const Labels& b) {
  return a == b || (a.size() == b.size() && model::contains_all(a, b));
}

}  // namespace

Cluster::Cluster(const model::Release& kubernetes)
    : kubernetes_(kubernetes),
      tables_(std::make_unique<Tables>()),
      pods_(std::make_unique<PodTable>()),
      pod_index_(std::make_unique<PodIndex>(*pods_)),
      counters_(std::make_unique<Counters>(*this, *pod_index_)),
      gangs_(std::make_unique<GangIndex>()) {}

Cluster::~Cluster() = default;

void Cluster::put(ObjectRef object) {
  if (object->kind == Kind::Node) {
    put_node(std::static_pointer_cast<const Node>(std::move(object)));
  } else if (object->kind == Kind::Pod) {
    put_pod(std::static_pointer_cast<const Pod>(std::move(object)));
  } else {
    set(ObjectChange{object->kind, {object->ns, object->name}, object});
  }
}

bool Cluster::remove(Kind kind, const Symbol& ns, const Symbol& name) {
  if (kind == Kind::Node) return remove_node(name);
  if (kind == Kind::Pod) {
    const PodRecord* record = find_pod(ns, name);
    if (record != nullptr) remove_pod(record->id);
    return record != nullptr;
  }
  if (objects_.find(kind, ns, name) == nullptr) return false;
  set(ObjectChange{kind, {ns, name}, nullptr});
  return true;
}

void Cluster::put_node(NodeRef node) {
  const Symbol name = node->name;
  set(NodeChange{name, std::move(node)});
}

bool Cluster::remove_node(const Symbol& name) {
  if (find_node(name) == nullptr) return false;
  set(NodeChange{name, nullptr});
  return true;
}

const NodeRecord* Cluster::find_node(const Symbol& name) const {
  const auto at = tables_->nodes.find(name);
  return at != tables_->nodes.end() && at->second->live ? at->second.get() : nullptr;
}

void Cluster::set(const ObjectChange& change) {
  const bool reads_labels = change.kind == Kind::Namespace && counters_->reads_namespace_labels();
  const Labels labels = reads_labels ? objects_.namespace_labels(change.name.name) : Labels{};
  ObjectRef before = objects_.set(change.kind, change.name, change.object);
  if (reads_labels && !same_labels(labels, objects_.namespace_labels(change.name.name)))
    require_renumbering();
  if (in_trial()) undo_.emplace_back(ObjectChange{change.kind, change.name, std::move(before)});
  if (feed_ != nullptr) feed_->emplace_back(change);
}

void Cluster::set(const NodeChange& change) {
  NodeRecord& record = *record_named(change.name);
  if (in_trial()) undo_.emplace_back(NodeChange{change.name, record.live ? record.node : nullptr});
  if (feed_ != nullptr) feed_->emplace_back(change);

  // A cordon or a new taint seldom changes what is counted.
  const bool stays_counted = change.node && is_counted(record) &&
                             same_labels(record.node->labels, change.node->labels) &&
                             counters_->is_indifferent_to(record.index, *change.node);
  if (record.live && !stays_counted) set_live(record, false);
  if (change.node) {
    if (!stays_counted && is_numbered_ && record.index != kNoNode &&
        !same_labels(record.node->labels, change.node->labels) &&
        !counters_->replace_node(record.index, change.node.get())) {
      require_renumbering();
    }
    record.node = change.node;
    record.usage.set_allocatable(record.node->allocatable);
    for (NodeUsage::Scalar& scalar : record.usage.scalars) tables_->share_scalar_name(scalar.name);
    if (!stays_counted) set_live(record, true);
  }
  if (is_numbered_ && record.index != kNoNode) spec_journal_.append(record.index);
  note_pods_changed(record);
  drop_if_unused(&record);
}

void Cluster::set_live(NodeRecord& record, bool live) {
  record.live = live;
  live_count_ += live ? 1 : -1;
  if (record.index == kNoNode) {
    if (live) {
      tables_->unnumbered.insert(&record);
      has_new_nodes_ = true;
    } else {
      tables_->unnumbered.erase(&record);
    }
  } else if (is_numbered_) {
    live_.assign(record.index, live);
    if (live) {
      counters_->add_node(record);
    } else {
      counters_->remove_node(record);
    }
  }
}

NodeRecord* Cluster::record_named(const Symbol& name) {
  if (name.empty()) return nullptr;
  std::unique_ptr<NodeRecord>& record = tables_->nodes[name];
  if (!record) {
    record = std::make_unique<NodeRecord>();
    record->name = name;
  }
  return record.get();
}

void Cluster::drop_if_unused(NodeRecord* record) {
  if (record->live || record->index != kNoNode || !record->pods.empty() || !record->nominees.empty()) return;
  tables_->nodes.erase(tables_->nodes.find(record->name));
}

}  // namespace stowage::engine
