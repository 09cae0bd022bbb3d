#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

#include "frontends/cli/arguments/command.h"

namespace stowage::cli {

// Stands for the version that the cluster shows.
inline constexpr std::string_view kAutoVersion = "auto";

// The flags that choose a release of Kubernetes.
struct ReleaseFlags {
  std::string version;  // Empty if it was not given.
  std::vector<std::string> gate_lists;

  // A command's other flags, and then these.
  std::vector<Flag> after(std::vector<Flag> flags) {
    flags.push_back(
        {"--kubernetes-version", &version, "VERSION",
         "Decide as this release does, from 1.31 to 1.37; auto takes the cluster's. The default is 1.34"});
    flags.push_back({"--feature-gates", &gate_lists, "GATES",
                     "The gates that differ from the release's defaults: A=true,B=false"});
    return flags;
  }
  std::string gates() const { return fmt::to_string(fmt::join(gate_lists, ",")); }
};

}  // namespace stowage::cli
