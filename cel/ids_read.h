#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cel/syntax.h"

namespace stowage::cel {

// See Selector::ids_read(). The expression has been checked.
std::optional<std::vector<std::string>> find_ids_read(const Expression& root, std::size_t variable_count);

}  // namespace stowage::cel
