#pragma once

#include <vector>

#include "engine/cluster/cluster.h"
#include "plugins/pod_topology_spread/service_index.h"

namespace stowage::plugins {

// The constraints that apply to a pod: its own, with `matchLabelKeys` merged, or the profile's defaults.
class SpreadConstraints {
 public:
  explicit SpreadConstraints(const model::PodTopologySpreadArgs& args);

  // Call it before the others, whenever Services may have changed.
  void catch_up(engine::Cluster& cluster);

  std::vector<model::TopologySpreadConstraint> of(const model::Pod& pod,
                                                  const engine::Cluster& cluster) const;
  // Writes all that of() reads, and all that counting for its constraints does. Nothing if there are none.
  void write(const model::Pod& pod, const engine::Cluster& cluster, model::KeyWriter& key) const;

  // Whether a node must have every soft constraint's key to be scored.
  bool is_strict(const model::Pod& pod) const {
    return !system_defaults_ || !pod.spec->topology_spread_constraints.empty();
  }

 private:
  bool system_defaults_;
  std::vector<model::TopologySpreadConstraint> defaults_;
  const ServiceIndex* services_ = nullptr;
};

// Whether the pod has a `nodeSelector` or required node affinity.
inline bool restricts_nodes(const model::PodSpec& spec) {
  return !spec.node_selector.empty() || (spec.affinity && spec.affinity->node.required);
}

}  // namespace stowage::plugins
