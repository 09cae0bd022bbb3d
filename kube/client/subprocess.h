#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace stowage::kube {

struct Subprocess {
  std::vector<std::string> arguments;    // The first is the program, found on PATH if it has no slash.
  std::vector<std::string> environment;  // Each as NAME=value, over this process's own.
  bool interactive = false;              // It gets our standard input, and all the time that it wants.
  std::chrono::milliseconds timeout{60'000};
};

// Runs a program and returns what it printed. Its standard error is ours. Throws std::runtime_error, whose
// text never holds the output, unless the program ends in time with code 0.
std::string output_of(const Subprocess& program);

}  // namespace stowage::kube
