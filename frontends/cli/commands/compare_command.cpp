#include <algorithm>

#include "api/json/comparison.h"
#include "frontends/cli/commands/cluster_command.h"
#include "frontends/cli/commands/cluster_commands.h"
#include "frontends/cli/output/comparison_output.h"
#include "frontends/cli/output/progress.h"
#include "questions/comparison.h"

namespace stowage::cli {
namespace {

// The workloads of this status, by name.
std::vector<std::string> workloads_that_are(WorkloadStatus status, const Placements& rows) {
  std::vector<std::string> names;
  for (const WorkloadResult& workload : rows.workloads()) {
    if (workload.status == status) names.push_back(workload.str());
  }
  std::ranges::sort(names);
  return names;
}

bool has_unknown(const Placements& rows) {
  return rows.count(Status::unknown) > 0 || !workloads_that_are(WorkloadStatus::unknown, rows).empty();
}

class CompareCommand final : public ClusterCommand, api::Answer {
 public:
  CompareCommand() : ClusterCommand("compare") {}

  Description describe() override {
    return {
        .name = "compare",
        .summary = "Show what another release or configuration would change",
        .details =
            "Runs place twice on the same input, and lists the pods whose node or verdict differs, each with "
            "the plugin that made the difference. What no --to flag names is the same in both runs.\n"
            "Exits with 1 if a pod that fitted no longer does, 2 on bad input, and 3 if some answer is "
            "unknown.",
        .flags = with_shared_flags(
            {{"--to-version", &to_version_, "VERSION", "The release of the second run"},
             {"--to-config", &to_config_path_, "FILE", "The KubeSchedulerConfiguration of the second run"},
             {"--to-feature-gates", &to_gates_, "GATES",
              "The gates of the second run, in place of --feature-gates"}}),
        .examples = {
            {"What will the upgrade change?",
             "stowage compare --state dump.json -f release.yaml --kubernetes-version auto --to-version 1.36"},
            {"What if we pack nodes tightly?",
             "stowage compare --state dump.json -f release.yaml --to-config packing.yaml"}}};
  }

  ExitCode run() override {
    if (to_version_.empty() && to_config_path_.empty() && !to_gates_) {
      throw UsageError("say what to compare with: --to-version, --to-config or --to-feature-gates");
    }
    if (to_config_path_ == "-") throw UsageError("--to-config takes a file, not standard input");
    loads_again_ = true;
    from_.options = checked_options();
    to_.options = second_options();
    timed([&] { compare(); });

    warn_of_unknown(std::max(from_.rows.count(Status::unknown), to_.rows.count(Status::unknown)));
    for (const std::string& workload : newly_stuck())
      warnings.push_back(workload + " is stuck only in the second run");
    if (std::ranges::any_of(compared_.changes, &questions::ChangedPod::is_lost) || !newly_stuck().empty())
      verdict = ExitCode::unplaced;
    if (has_unknown(from_.rows) || has_unknown(to_.rows)) verdict = ExitCode::unknown;
    return conclude(*this, {.report = [&] { return comparison_report(compared_, is_wide()); }});
  }

 private:
  struct Run {
    Options options;
    std::string version;
    Placements rows;
  };

  Options second_options() {
    Options options = from_.options;
    if (!to_version_.empty()) options.kubernetes_version = resolved_version(to_version_);
    if (to_gates_) options.feature_gates = *to_gates_;
    if (!to_config_path_.empty()) set_configuration(options, to_config_path_);
    return options;
  }

  Placements place_with(const Options& options, PlaceOptions asked) {
    load(options);
    ProgressBar bar("pods");
    asked.control = bar.control();
    return cluster().place(batch(), asked);
  }

  void compare() {
    // The first run comes last, so that its cluster is the one that the answer is labelled with.
    for (Run* run : {&to_, &from_}) {
      run->rows = place_with(run->options, {});
      run->version = cluster().kubernetes_version();
      Answer::warn(run->rows.warnings());
    }
    compared_ = {in_words(from_), in_words(to_), from_.rows.size(),
                 questions::changed_pods(from_.rows, to_.rows)};
    compared_.pods +=
        std::ranges::count_if(compared_.changes, [](const auto& change) { return !change.from; });
    if (compared_.changes.empty()) return;
    // Only now is it known which pods to explain, and on which nodes. The runs are repeatable.
    const PlaceOptions explaining{.explain_on = questions::nodes_to_explain(compared_.changes)};
    const Placements after = place_with(to_.options, explaining);
    const Placements before = place_with(from_.options, explaining);
    questions::find_causes(compared_.changes, before.explanations(), after.explanations());
  }

  std::vector<std::string> newly_stuck() const {
    std::vector<std::string> names;
    std::ranges::set_difference(workloads_that_are(WorkloadStatus::stuck, to_.rows),
                                workloads_that_are(WorkloadStatus::stuck, from_.rows),
                                std::back_inserter(names));
    return names;
  }

  static std::string in_words(const Run& run) {
    const Options& options = run.options;
    std::string words =
        "Kubernetes " + (options.kubernetes_version.empty() ? run.version : options.kubernetes_version);
    if (!options.feature_gates.empty()) words += ", " + options.feature_gates;
    return options.configuration.empty() ? words : words + ", " + options.configuration_name;
  }

  void add_fields(kube::JsonWriter& json) const override {
    api::add_changed_pods(json, compared_.changes);
    json.add_list("newlyStuck", newly_stuck())
        .add("compared", compared_.pods)
        .add("toKubernetesVersion", to_.version);
  }

  std::string to_version_;
  std::string to_config_path_;
  std::optional<std::string> to_gates_;
  Run from_;
  Run to_;
  Compared compared_;
};

}  // namespace

std::unique_ptr<Command> make_compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace stowage::cli
