#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stowage/objects.h"
#include "stowage/placement.h"

// Results as JSON. A field that is empty, zero or false is left out.
namespace stowage::c {

std::string to_json(const Placements& placements);
std::string to_json(const Explanation& explanation);
std::string to_json(const std::vector<PodInfo>& pods);
std::string to_json(const std::optional<PodInfo>& pod);

}  // namespace stowage::c
