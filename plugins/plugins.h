#pragma once

#include <memory>
#include <string>
#include <type_traits>

#include "engine/framework/plugin.h"

// kube-scheduler's plugins, under their upstream names. Those about volumes are in volumes/plugins.h.
namespace stowage::plugins {

engine::PluginInfo scheduling_gates();
engine::PluginInfo node_unschedulable();
engine::PluginInfo taint_toleration();
engine::PluginInfo node_affinity();
engine::PluginInfo node_ports();
engine::PluginInfo node_resources_fit();
engine::PluginInfo pod_topology_spread();
engine::PluginInfo inter_pod_affinity();
engine::PluginInfo dynamic_resources(const model::Release& release);
engine::PluginInfo node_resources_balanced_allocation();
engine::PluginInfo image_locality();
engine::PluginInfo node_declared_features();

// For PluginInfo::make.
template <class T>
std::unique_ptr<engine::Plugin> construct(const model::PluginArgs& args) {
  if constexpr (std::is_constructible_v<T, const model::PluginArgs&>) {
    return std::make_unique<T>(args);
  } else {
    return std::make_unique<T>();
  }
}

inline constexpr unsigned kFiltersAndScores =
    engine::kPreFilter | engine::kFilter | engine::kPreScore | engine::kScore;

}  // namespace stowage::plugins
