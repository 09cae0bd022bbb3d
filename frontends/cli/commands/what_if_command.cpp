#include <unistd.h>

#include <algorithm>

#include "api/json/questions.h"
#include "frontends/cli/commands/cluster_command.h"
#include "frontends/cli/commands/cluster_commands.h"
#include "frontends/cli/output/progress.h"
#include "frontends/cli/output/what_if_output.h"

namespace stowage::cli {
namespace {

class WhatIfCommand final : public ClusterCommand {
 public:
  WhatIfCommand() : ClusterCommand("what-if") {}

  Description describe() override {
    return {
        .name = "what-if",
        .summary = "Drain, delete or add nodes, and see whether the pods still fit",
        .details =
            "Changes a copy of the cluster, then places the displaced pods and those from -f. Exits with 0 "
            "if "
            "all of them have a node, 1 if some pod has none, and 3 if some answer is unknown.",
        .flags = with_question_flags({
            {"--drain", &question_.drained.names, "NODE", "Move its pods and cordon it; may be repeated"},
            {"--drain-selector", &question_.drained.selectors, "LABELS", "Drain the nodes that match"},
            {"--delete", &question_.deleted.names, "NODE", "Move its pods and remove it; may be repeated"},
            {"--delete-selector", &question_.deleted.selectors, "LABELS", "Delete the nodes that match"},
            {"--add-nodes-like", &like_, "NODE", "Add copies of this node, or of the one in this file"},
            {"--count", &count_, "N", "How many to add: 1 by default, or auto for as few as are enough"},
            {"--fail-each", &label_, "LABEL", "Ask once for each value of this label, deleting those nodes"},
        }),
        .examples = {
            {"Can this rack be drained?", "stowage what-if --state dump.json --drain-selector rack=r12"},
            {"What if a zone fails?",
             "stowage what-if --state dump.json --fail-each topology.kubernetes.io/zone"},
            {"How many nodes does this release need?",
             "stowage what-if --state dump.json -f release.yaml --add-nodes-like node-7 --count auto"}}};
  }

  ExitCode run() override {
    check_flags();
    load();
    if (!like_.empty()) find_pattern();
    return label_.empty() ? ask_once() : ask_for_each();
  }

 private:
  void check_flags() {
    if (!count_.empty() && like_.empty()) throw UsageError("--count needs --add-nodes-like");
    if (count_ == "auto") {
      if (!label_.empty()) throw UsageError("--fail-each needs a fixed --count");
      question_.count.reset();
    } else if (!count_.empty()) {
      Flag{.names = "--count", .target = &question_.count, .max = 1'000'000}.assign(count_);
    }
    const auto is_empty = [](const WhatIfQuestion::Nodes& nodes) {
      return nodes.names.empty() && nodes.selectors.empty();
    };
    if (is_empty(question_.drained) && is_empty(question_.deleted) && like_.empty() && label_.empty() &&
        applied_paths_.empty()) {
      throw UsageError("name a change, such as --drain, --delete, --add-nodes-like or --fail-each");
    }
  }

  void find_pattern() {
    if (std::ranges::binary_search(cluster().nodes(), like_)) {
      question_.like_node = like_;
    } else if (like_ == "-" || access(like_.c_str(), F_OK) == 0) {
      question_.like_input = Input::from_path(like_);
    } else {
      throw std::runtime_error(fmt::format("--add-nodes-like: {} is neither a node nor a file", like_));
    }
  }

  void ask(std::string_view unit, const std::function<void()>& question) {
    ProgressBar bar(unit);
    question_.options = question_options(bar.control());
    timed(question);
  }

  ExitCode ask_once() {
    ask("pods", [&] { answer_ = what_if(cluster(), question_); });
    const Tally covered = tally(answer_.pods, answer_.displaced_from.size());
    for (const std::string& warning : answer_.warnings) warn(warning);
    warn_of_unknown(answer_.pods.count(Status::unknown));
    print({.fields = [&](kube::JsonWriter& json) { api::add_what_if_fields(json, answer_, like_); },
           .report = [&] { return what_if_report(answer_, covered, like_, is_wide()); },
           .usage_after = [&] { return answer_.usage; }});
    return covered.exit_code();
  }

  ExitCode ask_for_each() {
    std::vector<Scenario> scenarios;
    ask("scenarios", [&] { scenarios = fail_each(cluster(), label_, question_); });
    Tally worst;
    for (const Scenario& scenario : scenarios) {
      worst.unplaced = std::max(worst.unplaced, scenario.unplaced);
      worst.unknown = std::max(worst.unknown, scenario.unknown);
    }
    warn_of_unknown(worst.unknown);
    print({.fields = [&](kube::JsonWriter& json) { api::add_scenario_rows(json, scenarios); },
           .report = [&] { return scenarios_report(scenarios, label_, is_wide()); }});
    return worst.exit_code();
  }

  WhatIfQuestion question_;
  std::string like_;
  std::string count_;
  std::string label_;
  WhatIf answer_;
};

}  // namespace

std::unique_ptr<Command> make_what_if_command() { return std::make_unique<WhatIfCommand>(); }

}  // namespace stowage::cli
