#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "frontends/cli/output/report.h"
#include "stowage/plans.h"

// Plans as scripts of kubectl commands.
namespace stowage::cli {

struct ScriptFacts {
  Report report;                           // Its first lines head the script.
  std::vector<std::string> kubectl_flags;  // They pin the cluster, if the plan was made from a live one.
  std::size_t nodes = 0;                   // That are ready now.
  std::vector<std::string> apply_flags;    // For `kubectl apply`. Empty if it cannot read what -f named.
  bool force = false;
};

void write_script(const Consolidation& plan, const ScriptFacts& facts);
void write_script(const Provision& plan, const ScriptFacts& facts);
void write_script(const DrainPlan& plan, const ScriptFacts& facts);

}  // namespace stowage::cli
