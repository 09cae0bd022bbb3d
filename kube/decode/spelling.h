#pragma once

#include <span>
#include <string>
#include <string_view>

namespace stowage::kube {

// The name that `word` is most likely a slip for. Empty if none is close.
std::string_view likely_spelling(std::string_view word, std::span<const std::string_view> names);

// `; did you mean "name"?`, or nothing.
std::string spelling_hint(std::string_view word, std::span<const std::string_view> names);

}  // namespace stowage::kube
