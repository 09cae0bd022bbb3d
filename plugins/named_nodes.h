#pragma once

#include <optional>
#include <vector>

#include "model/pod.h"

namespace stowage::plugins {

// The only nodes that a pod's required node affinity allows, if each of its terms names some.
std::optional<std::vector<model::Symbol>> named_nodes(const model::PodSpec& spec);

}  // namespace stowage::plugins
