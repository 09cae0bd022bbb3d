#pragma once

#include <memory>

#include "frontends/cli/arguments/command.h"

namespace stowage::cli {

std::unique_ptr<Command> make_place_command();
std::unique_ptr<Command> make_explain_command();
std::unique_ptr<Command> make_compare_command();
std::unique_ptr<Command> make_capacity_command();
std::unique_ptr<Command> make_what_if_command();
std::unique_ptr<Command> make_usage_command();
std::unique_ptr<Command> make_plan_command();
std::unique_ptr<Command> make_pipe_command();

}  // namespace stowage::cli
