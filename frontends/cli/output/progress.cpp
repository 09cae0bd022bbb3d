#include "frontends/cli/output/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace stowage::cli {

void ProgressBar::wipe() {
  if (drawn_width_ > 0) std::fputs(fmt::format("\r{:{}}\r", "", drawn_width_).c_str(), stderr);
  drawn_width_ = 0;
}

Control ProgressBar::control() {
  if (isatty(STDERR_FILENO) == 0) return {};
  return {.progress = [this](std::size_t done, std::size_t total) { draw(done, total); }};
}

// A total of 0 is not known.
void ProgressBar::draw(std::size_t done, std::size_t total) {
  if (Clock::now() < next_) return;
  next_ = Clock::now() + std::chrono::milliseconds(100);
  constexpr std::size_t kWidth = 30;
  std::string line = fmt::format("{} {}", done, unit_);
  if (total > 0) {
    done = std::min(done, total);
    line =
        fmt::format("[{:{}}] {}/{} {}", std::string(kWidth * done / total, '='), kWidth, done, total, unit_);
  }
  drawn_width_ = std::max(drawn_width_, line.size());
  std::fputs(fmt::format("\r{:{}}", line, drawn_width_).c_str(), stderr);
}

}  // namespace stowage::cli
