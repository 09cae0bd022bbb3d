#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "frontends/cli/output/report.h"
#include "questions/comparison.h"

namespace stowage::cli {

struct Compared {
  std::string from;  // Each run in a few words.
  std::string to;
  std::size_t pods = 0;
  std::vector<questions::ChangedPod> changes;
};

// Unless it is `wide`, it lists only the first few pods that merely move.
Report comparison_report(const Compared& compared, bool wide);

}  // namespace stowage::cli
