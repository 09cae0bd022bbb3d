#pragma once

#include "cel/syntax.h"

namespace stowage::cel {

// The value of a checked expression, which may be an error. Throws NotModelled.
Value evaluate(const Expression& root, std::size_t variable_count, Value device);

}  // namespace stowage::cel
