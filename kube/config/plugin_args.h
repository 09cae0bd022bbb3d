#pragma once

#include "kube/input/value.h"
#include "model/configuration.h"

namespace stowage::kube {

// Reads a profile's `pluginConfig`. As upstream, it checks the arguments of disabled plugins too.
model::PluginArgs read_plugin_args(Value plugin_config, const model::Release& release);

}  // namespace stowage::kube
