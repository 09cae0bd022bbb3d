#pragma once

#include <string>
#include <vector>

#include "frontends/cli/arguments/command.h"

namespace stowage::cli {

// Stores a command's arguments in the targets of its flags. False if they ask for help. Throws UsageError.
bool parse_arguments(const Description& command, std::vector<std::string> arguments);

}  // namespace stowage::cli
