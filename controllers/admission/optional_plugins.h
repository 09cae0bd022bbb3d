#pragma once

#include <optional>
#include <vector>

#include "controllers/admission/admission.h"
#include "model/policy.h"

// The admission plugins that kube-apiserver runs only when it is told to.
namespace stowage::controllers {

// LimitPodHardAntiAffinityTopology
Rejection check_anti_affinity_topology(const model::PodSpec& spec);

// PodNodeSelector, and OpenShift's like plugin for projects.
Rejection add_namespace_selector(const model::Namespace& home, model::PodSpec& spec);

// ExtendedResourceToleration
void tolerate_extended_resources(model::PodSpec& spec);

// PodTolerationRestriction, for one namespace, which may be null.
class TolerationRestriction {
 public:
  explicit TolerationRestriction(const model::Namespace* home);

  Rejection add_defaults(model::PodSpec& spec) const;
  // Upstream asks this again once every plugin has added its tolerations.
  Rejection check_whitelist(const model::PodSpec& spec) const;

 private:
  std::vector<model::Toleration> defaults_;
  std::vector<model::Toleration> whitelist_;  // Empty allows all.
  Rejection fault_;                           // If an annotation cannot be read.
};

}  // namespace stowage::controllers
