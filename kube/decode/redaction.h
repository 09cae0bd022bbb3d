#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "kube/input/value.h"

namespace stowage::kube::decode {

// Whether tools keep a whole copy of the object, environment included, under this annotation.
bool holds_a_manifest(std::string_view annotation);

// An object's JSON without such annotations, environment values and `managedFields`.
std::shared_ptr<const std::string> redacted_json(Value object);

}  // namespace stowage::kube::decode
