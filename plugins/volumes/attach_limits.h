#pragma once

#include <cstdint>
#include <optional>

#include "plugins/volumes/claims.h"

namespace stowage::plugins::volumes {

// The name in a node's allocatable under which older releases also find a CSI driver's limit.
Symbol attach_limit_resource(const Symbol& driver);

// The smallest limit that a node's allocatable sets for any driver.
std::optional<std::int64_t> least_allocatable_limit(const model::Node& node);

// Null if the node has no CSINode, or that does not list the driver.
const model::CSINode::Driver* find_driver(const model::CSINode* node, const Symbol& driver);

}  // namespace stowage::plugins::volumes
