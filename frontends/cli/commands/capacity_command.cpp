#include <absl/strings/str_split.h>

#include <algorithm>

#include "api/answers/questions.h"
#include "api/session/questions.h"
#include "frontends/cli/commands/cluster_command.h"
#include "frontends/cli/commands/cluster_commands.h"
#include "frontends/cli/output/cluster_capacity.h"
#include "frontends/cli/output/placement_output.h"
#include "frontends/cli/output/progress.h"

namespace stowage::cli {
namespace {

Report::Section share_table(std::string title, std::vector<Capacity::Share> shares, std::size_t most) {
  std::ranges::stable_sort(shares, std::greater(), &Capacity::Share::pods);
  Report::Section table = {.columns = {{std::move(title)}, {"PODS", true}}};
  if (shares.size() > most) {
    table.footer = fmt::format("And {} more. -o wide lists them.", shares.size() - most);
    shares.resize(most);
  }
  for (const Capacity::Share& share : shares) {
    table.rows.push_back({share.name.empty() ? "<none>" : share.name, std::to_string(share.pods)});
  }
  return table;
}

class CapacityCommand final : public ClusterCommand {
 public:
  CapacityCommand() : ClusterCommand("capacity") { apply_.as_one_set = true; }

  Description describe() override {
    return {
        .name = "capacity",
        .summary = "Count how many copies of a pod or a release fit",
        .details =
            "Places copies of everything in -f, a whole set at a time, until a set does not fit. Exits with "
            "1 only if the count is below --min, and with 3 if the answer is unknown.\n"
            "With --podspec it takes the flags of cluster-capacity and prints that tool's output.",
        .flags = with_question_flags({
            {"--max-limit", &max_limit_, "N", "Stop at this many. 0, the default, is no limit"},
            {"--min", &min_, "N", "Exit with 1 if fewer fit"},
            {"--group-by", &question_.group_by, "LABEL", "Count the pods for each value of this node label"},
            {"--exclude-nodes", &excluded_, "NAMES", "Leave these nodes out. Separate names by commas"},
            {"--podspec", &podspec_, "FILE", "As in cluster-capacity: one Pod, in place of -f"},
            {"--default-config", &config_path_, "FILE", "As in cluster-capacity: the same as --config"},
            {"--verbose", &verbose_, "", "As in cluster-capacity: more than the bare number"},
        }),
        .examples = {
            {"How many more of this pod fit in each zone?",
             "stowage capacity --state dump.json -f pod.yaml --group-by topology.kubernetes.io/zone"},
            {"Fail a pipeline unless there is room for three more copies of a release",
             "helm template ./chart | stowage capacity --state dump.json -f - --min 3"}}};
  }

  ExitCode run() override {
    if (podspec_.empty() == applied_paths_.empty())
      throw UsageError("give what to copy with either -f or --podspec");
    if (max_limit_ > 0 && min_ > max_limit_) throw UsageError("--min cannot be reached below --max-limit");
    if (max_limit_ > 0) question_.limit = max_limit_;
    if (!podspec_.empty()) return stand_in();
    load();
    note_excluded_nodes();
    ProgressBar bar("sets");
    question_.options = question_options(bar.control());
    const api::CapacityAnswer answer(cluster(), question_, min_);
    bar.wipe();
    return conclude(answer, {.report = [&] { return report(answer.capacity); },
                             .usage_after = [&] { return answer.capacity.usage; },
                             .state_after = [&] { return answer.capacity.state; }});
  }

 private:
  void note_excluded_nodes() {
    const std::vector<std::string> nodes = cluster().nodes();
    for (const std::string& list : excluded_) {
      for (std::string& name : std::vector<std::string>(absl::StrSplit(list, ',', absl::SkipEmpty()))) {
        // cluster-capacity lets a name pass that it does not know.
        if (!podspec_.empty() && !std::ranges::binary_search(nodes, name)) {
          warn("--exclude-nodes: the cluster has no node " + name);
        } else {
          question_.excluded_nodes.push_back(std::move(name));
        }
      }
    }
  }

  ExitCode stand_in() {
    if (is_html() || is_wide() || !question_.group_by.empty()) {
      throw UsageError(
          "--podspec prints what cluster-capacity does; use -f for -o html, -o wide or --group-by");
    }
    if (podspec_ == "-" && std::ranges::count(state_paths_, "-") > 0) {
      throw UsageError("standard input can be read only once");
    }
    adopt_.emplace_back("default-scheduler");  // That tool uses the first profile, whatever its name.
    const Options options = checked_options();
    const PodSpecFile file = read_podspec(podspec_, default_namespace(),
                                          model::Release(options.kubernetes_version, options.feature_gates));
    for (const std::string& warning : file.warnings) warn(warning);
    load(options);
    note_excluded_nodes();
    ProgressBar bar("sets");
    question_.options = question_options(bar.control());
    const Capacity answer = api::capacity_of_pod(cluster(), question_, file.pod);
    bar.wipe();
    if (answer.ended_by == Status::unknown) warn("the capacity is unknown: " + answer.message);
    if (answer.ended_by == Status::rejected) warn(answer.message);
    save_state([&] { return answer.state; });
    if (document_format()) {
      write_review_document(file.pod, answer, *document_format());
    } else {
      write_review_text(file.pod, answer, verbose_);
    }
    return exit_code(answer.sets < min_ ? ExitCode::unplaced : ExitCode::success);
  }

  Report::Text verdict(const Capacity& answer) const {
    const bool is_floor = answer.ended_by == Status::placed || answer.ended_by == Status::unknown;
    const bool one = answer.sets == 1;
    const std::string text = fmt::format(
        "{}{} {} of the {} {}{}.", is_floor ? "At least " : "", answer.sets, one ? "copy" : "copies",
        answer.pods_per_set == 1 ? "pod" : fmt::format("set of {} pods", answer.pods_per_set),
        one ? "fits" : "fit", answer.sets < min_ ? fmt::format(", fewer than the {} needed", min_) : "");
    if (answer.ended_by == Status::unknown) return {text, Colour::yellow};
    return {text, answer.sets < std::max<std::int64_t>(min_, 1) ? Colour::red : Colour::green};
  }

  Report report(const Capacity& answer) const {
    Report report = {.verdict = verdict(answer)};
    if (answer.quota_allows) {
      report.summary.push_back(fmt::format("A ResourceQuota allows only {}.", *answer.quota_allows));
    }
    const std::size_t most = is_wide() || verbose_ ? std::string::npos : 20;
    report.sections.push_back(share_table(question_.group_by, answer.groups, most));
    if (question_.group_by.empty() || is_wide())
      report.sections.push_back(share_table("NODE", answer.nodes, most));
    if (answer.ended_by != Status::placed) {
      const std::string heading = fmt::format("{} is {}", answer.pod, to_string(answer.ended_by));
      report.sections.push_back(
          {.title = "In the next copy",
           .notes = {{{heading, colour_of(answer.ended_by)}, message_lines(answer.message)}}});
    }
    return report;
  }

  CapacityQuestion question_;
  std::vector<std::string> excluded_;
  std::string podspec_;
  std::int64_t max_limit_ = 0;
  std::int64_t min_ = 0;
  bool verbose_ = false;
};

}  // namespace

std::unique_ptr<Command> make_capacity_command() { return std::make_unique<CapacityCommand>(); }

}  // namespace stowage::cli
