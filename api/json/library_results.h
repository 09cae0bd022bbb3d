#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stowage/objects.h"
#include "stowage/placement.h"

// Whole documents, as the C interface gives them. A field that is empty, zero or false is left out.
namespace stowage::api {

std::string to_json(const Placements& rows);
std::string workloads_json(const Placements& rows);
std::string to_json(const Explanation& attempt);
std::string to_json(const std::vector<PodInfo>& pods);
std::string to_json(const std::optional<PodInfo>& pod);

}  // namespace stowage::api
