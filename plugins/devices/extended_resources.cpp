#include "plugins/devices/extended_resources.h"

#include <fmt/core.h>

#include <algorithm>

namespace stowage::plugins::devices {
namespace {

std::vector<const model::Resource*> requests_in_name_order(const model::Container& container) {
  std::vector<const model::Resource*> sorted;
  sorted.reserve(container.resources.requests.size());
  for (const model::Resource& request : container.resources.requests) sorted.push_back(&request);
  std::sort(sorted.begin(), sorted.end(),
            [](const model::Resource* a, const model::Resource* b) { return a->name < b->name; });
  return sorted;
}

}  // namespace

const model::DeviceClass* class_for_resource(const model::Symbol& resource, const model::ObjectStore& objects,
                                             const model::Release& release) {
  constexpr std::string_view kImplicitPrefix = "deviceclass.resource.kubernetes.io/";
  if (release.device_classes_are_resources && release.device_extended_resources &&
      resource.view().starts_with(kImplicitPrefix))
    return objects.find<model::DeviceClass>(model::Symbol(resource.view().substr(kImplicitPrefix.size())));
  const model::DeviceClass* newest = nullptr;
  objects.for_each<model::DeviceClass>([&](const model::DeviceClass& it) {
    if (it.extended_resource_name == resource && (newest == nullptr || it.created > newest->created))
      newest = &it;
  });
  return newest;
}

bool has_device_plugin_for(const model::Node& node, const model::Symbol& resource,
                           const model::Release& release) {
  const model::Quantity* offered = model::find(node.allocatable, resource);
  // A plugin that is removed leaves a zero behind, which counts up to 1.34.
  return offered != nullptr && !(release.device_classes_are_resources && offered->is_zero());
}

ExtendedResourceClaim extended_resource_claim(const model::PodSpec& pod, const model::ObjectStore& objects,
                                              const model::Release& release) {
  ExtendedResourceClaim claim;
  model::ResourceClaimSpec spec;
  const std::size_t init_count = pod.init_containers.size();
  for (std::size_t i = 0; i < init_count + pod.containers.size(); ++i) {
    const model::Container& container =
        i < init_count ? pod.init_containers[i] : pod.containers[i - init_count];
    const std::vector<const model::Resource*> requests = requests_in_name_order(container);
    for (std::size_t j = 0; j < requests.size(); ++j) {
      const auto& [resource, amount] = *requests[j];
      const model::DeviceClass* device_class =
          amount.is_zero() ? nullptr : class_for_resource(resource, objects, release);
      if (device_class == nullptr) continue;
      if (!release.device_extended_resources) {
        claim.why_unknown = fmt::format(
            "the DeviceClass {} stands for {} only with the feature gate DRAExtendedResource, which "
            "is off; if the cluster has it on, pass --feature-gates DRAExtendedResource=true",
            device_class->name.view(), resource.view());
      } else if (release.device_classes_are_resources && i < init_count && !container.restart_always) {
        claim.why_unknown = fmt::format(
            "an init container requests {}, and stowage does not model how this release of "
            "Kubernetes hands its devices on to the other containers",
            resource.view());
      }
      const model::Symbol name(fmt::format("container-{}-request-{}", i, j));
      spec.requests.push_back(
          {name,
           {{.name = name, .result_name = name, .class_name = device_class->name, .count = amount.units()}}});
      claim.resources.push_back(resource);
    }
  }
  if (!spec.requests.empty()) claim.spec = std::make_shared<const model::ResourceClaimSpec>(std::move(spec));
  return claim;
}

}  // namespace stowage::plugins::devices
