#pragma once

#include <memory>
#include <vector>

#include "frontends/cli/arguments/command.h"

namespace stowage::cli {

// Every subcommand, in the order of the help.
std::vector<std::unique_ptr<Command>> all_commands();

}  // namespace stowage::cli
