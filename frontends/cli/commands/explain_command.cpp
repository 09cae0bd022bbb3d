#include "api/answers/placing.h"
#include "frontends/cli/commands/cluster_command.h"
#include "frontends/cli/commands/cluster_commands.h"
#include "frontends/cli/output/explanation_output.h"
#include "frontends/cli/output/progress.h"

namespace stowage::cli {
namespace {

class ExplainCommand final : public ClusterCommand {
 public:
  ExplainCommand() : ClusterCommand("explain") {}

  Description describe() override {
    return {
        .name = "explain",
        .summary = "Show one pod's last attempt: its scores, or what kept it off each node",
        .details =
            "Takes the input of place and makes the same run. It exits as place does, except that "
            "without -f the code covers only this pod.",
        .flags = with_shared_flags(
            {{.names = "pod",
              .target = &question_.pod,
              .value = "NAMESPACE/POD",
              .help = "A pod that waits for a node. Without a namespace, that of -n",
              .required = true},
             {"--node", &question_.node, "NAME", "Show every rule that this node fails, or its scores"}}),
        .examples = {{"Why is this pod pending?", "stowage explain ml/train-0 --state dump.json"},
                     {"Why not that node?", "stowage explain ml/train-0 --state dump.json --node gpu-3"}}};
  }

  ExitCode run() override {
    if (question_.pod.find('/') == std::string::npos)
      question_.pod = default_namespace() + "/" + question_.pod;
    if (is_wide()) question_.misses = 10;
    load();
    answer_.emplace(cluster(), placing(ProgressBar("pods").control()), question_);
    return conclude(*answer_, {.report = [&] { return explanation_report(*answer_, is_wide()); },
                               .usage_after = [&] { return usage(cluster()); },
                               .state_after = [&] { return saved_state(cluster()); }});
  }

 private:
  api::ExplainAnswer::Question question_;
  std::optional<api::ExplainAnswer> answer_;
};

}  // namespace

std::unique_ptr<Command> make_explain_command() { return std::make_unique<ExplainCommand>(); }

}  // namespace stowage::cli
