#pragma once

#include <cstdint>
#include <optional>

#include "planning/consolidate/packer.h"

namespace stowage::planning {

// Chooses the nodes that go, and a node for each of their pods. It leaves the layout's pods at home.
Packing choose_nodes(Layout& layout, std::optional<std::int64_t> max_evictions, const Planner& planner);

}  // namespace stowage::planning
