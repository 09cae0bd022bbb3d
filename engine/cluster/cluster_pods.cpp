// The cluster's pods.
#include <algorithm>

#include <cassert>
#include "engine/cluster/claim_controller.h"
#include "engine/cluster/cluster_tables.h"
#include "engine/cluster/counters.h"
#include "engine/cluster/gang_index.h"
#include "engine/cluster/pod_table.h"

namespace stowage::engine {

PodId Cluster::put_pod(PodRef pod) {
  sweep_ownerless_terms();
  const PodRecord* old = pod->uid.empty() ? find_pod(pod->ns, pod->name) : find_pod_by_uid(pod->uid);
  PodChange change{.id = old != nullptr ? old->id : pods_->free_id(),
                   .start_time = pod->status.start_time,
                   .arrival = old != nullptr ? old->arrival : last_arrival_ + 1};
  if (!pod->is_finished()) {
    change.node = pod->node_name;
    const bool may_be_nominated =
        pod->spec->scheduling_gates.empty() || kubernetes_.gated_pods_hold_nominations;
    if (pod->node_name.empty() && !pod->terminating && may_be_nominated) {
      change.nominated_node = pod->status.nominated_node_name;
    }
  }
  if (change.start_time == model::kNoTime && old != nullptr && old->node != nullptr &&
      old->node->name == change.node) {
    change.start_time = old->start_time;
  }
  const bool leaves_node = old != nullptr && old->node != nullptr && old->node->name != change.node;
  if (leaves_node) release_claims(*this, *old);
  change.pod = std::move(pod);
  set(change);
  if (const PodRecord& record = pods_->at(change.id); (record.features & kResourceClaims) != 0)
    update_claim_users(*this, record);
  return change.id;
}

const PodRecord& Cluster::add_namesake(PodRef pod) {
  const PodId id = pods_->free_id();
  set(PodChange{.id = id, .pod = std::move(pod), .arrival = last_arrival_ + 1});
  return pods_->at(id);
}

// Freeing affinity terms ends the epoch, as prepared rules point at them. So a rollback, which can happen
// in the middle of a batch, must not call this.
void Cluster::sweep_ownerless_terms() {
  if (!pod_index_->has_many_ownerless_terms()) return;
  require_renumbering();
  pod_index_->sweep();
}

void Cluster::expect_pods(std::size_t count) { pods_->reserve(pods_->size() + count); }

void Cluster::remove_pod(PodId id) {
  release_claims(*this, pods_->at(id));
  set(PodChange{.id = id});
}

void Cluster::bind(PodId id, NodeIndex node) {
  assert(is_numbered_ && !has_new_nodes_);
  bind_to(pods_->at(id), tables_->numbered[raw(node)]);
}

void Cluster::bind(PodId id, const Symbol& node_name) { bind_to(pods_->at(id), record_named(node_name)); }

void Cluster::bind_to(PodRecord& record, NodeRecord* node) {
  assert(record.pod);
  if (in_trial()) remember(record, node, record.pod.get());
  move_to(record, node);
  set_nomination(record, nullptr);
  record.start_time = node != nullptr ? ++last_start_ : model::kNoTime;
  if (feed_ != nullptr) feed_->emplace_back(state_of(record));
}

void Cluster::unbind(PodId id) {
  release_claims(*this, pods_->at(id), /*will_wait=*/true);
  bind_to(pods_->at(id), nullptr);
}

void Cluster::nominate(PodId id, const Symbol& node_name) {
  PodChange change = state_of(pods_->at(id));
  if (change.nominated_node == node_name) return;
  change.nominated_node = node_name;
  set(change);
}

void Cluster::set(const PodChange& change) {
  PodRecord& record = pods_->slot(change.id);
  if (in_trial()) remember(record, record_named(change.node), change.pod.get());
  if (feed_ != nullptr) feed_->emplace_back(change);
  // Only namesakes and the members of gangs are filed by arrival.
  if (record.pod && record.pod == change.pod && record.arrival != change.arrival && !record.in_gang &&
      record.older_namesake == nullptr && find_pod(record.pod->ns, record.pod->name) == &record) {
    record.arrival = change.arrival;
  }
  if (record.pod != change.pod || record.arrival != change.arrival) {
    if (record.pod) {
      move_to(record, nullptr);
      set_nomination(record, nullptr);
      pod_index_->remove(record);
      gangs_->remove(record);
      pods_->withdraw(record);
    }
    record.read(change.pod, kubernetes_);
    for (ScalarRequest& scalar : record.requests.scalars) tables_->share_scalar_name(scalar.name);
    record.arrival = change.arrival;
    if (record.pod) {
      pods_->enter(record);
      pod_index_->add(record);
      gangs_->add(record);
    }
  }
  move_to(record, record_named(change.node));
  set_nomination(record, record_named(change.nominated_node));
  record.start_time = change.start_time;
  last_start_ = std::max(last_start_, change.start_time);
  last_arrival_ = std::max(last_arrival_, change.arrival);
}

void Cluster::move_to(PodRecord& record, NodeRecord* node) {
  if (record.node == node) return;
  auto& priorities = tables_->bound_pods_by_priority;
  const bool has_volumes = (record.features & kVolumes) != 0;
  if (NodeRecord* old = record.node) {
    if (is_counted(*old)) counters_->follow(record, -1);
    old->usage.remove(record);
    pods_->at(old->pods.back()->id).position = record.position;
    old->pods[record.position] = old->pods.back();
    old->pods.pop_back();
    if (has_volumes) std::erase(old->pods_with_volumes, &record);
    if (--priorities[record.priority] == 0) priorities.erase(record.priority);
    note_pods_changed(*old, has_volumes);
    drop_if_unused(old);
  }
  record.node = node;
  if (node == nullptr) return;
  record.position = static_cast<std::uint32_t>(node->pods.size());
  node->pods.push_back(&record);
  if (has_volumes) node->pods_with_volumes.push_back(&record);
  node->usage.add(record);
  ++priorities[record.priority];
  if (is_counted(*node)) counters_->follow(record, 1);
  note_pods_changed(*node, has_volumes);
}

void Cluster::set_nomination(PodRecord& record, NodeRecord* node) {
  if (record.nominated == node) return;
  auto& priorities = tables_->nominees_by_priority;
  if (NodeRecord* old = record.nominated) {
    std::erase(old->nominees, &record);
    if (old->nominees.empty()) std::erase(nominated_nodes_, old);
    if (--priorities[record.priority] == 0) priorities.erase(record.priority);
    note_pods_changed(*old);
    drop_if_unused(old);
  }
  record.nominated = node;
  if (node == nullptr) return;
  if (node->nominees.empty()) nominated_nodes_.push_back(node);
  node->nominees.push_back(&record);
  ++priorities[record.priority];
  note_pods_changed(*node);
}

const PodRecord& Cluster::pod(PodId id) const { return pods_->at(id); }

const PodRecord* Cluster::find_pod(const Symbol& ns, const Symbol& name) const {
  return pods_->find(ns, name);
}

const PodRecord* Cluster::find_pod_by_uid(const Symbol& uid) const { return pods_->find_by_uid(uid); }

std::size_t Cluster::pod_id_limit() const { return pods_->id_limit(); }

std::size_t Cluster::pod_count() const { return pods_->size(); }

namespace {

void sort_by_arrival(std::vector<const PodRecord*>& records) {
  const auto earlier = [](const PodRecord* a, const PodRecord* b) { return a->arrival < b->arrival; };
  if (!std::is_sorted(records.begin(), records.end(), earlier))
    std::sort(records.begin(), records.end(), earlier);
}

}  // namespace

std::vector<const PodRecord*> Cluster::pods() const {
  std::vector<const PodRecord*> records;
  records.reserve(pods_->size());
  for (std::uint32_t id = 0; id < pods_->id_limit(); ++id) {
    if (const PodRecord& record = pods_->at(PodId{id}); record.pod) records.push_back(&record);
  }
  sort_by_arrival(records);
  return records;
}

std::vector<PodId> Cluster::waiting_pods() const {
  std::vector<const PodRecord*> records;
  pods_->for_each([&](const PodRecord& record) {
    if (record.is_waiting()) records.push_back(&record);
  });
  sort_by_arrival(records);
  std::vector<PodId> ids;
  ids.reserve(records.size());
  for (const PodRecord* record : records) ids.push_back(record->id);
  return ids;
}

bool Cluster::has_nominee_from(std::int32_t priority) const {
  return !nominated_nodes_.empty() && tables_->nominees_by_priority.rbegin()->first >= priority;
}

bool Cluster::has_pod_below(std::int32_t priority) const {
  const auto& priorities = tables_->bound_pods_by_priority;
  return !priorities.empty() && priorities.begin()->first < priority;
}

}  // namespace stowage::engine
