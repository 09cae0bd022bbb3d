#include "kube/input/custom_resource.h"

namespace stowage::kube {

std::optional<CustomResource> read_custom_resource(Value object, const std::string& default_namespace,
                                                   const model::LabelSelector& selector) {
  const Value metadata = object["metadata"];
  model::Labels labels;
  for (const auto [key, value] : metadata["labels"].members()) {
    if (value.is_string()) set(labels, model::Symbol(key), model::Symbol(value.string()));
  }
  if (!selector.matches(labels)) return std::nullopt;
  // Those who read the JSON later cannot name the file, so the types that they rely on are checked here.
  metadata["annotations"].members();
  if (metadata["name"].string().empty() && metadata["generateName"].string().empty()) {
    object.required("metadata").fail_at("name", "is required");
  }
  const std::string_view ns = metadata["namespace"].string();
  return CustomResource{.json = object.json(), .ns = ns.empty() ? default_namespace : std::string(ns)};
}

}  // namespace stowage::kube
