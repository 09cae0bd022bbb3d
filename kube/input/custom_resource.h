#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "kube/input/value.h"
#include "model/labels.h"

namespace stowage::kube {

// An object of a kind that the model lacks, kept whole.
struct CustomResource {
  std::string json;
  std::string ns;  // Its own, or the input's default. It means nothing if the kind has no namespaces.
  std::size_t position = 0;  // How many entries of its Manifest come before it.
  std::uint32_t file = 0;
  std::uint32_t line = 0;
};

// Nothing if the selector does not match it. The caller fills in where it stands. Throws InputError.
std::optional<CustomResource> read_custom_resource(Value object, const std::string& default_namespace,
                                                   const model::LabelSelector& selector);

}  // namespace stowage::kube
