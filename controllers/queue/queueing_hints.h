#pragma once

#include <functional>

#include "controllers/queue/scheduling_queue.h"
#include "engine/cluster/cluster.h"
#include "model/configuration.h"
#include "model/resource_claim.h"

namespace stowage::controllers {

// Wakes the unschedulable pods that a change could help. In doubt it wakes a pod, which costs one attempt.
//
// A change on one node wakes the pods that this node now suits and has room for. A change that reaches
// further, such as a pod's arrival in a zone, wakes the pods whose rules read it, if any node has room for
// them.
class QueueingHints {
 public:
  QueueingHints(SchedulingQueue& queue, const model::Configuration& configuration, engine::Cluster& cluster)
      : queue_(queue), configuration_(configuration), cluster_(cluster) {}

  // Makes a pod that has just failed wait for such a change.
  void park(QueueEntry& entry, const engine::PodRecord& pod);

  // The cluster must already show each of these changes. `before` is null for a node that is new.
  void node_changed(const model::Node* before, const model::Symbol& name);
  // For a pod on this node. `before` is null if it has just arrived there, and `after` if it has left.
  void pod_changed(const model::Pod* before, const model::Pod* after, const model::Symbol& node);
  // A pod gave up the room that its nomination held on this node.
  void nomination_dropped(const model::Pod& pod, const model::Symbol& node) {
    pod_changed(&pod, nullptr, node);
  }
  // A pod that was assumed on a node gave back the volumes that it had taken.
  void reservations_released(const model::Pod& pod);
  // Either version may be null.
  void resource_claim_changed(const model::ResourceClaim* before, const model::ResourceClaim* after);
  // An object of any other kind came, changed or went.
  void object_changed(model::Kind kind, const model::Symbol& ns, const model::Symbol& name);

  // Call this one just before the node is removed.
  void node_leaving(const model::Symbol& name);

 private:
  using Concern = std::function<bool(const PodNeeds&)>;

  void wake_for_room_on(const engine::NodeRecord& node);
  void wake_for_topology_of(const engine::NodeRecord& node);
  void wake_named(const Concern& is_concerned);
  void wake_concerned(const Concern& is_concerned);
  bool may_be_helped(QueueEntry& pod, const Concern& is_concerned);
  bool has_room_somewhere(const PodNeeds& needs);
  bool may_evict(const PodNeeds& needs) const;

  SchedulingQueue& queue_;
  const model::Configuration& configuration_;
  engine::Cluster& cluster_;
};

}  // namespace stowage::controllers
