#pragma once

#include <algorithm>
#include <string_view>
#include <utility>

namespace stowage::kube {

// Whether one resourceVersion of a kind comes before another. False unless both are numbers, as etcd's are.
inline bool is_older_version(std::string_view version, std::string_view other) {
  const auto is_number = [](std::string_view text) {
    return !text.empty() &&
           std::ranges::all_of(text, [](char digit) { return digit >= '0' && digit <= '9'; });
  };
  return is_number(version) && is_number(other) &&
         std::pair(version.size(), version) < std::pair(other.size(), other);
}

}  // namespace stowage::kube
