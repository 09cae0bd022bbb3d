#include <algorithm>

#include "api/json/explanation.h"
#include "api/json/placements.h"
#include "frontends/cli/commands/cluster_command.h"
#include "frontends/cli/commands/cluster_commands.h"
#include "frontends/cli/output/explanation_output.h"
#include "frontends/cli/output/placement_output.h"
#include "frontends/cli/output/progress.h"

namespace stowage::cli {
namespace {

void add_explained_fields(kube::JsonWriter& json, const Explained& explained) {
  std::span nodes(explained.attempt.nodes);
  if (explained.only_node != nullptr) nodes = {explained.only_node, 1};
  api::add_row_fields(json, explained.row);
  api::add_digest_fields(json, explained.digest, explained.attempt);
  api::add_attempt_fields(json, explained.attempt, nodes, api::ScoreForm::by_plugin);
}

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
              .target = &pod_,
              .value = "NAMESPACE/POD",
              .help = "A pod that waits for a node. Without a namespace, that of -n",
              .required = true},
             {"--node", &node_, "NAME", "Show every rule that this node fails, or its scores"}}),
        .examples = {{"Why is this pod pending?", "stowage explain ml/train-0 --state dump.json"},
                     {"Why not that node?", "stowage explain ml/train-0 --state dump.json --node gpu-3"}}};
  }

  ExitCode run() override {
    if (pod_.find('/') == std::string::npos) pod_ = default_namespace() + "/" + pod_;
    load();
    before_ = cluster().find_pod(pod_);
    if (!node_.empty() && !std::ranges::binary_search(cluster().nodes(), node_)) {
      throw std::runtime_error("the cluster has no node " + node_);
    }
    timed([&] {
      rows_ = cluster().place(batch(), {.explain = pod_, .control = ProgressBar("pods").control()});
    });

    const Explained explained = gather();
    for (const std::string& warning : rows_.warnings()) warn(warning);
    warn_of_unknown(rows_.count(Status::unknown));
    print({.fields = [&](kube::JsonWriter& json) { add_explained_fields(json, explained); },
           .report = [&] { return explanation_report(explained, is_wide()); },
           .usage_after = [&] { return usage(cluster()); },
           .state_after = [&] { return saved_state(cluster()); }});
    Tally covered = tally(rows_, 0);
    if (applied_paths_.empty()) covered.add(explained.row.status);
    return exit_code(covered.exit_code());
  }

 private:
  Placement find_row() const {
    std::vector<std::string> alike;
    for (const Placement& row : rows_) {
      const std::string name = row.pod.str();
      if (name == pod_) return row;
      if (name.starts_with(pod_) || row.pod.name == pod_.substr(pod_.find('/') + 1)) alike.push_back(name);
    }
    if (before_ && !before_->waiting) {
      throw std::runtime_error(
          fmt::format("pod {} does not wait for a node: it {}", pod_,
                      before_->node.empty() ? "has ended or is being deleted" : "is on " + before_->node));
    }
    throw std::runtime_error(fmt::format(
        "no pod {} waits for a node; {}", pod_,
        alike.empty() ? "'place -o wide' lists those that do" : "these do: " + abridged(alike, 3)));
  }

  Explained gather() const {
    const Explanation& attempt = rows_.explanation() != nullptr ? *rows_.explanation() : no_attempt_;
    Explained explained = {.row = find_row(), .attempt = attempt, .only_node = nullptr};
    const bool fitted = explained.row.status == Status::placed && explained.row.victims.empty();
    const std::size_t misses = is_wide() ? 10 : 3;
    explained.digest = digest(attempt, fitted && node_.empty() ? 0 : misses, node_);
    const auto node = std::ranges::find(attempt.nodes, node_, &Explanation::NodeReport::name);
    if (node != attempt.nodes.end()) explained.only_node = &*node;
    if (explained.row.gang.empty()) return explained;
    for (const Placement& row : rows_) {
      if (row.gang == explained.row.gang && row.pod.ns == explained.row.pod.ns) explained.gang.push_back(row);
    }
    return explained;
  }

  std::string pod_;
  std::string node_;
  std::optional<PodInfo> before_;  // A rollout may make another of its name.
  Placements rows_;
  Explanation no_attempt_;
};

}  // namespace

std::unique_ptr<Command> make_explain_command() { return std::make_unique<ExplainCommand>(); }

}  // namespace stowage::cli
