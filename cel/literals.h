#pragma once

#include <optional>
#include <string_view>

#include "cel/value.h"

namespace stowage::cel {

// Each takes a token that the grammar has matched, and gives nothing if no value has that spelling.
std::optional<Value> read_whole_number(std::string_view token);
std::optional<Value> read_real_number(std::string_view token);
std::optional<Value> read_string(std::string_view token);

}  // namespace stowage::cel
