#include "plugins/registry.h"

#include "plugins/plugins.h"
#include "plugins/volumes/plugins.h"

namespace stowage::plugins {

engine::Registry built_in() {
  engine::Registry registry;
  // The plugins without code of their own are here so that a configuration can name them.
  for (engine::PluginInfo& info : std::vector<engine::PluginInfo>{
           scheduling_gates(),
           {.name = "PrioritySort", .points = engine::kQueueSort},
           node_unschedulable(),
           // A pod that names a node is on it and never waits, so every node passes.
           {.name = "NodeName", .points = engine::kFilter},
           taint_toleration(),
           node_affinity(),
           node_ports(),
           node_resources_fit(),
           volume_restrictions(),
           node_volume_limits(),
           volume_binding(),
           volume_zone(),
           pod_topology_spread(),
           inter_pod_affinity(),
           dynamic_resources(),
           {.name = "DefaultPreemption",
           .points = engine::kPreEnqueue | engine::kPostFilter,
           .preempts = true},
           node_resources_balanced_allocation(),
           image_locality(),
           {.name = "DefaultBinder", .points = engine::kBind},
       }) {
    registry.add(std::move(info), true);
  }
  return registry;
}

}  // namespace stowage::plugins
