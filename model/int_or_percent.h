#pragma once

#include <cstdint>

namespace stowage::model {

// A number of pods, or a share of them: 2 or "25%".
struct IntOrPercent {
  std::int32_t value = 0;
  bool is_percent = false;

  std::int64_t rounded_down(std::int64_t total) const { return is_percent ? value * total / 100 : value; }
  std::int64_t rounded_up(std::int64_t total) const {
    return is_percent ? (value * total + 99) / 100 : value;
  }
  bool operator==(const IntOrPercent&) const = default;
};

}  // namespace stowage::model
