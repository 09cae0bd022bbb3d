#pragma once

#include <string>

namespace stowage::kube {

// Lays the JSON of what the model knows about an object over the JSON that it was read from, so that the
// fields which placement ignores survive.
//
// Objects merge, and so do the items of containers, ports, tolerations, volumes and ownerReferences.
// Labels, other lists and scalars are replaced, and null removes a field.
std::string overlay_json(const std::string& original, const std::string& modelled);

}  // namespace stowage::kube
