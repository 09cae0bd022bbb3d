#include "plugins/registry.h"

#include "model/gang.h"
#include "plugins/plugins.h"
#include "plugins/volumes/plugins.h"

namespace stowage::plugins {
namespace {

constexpr std::string_view kDynamicResourcesName = "DynamicResources";

// Without its feature gate a configuration can still enable the plugin, which then only says so.
engine::PluginInfo switched_off_dynamic_resources() {
  struct SwitchedOff final : engine::Plugin {
    engine::PostFilterResult post_filter(engine::FailedAttempt& /*attempt*/) override {
      return {"plugin disabled"};
    }
  };
  return {.name = std::string(kDynamicResourcesName),
          .points = engine::kPreEnqueue | engine::kPreFilter | engine::kFilter | engine::kPostFilter |
                    engine::kReserve | engine::kPreBind,
          .only_for_pods_with = engine::kResourceClaims,
          .make = construct<SwitchedOff>};
}

}  // namespace

engine::Registry built_in(const model::Release& release) {
  engine::Registry registry(release);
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
           release.dynamic_resource_allocation ? dynamic_resources(release)
                                               : switched_off_dynamic_resources(),
           {.name = "DefaultPreemption",
           .points = engine::kPreEnqueue | engine::kPostFilter,
           .preempts = true},
           node_resources_balanced_allocation(),
           image_locality(),
           {.name = "DefaultBinder", .points = engine::kBind},
       }) {
    const bool is_default = info.name != kDynamicResourcesName || release.dynamic_resource_allocation;
    registry.add(std::move(info), is_default);
  }
  if (release.gang_scheduling) {
    // The engine does its work.
    registry.add({.name = std::string(model::kGangPluginName),
                  .points = engine::kPreEnqueue | engine::kReserve | engine::kPermit},
                 true);
  }
  if (release.node_declared_features) registry.add(node_declared_features(), true);
  return registry;
}

}  // namespace stowage::plugins
