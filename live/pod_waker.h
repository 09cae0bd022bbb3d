#pragma once

#include <functional>
#include <span>
#include <string>

#include "controllers/queue/scheduling_queue.h"
#include "model/configuration.h"
#include "stowage/cluster.h"

namespace stowage::live {

// Shows the queueing hints how the engine's cluster changes, so that they wake the pods that this can help.
class PodWaker {
 public:
  // An object that is about to come, change or go.
  struct Change {
    model::Kind kind;
    model::Symbol ns;
    model::Symbol name;
    model::Symbol uid;
    bool is_removal = false;
  };

  PodWaker(controllers::SchedulingQueue& queue, const model::Configuration& configuration)
      : queue_(queue), configuration_(configuration) {}

  // Makes a pod that has just failed wait for a change that could help it.
  void park(const Cluster& cluster, controllers::QueueEntry& pod, const std::string& uid);
  // Runs `apply`, which makes these changes to the cluster, and wakes pods for them.
  void follow(const Cluster& cluster, std::span<const Change> changes, const std::function<void()>& apply);
  // The engine has dropped this pod's nomination to that node.
  void nomination_dropped(const Cluster& cluster, const std::string& uid, const std::string& node);

 private:
  controllers::SchedulingQueue& queue_;
  const model::Configuration& configuration_;
};

}  // namespace stowage::live
