#pragma once

#include <string_view>
#include <vector>

#include "frontends/cli/output/report.h"
#include "stowage/questions.h"

namespace stowage::cli {

struct Explained {
  Placement row;
  std::vector<Placement> gang;  // The waiting members of its gang, if it is in one.
  const Explanation& attempt;
  Digest digest;
  const Explanation::NodeReport* only_node;  // From --node.
};

Report explanation_report(const Explained& explained, bool wide);

}  // namespace stowage::cli
