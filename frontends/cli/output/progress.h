#pragma once

#include <chrono>
#include <cstddef>
#include <string_view>

#include "stowage/placement.h"

namespace stowage::cli {

// A bar on standard error, if that is a terminal and the work takes long enough to wonder about.
class ProgressBar {
 public:
  explicit ProgressBar(std::string_view unit) : unit_(unit) {}
  ~ProgressBar() { wipe(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  // Draws on this bar, which must outlive it.
  Control control();
  // Call it before anything else is printed.
  void wipe();

 private:
  using Clock = std::chrono::steady_clock;

  void draw(std::size_t done, std::size_t total);

  std::string_view unit_;
  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(400);
  std::size_t drawn_width_ = 0;
};

}  // namespace stowage::cli
