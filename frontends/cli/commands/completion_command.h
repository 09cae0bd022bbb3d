#pragma once

#include <memory>

#include "frontends/cli/arguments/command.h"

namespace stowage::cli {

std::unique_ptr<Command> make_completion_command();

}  // namespace stowage::cli
