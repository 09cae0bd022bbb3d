#pragma once

#include <span>
#include <string>

#include "model/release.h"

namespace stowage::controllers {

// The API server's admission plugins that differ between clusters and bear on placement.
struct AdmissionPlugins {
  AdmissionPlugins() = default;
  // Each name turns a plugin on, or with a leading '-' off. One that does not bear on placement is accepted.
  // Throws std::invalid_argument for a name that Kubernetes lacks, or a setting that is not modelled.
  explicit AdmissionPlugins(std::span<const std::string> names);

  // Off in kube-apiserver, but nobody annotates a namespace for a plugin that does not run.
  bool pod_node_selector = true;
  bool default_toleration_seconds = true;
  bool pod_toleration_restriction = false;
  bool extended_resource_toleration = false;
  bool limit_pod_hard_anti_affinity_topology = false;
  model::Release release = model::default_release();  // Of the API server that runs them.
};

}  // namespace stowage::controllers
