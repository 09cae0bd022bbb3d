#pragma once

#include "kube/input/value.h"
#include "model/configuration.h"

namespace stowage::kube {

// Reads `extenders` into a configuration that has its profiles, as they can change what those ignore.
void read_extenders(Value extenders, model::Configuration& configuration);

}  // namespace stowage::kube
