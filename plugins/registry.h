#pragma once

#include "engine/framework/plugin.h"

namespace stowage::plugins {

// The plugins of that release's kube-scheduler.
engine::Registry built_in(const model::Release& release = model::default_release());

}  // namespace stowage::plugins
