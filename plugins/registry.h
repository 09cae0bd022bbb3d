#pragma once

#include "engine/framework/plugin.h"

namespace stowage::plugins {

// The plugins of kube-scheduler's default profile.
engine::Registry built_in();

}  // namespace stowage::plugins
