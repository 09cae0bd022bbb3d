#pragma once

#include <memory>

#include "model/pod.h"
#include "model/workload.h"

namespace stowage::controllers {

// The DaemonSet controller's rules for one DaemonSet.
class DaemonPods {
 public:
  explicit DaemonPods(const model::Workload& daemon_set);
  DaemonPods(const model::Workload& daemon_set, const model::Symbol& revision);

  // Free resources play no part: a pod that does not fit is made all the same, and waits.
  bool runs_on(const model::Node& node) const;
  // Whether a pod that is there may stay, which a NoSchedule taint does not prevent.
  bool stays_on(const model::Node& node) const;
  std::shared_ptr<model::Pod> make(const model::Node& node, model::Symbol name) const;

 private:
  model::Pod model_pod_;
  model::RequiredNodeAffinity affinity_;
};

model::Symbol daemon_pod_name(const model::Workload& daemon_set, std::uint64_t serial);

// The node that a DaemonSet's pod is on, or is made for. Empty if it names none.
model::Symbol node_of_daemon_pod(const model::Pod& pod);

}  // namespace stowage::controllers
