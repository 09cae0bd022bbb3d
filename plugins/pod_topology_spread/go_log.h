#pragma once

namespace stowage::plugins {

// The natural logarithm of a positive number, bit for bit as Go's math.Log. The C library's can differ in
// the last place, which is enough to round a score the other way.
double go_log(double x);

}  // namespace stowage::plugins
