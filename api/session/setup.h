#pragma once

#include <string>
#include <vector>

#include "api/plugins/custom_plugins.h"
#include "engine/scheduler.h"
#include "stowage/cluster.h"

namespace stowage::api {

// What Options come to: all that stays the same for the life of a cluster.
struct Setup {
  explicit Setup(const Options& options);

  // The built-in plugins and the custom ones, which report to `reserves`.
  engine::Registry registry(ReserveLog& reserves) const;

  CustomPlugins custom_plugins;
  model::Configuration configuration;
  engine::SchedulerOptions scheduler;
  std::shared_ptr<const parallel::Workers> workers;
  std::vector<std::string> warnings;
};

}  // namespace stowage::api
