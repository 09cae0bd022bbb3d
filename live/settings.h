#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/configuration.h"
#include "stowage/cluster.h"

namespace stowage::live {

// The flags of `stowage serve`.
struct ServeOptions {
  std::string scheduler_name;
  std::string kubeconfig;
  std::string context;
  std::string config_path;
  std::string listen;
  std::string node_selector;
  std::string kubernetes_version;  // Empty for the default, or "auto".
  std::string feature_gates;
  int threads = 0;
  bool verbose = false;
};

// What follows from the flags and the configuration.
struct Settings {
  std::string scheduler_name;
  std::string lease_name;
  std::string kubeconfig;              // As kubeconfig_path() gives it.
  model::Configuration configuration;  // With the one profile that is served.
  Options cluster_options;
  std::vector<std::string> warnings;

  const model::Profile& profile() const { return configuration.profiles.front(); }
  // The extender that has a bind verb, or null.
  const model::ExtenderConfig* binding_extender() const;
};

// For both, `configuration` is the text of the file, if there is one. They throw std::exception.

// From the flag, or else from `clientConnection`. Empty if neither names one.
std::string kubeconfig_path(const ServeOptions& options, const std::optional<std::string>& configuration);
// The options' version must not be "auto".
Settings make_settings(const ServeOptions& options, const std::optional<std::string>& configuration);

}  // namespace stowage::live
