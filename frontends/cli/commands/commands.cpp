#include "frontends/cli/commands/commands.h"

#include "frontends/cli/commands/cluster_commands.h"
#include "frontends/cli/commands/completion_command.h"
#include "frontends/cli/commands/live_commands.h"
#include "frontends/cli/commands/perf_command.h"

namespace stowage::cli {

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  commands.push_back(make_place_command());
  commands.push_back(make_explain_command());
  commands.push_back(make_capacity_command());
  commands.push_back(make_what_if_command());
  commands.push_back(make_plan_command());
  commands.push_back(make_usage_command());
  commands.push_back(make_compare_command());
  commands.push_back(make_snapshot_command());
  commands.push_back(make_serve_command());
  commands.push_back(make_pipe_command());
  commands.push_back(make_perf_command());
  commands.push_back(make_completion_command());
  return commands;
}

}  // namespace stowage::cli
