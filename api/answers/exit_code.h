#pragma once

#include <cstdint>

namespace stowage::api {

enum class ExitCode : std::uint8_t { success = 0, unplaced = 1, bad_input = 2, unknown = 3 };

}  // namespace stowage::api
