#include "api/answers/placing.h"
#include "frontends/cli/commands/cluster_command.h"
#include "frontends/cli/commands/cluster_commands.h"
#include "frontends/cli/output/placement_output.h"
#include "frontends/cli/output/progress.h"

namespace stowage::cli {
namespace {

class PlaceCommand final : public ClusterCommand {
 public:
  PlaceCommand() : ClusterCommand("place") {}

  Description describe() override {
    return {.name = "place",
            .summary = "Say which node each waiting pod gets, or why it gets none",
            .details =
                "Places the state's pending pods, and rolls out -f as Kubernetes' controllers would. No "
                "cluster is changed.\n"
                "Exits with 0 if every pod from -f has a node and every rollout ends, 1 if some pod has none "
                "or some workload is stuck, 2 on bad input, and 3 "
                "if some answer is unknown. Without -f, this covers every waiting pod.",
            .flags = with_shared_flags({fixes_flag()}),
            .examples = {
                {"Will this release fit?",
                 "helm template ./chart | stowage place --state dump.json -n shop -f -"},
                {"Why are pods pending, and what would help?", "stowage place --state dump.json --fixes"},
                {"Make a page for a ticket",
                 "stowage place --state dump.json -f release.yaml -o html > report.html"}}};
  }

  ExitCode run() override {
    load();
    answer_.emplace(cluster(), placing(ProgressBar("pods").control()), seeks_fixes_);
    return conclude(*answer_, {.report = [&] { return report(answer_->covered); },
                               .usage_after = [&] { return usage(cluster()); },
                               .state_after = [&] { return saved_state(cluster()); }});
  }

 private:
  Report report(const Tally& covered) const {
    const std::size_t pending = answer_->rows.size() - covered.pods;
    Report report = {.verdict = {sentence_on(covered, pending > 0 ? " from -f" : ""), colour_of(covered)}};
    if (const std::size_t unchanged = covered.unchanged_workloads; unchanged > 0) {
      report.summary.push_back(fmt::format("{} of {} {} unchanged.", unchanged,
                                           counted(covered.workloads, "workload"),
                                           unchanged == 1 ? "is" : "are"));
    }
    if (pending > 0) report.summary.push_back(describe_pending(pending, covered));
    add_placement_sections(report, answer_->rows, answer_->triage, detail());
    return report;
  }

  // The state's own pods share the table with those from -f, but are no part of the verdict.
  std::string describe_pending(std::size_t pending, const Tally& covered) const {
    const std::size_t left = answer_->rows.size() - answer_->rows.count(Status::placed) - covered.unplaced;
    const std::string before =
        fmt::format("{} {} pending before", counted(pending, "other pod"), pending == 1 ? "was" : "were");
    if (left == 0) return fmt::format("{}, and {} a node.", before, pending == 1 ? "gets" : "get");
    const std::string which = left < pending ? fmt::format("{} of them ", left) : "";
    return fmt::format("{}, and {}still {} no node.", before, which, left == 1 ? "has" : "have");
  }

  std::optional<api::PlaceAnswer> answer_;
};

}  // namespace

std::unique_ptr<Command> make_place_command() { return std::make_unique<PlaceCommand>(); }

}  // namespace stowage::cli
