// The only file that includes CLI11, which is slow to compile.
#include "frontends/cli/arguments/parser.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>

namespace stowage::cli {
namespace {

CLI::Option* declare(CLI::App& app, const Flag& flag) {
  CLI::Option* option = flag.takes_value() ? app.add_option(flag.names) : app.add_flag(flag.names);
  option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)->required(flag.required);
  if (flag.is_positional() && std::holds_alternative<std::vector<std::string>*>(flag.target)) {
    option->expected(1, -1)->allow_extra_args();
  }
  return option;
}

// kubectl takes -o=json, which CLI11 would read as the value "=json".
void drop_equals_after_short_flags(std::vector<std::string>& arguments) {
  for (std::string& argument : arguments) {
    if (argument.size() > 3 && argument[0] == '-' && argument[1] != '-' && argument[2] == '=') {
      argument.erase(2, 1);
    }
  }
}

}  // namespace

bool parse_arguments(const Description& command, std::vector<std::string> arguments) {
  CLI::App app;
  app.allow_extras();
  std::vector<const CLI::Option*> options;
  options.reserve(command.flags.size());
  for (const Flag& flag : command.flags) options.push_back(declare(app, flag));

  drop_equals_after_short_flags(arguments);
  std::ranges::reverse(arguments);  // As CLI11 wants them.
  try {
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  for (const std::string& extra : app.remaining()) {
    if (extra == "--") continue;
    throw UsageError((extra.starts_with('-') ? "unknown flag " : "unexpected argument ") + extra);
  }
  for (std::size_t i = 0; i < options.size(); ++i) {
    for (const std::string& value : options[i]->results()) command.flags[i].assign(value);
  }
  return true;
}

}  // namespace stowage::cli
