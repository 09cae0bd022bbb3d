#pragma once

#include "engine/cluster/records.h"
#include "model/configuration.h"

namespace stowage::controllers {

// What a pod that failed needs of a node, as far as that can be told without an attempt. The tests here are
// weaker than the filters: a node that fails one of them fails the filters too.
class PodNeeds {
 public:
  PodNeeds(const engine::PodRecord& record, const model::Configuration& configuration, bool has_nodes);

  const model::Pod& pod() const { return *pod_; }
  // Whether any change may help, because an extender or an unusual profile decides.
  bool is_unpredictable() const { return is_unpredictable_; }
  // Whether pods on one node can decide if it fits on another: through affinity, spreading or its gang.
  bool depends_on_other_pods() const { return depends_on_other_pods_; }
  // Whether its profile gives it a hard spread constraint, whose selector comes from Services and
  // controllers.
  bool spreads_by_default() const { return spreads_by_default_; }
  bool uses_devices() const { return uses_devices_; }
  bool may_preempt() const { return pod_->spec->preemption_policy != model::PreemptionPolicy::Never; }

  // Whether the node's taints and labels admit the pod, whatever runs there.
  bool is_suited_by(const model::Node& node) const;
  bool fits_beside(const engine::NodeUsage& usage) const { return fits(usage, true); }
  bool fits_if_empty(const engine::NodeUsage& usage) const { return fits(usage, false); }

 private:
  bool fits(const engine::NodeUsage& usage, bool counts_requested) const;

  model::PodRef pod_;
  engine::Requests requests_;  // Only those that NodeResourcesFit is sure to check.
  model::RequiredNodeAffinity node_affinity_;
  bool is_unpredictable_ = false;
  bool depends_on_other_pods_ = false;
  bool spreads_by_default_ = false;
  bool uses_devices_ = false;
};

}  // namespace stowage::controllers
