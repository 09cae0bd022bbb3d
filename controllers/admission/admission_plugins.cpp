#include "controllers/admission/admission_plugins.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "kube/decode/spelling.h"
#include "kube/input/error.h"

namespace stowage::controllers {
namespace {

struct PluginSwitch {
  std::string_view name;
  bool AdmissionPlugins::*is_on;
};
constexpr auto kPluginSwitches = std::to_array<PluginSwitch>({
    {"DefaultTolerationSeconds", &AdmissionPlugins::default_toleration_seconds},
    {"ExtendedResourceToleration", &AdmissionPlugins::extended_resource_toleration},
    {"LimitPodHardAntiAffinityTopology", &AdmissionPlugins::limit_pod_hard_anti_affinity_topology},
    {"PodNodeSelector", &AdmissionPlugins::pod_node_selector},
    {"PodTolerationRestriction", &AdmissionPlugins::pod_toleration_restriction},
});

constexpr auto kAlwaysOn =
    std::to_array<std::string_view>({"DefaultStorageClass", "LimitRanger", "NamespaceLifecycle", "Priority",
                                     "ResourceQuota", "RuntimeClass"});

// These change nothing that placement reads, or leave the decision to a policy or a webhook that is not in
// the input.
constexpr auto kWithoutEffect = std::to_array<std::string_view>({"AlwaysAdmit",
                                                                 "AlwaysPullImages",
                                                                 "CertificateApproval",
                                                                 "CertificateSigning",
                                                                 "CertificateSubjectRestriction",
                                                                 "ClusterTrustBundleAttest",
                                                                 "DefaultIngressClass",
                                                                 "DenyServiceExternalIPs",
                                                                 "EventRateLimit",
                                                                 "ImagePolicyWebhook",
                                                                 "MutatingAdmissionPolicy",
                                                                 "MutatingAdmissionWebhook",
                                                                 "NamespaceAutoProvision",
                                                                 "NamespaceExists",
                                                                 "NodeRestriction",
                                                                 "OwnerReferencesPermissionEnforcement",
                                                                 "PersistentVolumeClaimResize",
                                                                 "PodSecurity",
                                                                 "PodTopologyLabels",
                                                                 "ServiceAccount",
                                                                 "StorageObjectInUseProtection",
                                                                 "TaintNodesByCondition",
                                                                 "ValidatingAdmissionPolicy",
                                                                 "ValidatingAdmissionWebhook"});

void switch_plugin(std::string_view text, AdmissionPlugins& plugins) {
  const bool is_on = !text.starts_with('-');
  const std::string_view name = text.substr(is_on ? 0 : 1);
  std::vector<std::string_view> known(kWithoutEffect.begin(), kWithoutEffect.end());
  known.insert(known.end(), kAlwaysOn.begin(), kAlwaysOn.end());
  for (const PluginSwitch& each : kPluginSwitches) {
    if (each.name == name) plugins.*each.is_on = is_on;
    known.push_back(each.name);
  }
  if (std::ranges::count(known, name) == 0) {
    throw std::invalid_argument(kube::quote(name) + " is not an admission plugin that stowage knows" +
                                kube::spelling_hint(name, known));
  }
  if (!is_on && std::ranges::count(kAlwaysOn, name) != 0) {
    throw std::invalid_argument("stowage does not model a cluster without the admission plugin " +
                                std::string(name));
  }
}

}  // namespace

AdmissionPlugins::AdmissionPlugins(std::span<const std::string> names) {
  for (const std::string& list : names) {
    for (const absl::string_view part : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
      switch_plugin(std::string(absl::StripAsciiWhitespace(part)), *this);
    }
  }
}

}  // namespace stowage::controllers
