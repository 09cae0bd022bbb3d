#pragma once

#include <string>

#include "stowage/objects.h"

// The plain structs as manifests, so that they get the same checks and defaults as any other input.
namespace stowage::api {

std::string manifest_of(const Node& node);
std::string manifest_of(const Pod& pod);

}  // namespace stowage::api
