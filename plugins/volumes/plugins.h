#pragma once

#include "engine/framework/plugin.h"

namespace stowage::plugins {

engine::PluginInfo volume_restrictions();
engine::PluginInfo node_volume_limits();
engine::PluginInfo volume_binding();
engine::PluginInfo volume_zone();

}  // namespace stowage::plugins
