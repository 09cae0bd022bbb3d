#include "api/answers/questions.h"
#include "frontends/cli/commands/cluster_command.h"
#include "frontends/cli/commands/cluster_commands.h"
#include "frontends/cli/output/usage_output.h"

namespace stowage::cli {
namespace {

class UsageCommand final : public ClusterCommand {
 public:
  UsageCommand() : ClusterCommand("usage") {}

  Description describe() override {
    return {.name = "usage",
            .summary = "Show how full the nodes are, and how much of the rest a typical pod could use",
            .details = "It counts requests, and places nothing.",
            .flags = with_shared_flags(
                {}, {"--filename", "--namespace", "--selector", "--replace", "--hpa", "--kinds",
                     "--ignore-kind", "--save-state", "--adopt", "--seed", "--no-cache"}),
            .examples = {{"How full is each node?", "stowage usage --state dump.json -o wide"}}};
  }

  ExitCode run() override {
    load();
    const api::UsageAnswer answer(cluster());
    return conclude(answer, {.report = [&] { return usage_report(answer.usage, detail()); }});
  }
};

}  // namespace

std::unique_ptr<Command> make_usage_command() { return std::make_unique<UsageCommand>(); }

}  // namespace stowage::cli
