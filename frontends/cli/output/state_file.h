#pragma once

#include <string>
#include <string_view>

namespace stowage::cli {

// Writes a file whole or not at all, so it may be the one that the state was read from. Throws if it cannot.
void write_state_file(const std::string& path, std::string_view text);

}  // namespace stowage::cli
