#include <unistd.h>

#include <algorithm>

#include "api/answers/questions.h"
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
        .summary = "Drain, delete, fail or add nodes, and see whether the pods still fit",
        .details =
            "Changes a copy of the cluster, then places the replacements of the displaced pods and the pods "
            "from -f. Exits with 0 if all of them have a node and every drain and rollout ends, 1 if not, "
            "and 3 if some answer is unknown.",
        .flags = with_question_flags({
            {"--drain", &question_.drained.names, "NODE", "Cordon it and evict its pods; may be repeated"},
            {"--drain-selector", &question_.drained.selectors, "LABELS", "Drain the nodes that match"},
            {"--delete", &question_.deleted.names, "NODE", "Remove it with its pods; may be repeated"},
            {"--delete-selector", &question_.deleted.selectors, "LABELS", "Delete the nodes that match"},
            {"--fail", &question_.failed.names, "NODE", "Make it unreachable; may be repeated"},
            {"--fail-selector", &question_.failed.selectors, "LABELS", "Fail the nodes that match"},
            {"--add-nodes-like", &likes_, "NODE",
             "Add copies of this node, or of the one in this file; may be repeated"},
            {"--count", &count_, "N", "How many of each: 1 by default, or auto for as few as are enough"},
            {"--fail-each", &label_, "LABEL",
             "Ask for each value of this label, deleting and failing those nodes"},
            {"--fail-as", &fail_as_, "HOW", "With --fail-each, ask only one of the two: delete or outage"},
            fixes_flag(),
        }),
        .examples = {
            {"Can this rack be drained?", "stowage what-if --state dump.json --drain-selector rack=r12"},
            {"What if a zone fails?",
             "stowage what-if --state dump.json --fail-each topology.kubernetes.io/zone"},
            {"How many more nodes survive the loss of any one?",
             "stowage what-if --state dump.json --fail-each kubernetes.io/hostname --add-nodes-like node-7 "
             "--count auto"},
            {"How many nodes does this release need?",
             "stowage what-if --state dump.json -f release.yaml --add-nodes-like node-7 --count auto"}}};
  }

  ExitCode run() override {
    check_flags();
    load();
    for (const std::string& like : likes_) question_.more_likes.push_back(find_pattern(like));
    return label_.empty() ? ask_once() : ask_for_each();
  }

 private:
  void check_flags() {
    if (!count_.empty() && likes_.empty()) throw UsageError("--count needs --add-nodes-like");
    if (count_ == "auto") {
      question_.count.reset();
    } else if (!count_.empty()) {
      Flag{.names = "--count", .target = &question_.count, .max = 1'000'000}.assign(count_);
    }
    for (const std::string& like : likes_) {
      if (std::ranges::count(likes_, like) > 1)
        throw UsageError("--add-nodes-like names " + like + " twice: use --count");
    }
    if (!fail_as_.empty()) {
      if (label_.empty()) throw UsageError("--fail-as needs --fail-each");
      if (fail_as_ != "delete" && fail_as_ != "outage") throw UsageError("--fail-as is delete or outage");
      question_.fail_as = fail_as_ == "delete" ? FailAs::deletion : FailAs::outage;
    }
    if (seeks_fixes_ && !label_.empty()) throw UsageError("--fixes needs a question that has one outcome");
    const auto is_empty = [](const WhatIfQuestion::Nodes& nodes) {
      return nodes.names.empty() && nodes.selectors.empty();
    };
    if (is_empty(question_.drained) && is_empty(question_.deleted) && is_empty(question_.failed) &&
        likes_.empty() && label_.empty() && applied_paths_.empty()) {
      throw UsageError("name a change, such as --drain, --delete, --fail, --add-nodes-like or --fail-each");
    }
  }

  WhatIfQuestion::Like find_pattern(const std::string& like) {
    if (std::ranges::binary_search(cluster().nodes(), like)) return {.node = like};
    if (like == "-" || access(like.c_str(), F_OK) == 0) return {.input = Input::from_path(like)};
    throw std::runtime_error(fmt::format("--add-nodes-like: {} is neither a node nor a file", like));
  }

  ExitCode ask_once() {
    ProgressBar bar("pods");
    question_.options = question_options(bar.control());
    answer_.emplace(cluster(), question_, seeks_fixes_);
    bar.wipe();
    return conclude(*answer_, {.report = [&] { return what_if_report(*answer_, detail()); },
                               .usage_after = [&] { return answer_->outcome.usage; },
                               .state_after = [&] { return answer_->outcome.state; }});
  }

  ExitCode ask_for_each() {
    ProgressBar bar("scenarios");
    question_.options = question_options(bar.control());
    const api::FailuresAnswer answer(cluster(), question_, label_);
    bar.wipe();
    return conclude(answer, {.report = [&] { return failures_report(answer, label_, detail()); }});
  }

  WhatIfQuestion question_;
  std::vector<std::string> likes_;
  std::string count_;
  std::string label_;
  std::string fail_as_;
  std::optional<api::WhatIfAnswer> answer_;
};

}  // namespace

std::unique_ptr<Command> make_what_if_command() { return std::make_unique<WhatIfCommand>(); }

}  // namespace stowage::cli
