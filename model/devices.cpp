#include "model/devices.h"

#include <algorithm>

namespace stowage::model {

const DeviceAttribute* Device::find_attribute(const Symbol& domain, const Symbol& id) const {
  for (const DeviceAttribute& attribute : attributes) {
    if (attribute.id == id && attribute.domain == domain) return &attribute;
  }
  return nullptr;
}

bool ResourceSlice::reaches(const Node& node) const {
  if (!per_device_node_selection) return nodes.matches(node);
  return std::any_of(devices.begin(), devices.end(),
                     [&](const Device& device) { return device.nodes.matches(node); });
}

}  // namespace stowage::model
