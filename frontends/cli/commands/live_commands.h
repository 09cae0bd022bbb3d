#pragma once

#include <memory>

#include "frontends/cli/arguments/command.h"

namespace stowage::cli {

std::unique_ptr<Command> make_serve_command();
std::unique_ptr<Command> make_snapshot_command();

}  // namespace stowage::cli
