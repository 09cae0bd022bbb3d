#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "api/plugins/reserve_log.h"
#include "engine/framework/plugin.h"
#include "stowage/plugin.h"

namespace stowage::api {

// The host's plugins, as the engine takes them.
class CustomPlugins {
 public:
  // Throws Error for a plugin that cannot work.
  explicit CustomPlugins(const std::vector<Plugin>& plugins);

  // Fits each plugin to the profiles that enable it, and warns of one that none enables.
  void configure(const model::Configuration& configuration, std::vector<std::string>& warnings);
  // The registry must not outlive this object or `reserves`.
  void add_to(engine::Registry& registry, ReserveLog& reserves) const;
  bool empty() const { return entries_.empty(); }
  bool any_unreserves() const;

 private:
  struct Entry {
    Plugin given;
    std::map<std::string, std::shared_ptr<const Plugin>> configured;  // By arguments.
  };
  std::vector<Entry> entries_;
};

}  // namespace stowage::api
