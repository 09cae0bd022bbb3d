#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

namespace stowage::api {

// The first few, and how many more there are.
inline std::string abridged(const std::vector<std::string>& items, std::size_t most) {
  std::string text;
  for (std::size_t i = 0; i < std::min(most, items.size()); ++i)
    text.append(i > 0 ? ", " : "").append(items[i]);
  if (items.size() > most) text += " and " + std::to_string(items.size() - most) + " more";
  return text;
}

}  // namespace stowage::api
