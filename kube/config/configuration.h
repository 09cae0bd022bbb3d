#pragma once

#include <string>
#include <string_view>

#include "engine/framework/plugin.h"
#include "model/configuration.h"

namespace stowage::kube {

// Reads a KubeSchedulerConfiguration v1, in JSON or YAML, and merges its plugin lists with the registry's.
// Throws InputError, which names `file` and the path of the field.
model::Configuration read_configuration(std::string_view bytes, const std::string& file,
                                        const engine::Registry& registry);

}  // namespace stowage::kube
