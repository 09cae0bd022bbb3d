#pragma once

#include <string_view>

#include "model/labels.h"

namespace stowage::kube {

// Reads a selector as `kubectl -l` takes it: "app=web,tier!=db,zone in (a,b),!spot,generation>3".
// Empty text matches everything. Throws InputError.
model::LabelSelector parse_selector(std::string_view text);

}  // namespace stowage::kube
