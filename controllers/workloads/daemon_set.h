#pragma once

#include <memory>

#include "model/pod.h"
#include "model/workload.h"

namespace stowage::controllers {

// The DaemonSet controller's rules for one DaemonSet.
class DaemonPods {
 public:
  explicit DaemonPods(const model::Workload& daemon_set);

  // Free resources play no part: a pod that does not fit is made all the same, and waits.
  bool runs_on(const model::Node& node) const;
  std::shared_ptr<model::Pod> make(const model::Node& node, model::Symbol name) const;

 private:
  model::Pod model_pod_;
  model::RequiredNodeAffinity affinity_;
};

}  // namespace stowage::controllers
