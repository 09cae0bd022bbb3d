#pragma once

#include <string_view>

#include "cel/selector.h"
#include "cel/syntax.h"

namespace stowage::cel {

// Does what the API server does before it stores a selector: expands the macros, resolves names and checks
// types. `text` is for messages. Throws Refused or NotModelled. Returns the number of variables.
std::size_t check(Expression& root, std::string_view text, Dialect dialect);

}  // namespace stowage::cel
