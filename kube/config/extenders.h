#pragma once

#include "kube/input/value.h"
#include "model/configuration.h"

namespace stowage::kube {

// Reads `extenders` into a configuration that has its profiles, since the managed resources with
// `ignoredByScheduler` replace each profile's ignored resources.
void read_extenders(Value extenders, model::Configuration& configuration);

}  // namespace stowage::kube
