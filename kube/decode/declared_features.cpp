#include "kube/decode/declared_features.h"

namespace stowage::kube::decode {
namespace {

// Each is also the name of the gate that lets a pod use the feature.
constexpr std::string_view kRestartAllFeature = "RestartAllContainersOnContainerExits";
constexpr std::string_view kHostNetworkFeature = "UserNamespacesHostNetworkSupport";
constexpr std::string_view kBindMountFeature = "VolumeBindMountOptions";

// Without the gate the API server refuses such a pod, but kube-scheduler places one that is stored all the
// same.
void warn_unless_allowed(DecodeContext& context, bool is_allowed, std::string_view gate, Value where) {
  if (is_allowed || !context.is_manifest) return;
  context.warn("refused without " + std::string(gate), where,
               "the API server takes this only with the feature gate " + std::string(gate));
}

model::DeclaredFeatures features_of_container(DecodeContext& context, Value container) {
  const model::Release& release = context.release();
  model::DeclaredFeatures features = 0;
  for (const Value rule : container["restartPolicyRules"].items()) {
    if (rule["action"].string() != "RestartAllContainers") continue;
    warn_unless_allowed(context, release.restart_all_containers, kRestartAllFeature, rule);
    features |= model::kRestartAllContainers;
  }
  // No dump has the field while the gate is off, so its many mounts need not be searched.
  if (!release.bind_mount_options && !context.is_manifest) return features;
  for (const Value mount : container["volumeMounts"].items()) {
    const Value options = mount["bindMountOptions"];
    if (options.size() == 0) continue;
    if (release.bind_mount_options) {
      features |= model::kBindMountOptions;
    } else {
      context.warn_of_dropped_field(kBindMountFeature, options);
    }
  }
  return features;
}

}  // namespace

model::DeclaredFeatures read_declared_features(DecodeContext& context, Value list) {
  if (!context.release().node_declared_features) {
    context.warn_of_dropped_field("NodeDeclaredFeatures", list);
    return 0;
  }
  model::DeclaredFeatures features = 0;
  for (const Value item : list.items()) {
    if (item.string() == kRestartAllFeature) features |= model::kRestartAllContainers;
    if (item.string() == kHostNetworkFeature) features |= model::kUserNamespacesWithHostNetwork;
    if (item.string() == kBindMountFeature) features |= model::kBindMountOptions;
  }
  return features;
}

model::DeclaredFeatures read_needed_features(DecodeContext& context, Value pod_spec) {
  model::DeclaredFeatures features = 0;
  for (const auto [key, value] : pod_spec.members()) {
    if (key == "containers" || key == "initContainers") {
      for (const Value container : value.items()) features |= features_of_container(context, container);
    } else if (key == "hostUsers" && !value.boolean(true) && pod_spec["hostNetwork"].boolean()) {
      warn_unless_allowed(context, context.release().user_namespaces_with_host_network, kHostNetworkFeature,
                          value);
      features |= model::kUserNamespacesWithHostNetwork;
    }
  }
  return features;
}

}  // namespace stowage::kube::decode
