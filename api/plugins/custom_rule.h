#pragma once

#include <memory>

#include "api/plugins/reserve_log.h"
#include "engine/framework/plugin.h"
#include "stowage/plugin.h"

namespace stowage::api {

// The engine's form of a host's plugin that is fitted to one profile.
std::unique_ptr<engine::Plugin> adapt_plugin(std::shared_ptr<const Plugin> plugin, ReserveLog& reserves);

// What an exception that is being handled says.
std::string current_exception_text();

}  // namespace stowage::api
