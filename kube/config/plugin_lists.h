#pragma once

#include <string>

#include "engine/framework/plugin.h"
#include "kube/input/value.h"

namespace stowage::kube {

// Merges a profile's `plugins` with the registry's defaults, as upstream does, into the lists of `profile`.
// Returns the name of its queueSort plugin, which is empty if only a missing plugin could be that.
std::string read_plugin_lists(Value plugins, const engine::Registry& registry, model::Profile& profile);

// Refuses the name of a plugin that Kubernetes once had.
void refuse_removed_plugin(Value name, const model::Release& release);

}  // namespace stowage::kube
