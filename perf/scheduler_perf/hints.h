#pragma once

#include "model/configuration.h"
#include "model/node.h"
#include "model/pod.h"
#include "perf/scheduler_perf/queue.h"

namespace stowage::perf {

// Wakes the parked pods that a change could help. In doubt it wakes a pod, which costs one attempt.
//
// In each event, a null `before` is an addition and a null `after` a removal.
class Hints {
 public:
  Hints(Queue& queue, const model::Configuration& configuration);

  Queue::Interest interest_of(const model::Pod& pod) const;

  void node_changed(const model::Node* before, const model::Node* after);
  // For a pod on a node.
  void pod_changed(const model::Pod* before, const model::Pod* after);
  // A pod gave up the room that its nomination held.
  void nomination_dropped();
  // For any other kind.
  void object_changed(model::Kind kind);

 private:
  bool is_affected(const model::Pod& waiting, const model::Pod* before, const model::Pod* after) const;
  bool spreads_by_default(const model::Pod& pod) const;

  Queue& queue_;
  bool has_hard_default_constraints_ = false;
};

}  // namespace stowage::perf
