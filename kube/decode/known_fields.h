#pragma once

#include <span>
#include <string_view>

namespace stowage::kube::decode {

// A type of Kubernetes 1.34 and the names of all its fields, separated by spaces. `field:Type` is a field
// that holds that type, or a list of it. Types that cannot hide anything from placement are left out.
struct TypeFields {
  std::string_view type;
  std::string_view fields;
};
std::span<const TypeFields> known_fields();

}  // namespace stowage::kube::decode
