#pragma once

#include <cstddef>
#include <string>

namespace stowage::kube {

// Puts '?' for bytes that are not UTF-8, and for the controls that YAML forbids above ASCII. Files saved
// in a Windows code page have them in comments and descriptions; what placement reads is ASCII.
//
// Starts at `from`. If `more_follows`, it stops before a character that may be unfinished, and returns
// where it stopped.
std::size_t repair_utf8(std::string& text, std::size_t from, bool more_follows);

}  // namespace stowage::kube
