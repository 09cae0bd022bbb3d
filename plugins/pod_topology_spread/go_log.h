#pragma once

namespace stowage::plugins {

// The natural logarithm of a number of at least 1, bit for bit as Go's math.Log. The C library's can differ
// in the last place, which is enough to round a score the other way.
double go_log(double x);

}  // namespace stowage::plugins
