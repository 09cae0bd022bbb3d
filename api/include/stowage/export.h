#pragma once

// Marks what the shared library offers. All else in it is hidden.
#define STOWAGE_EXPORT __attribute__((visibility("default")))

namespace stowage::api {
struct Access;  // The library's own way into the classes of these headers.
}
