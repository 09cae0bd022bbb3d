#pragma once

#include <string>
#include <vector>

#include "model/object_store.h"
#include "model/pod.h"
#include "model/release.h"
#include "model/resource_claim.h"

// With DRAExtendedResource, a request such as nvidia.com/gpu is met from a device class on the nodes that
// have no device plugin for it.
namespace stowage::plugins::devices {

// The class that stands for the resource, or null. It does not ask whether the feature gate is on.
const model::DeviceClass* class_for_resource(const model::Symbol& resource, const model::ObjectStore& objects,
                                             const model::Release& release);

bool has_device_plugin_for(const model::Node& node, const model::Symbol& resource,
                           const model::Release& release);

// The claim that the scheduler would make for a pod on a node that has no device plugin at all.
struct ExtendedResourceClaim {
  model::ResourceClaimSpecRef spec;      // Null if no class stands for anything that the pod requests.
  std::vector<model::Symbol> resources;  // The one behind each request.
  std::string why_unknown;
};
ExtendedResourceClaim extended_resource_claim(const model::PodSpec& pod, const model::ObjectStore& objects,
                                              const model::Release& release);

}  // namespace stowage::plugins::devices
