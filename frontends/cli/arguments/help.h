#pragma once

#include <string_view>
#include <vector>

#include "frontends/cli/arguments/command.h"
#include "frontends/cli/output/output.h"

namespace stowage::cli {

// `program` is how the user starts it: "stowage" or "kubectl stowage".
void write_overview(Output& out, std::string_view program, const std::vector<Description>& commands);
void write_help(Output& out, std::string_view program, const Description& command);

}  // namespace stowage::cli
