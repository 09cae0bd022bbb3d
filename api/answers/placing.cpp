#include "api/answers/placing.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "api/answers/abridged.h"
#include "api/json/explanation.h"
#include "api/json/placements.h"
#include "api/json/triage.h"
#include "api/json/workloads.h"
#include "api/session/questions.h"
#include "controllers/cluster/supervisor.h"

namespace stowage::api {
namespace {

Placements place_to_the_end(Session& cluster, const Placing& placing, const std::string& explained = {}) {
  Placements rows = cluster.place(placing.batch, {.explain = explained, .control = placing.control});
  if (rows.stopped()) throw controllers::stopped_error();
  return rows;
}

// `before` is the pod as it was loaded. A rollout may have made another of its name since.
Placement row_named(const Placements& rows, const std::string& pod, const std::optional<PodInfo>& before) {
  std::vector<std::string> alike;
  for (const Placement& row : rows) {
    const std::string name = row.pod.str();
    if (name == pod) return row;
    if (name.starts_with(pod) || row.pod.name == pod.substr(pod.find('/') + 1)) alike.push_back(name);
  }
  if (before && !before->waiting) {
    throw Error(Error::Code::conflict, fmt::format("pod {} does not wait for a node: it {}", pod,
                                                   before->node.empty() ? "has ended or is being deleted"
                                                                        : "is on " + before->node));
  }
  constexpr std::size_t kMostAlike = 3;
  throw Error(Error::Code::not_found,
              fmt::format("no pod {} waits for a node; {}", pod,
                          alike.empty() ? "'place -o wide' lists those that do"
                                        : "these do: " + abridged(alike, kMostAlike)));
}

}  // namespace

PlaceAnswer::PlaceAnswer(Session& cluster, const Placing& placing, bool seeks_fixes) {
  timed([&] {
    if (seeks_fixes) {
      triage.fixes = find_fixes(
          cluster,
          {.options = {
               .batch = placing.batch, .with_pending = true, .preempt = true, .control = placing.control}});
    }
    rows = place_to_the_end(cluster, placing);
  });
  covered = tally(rows, placing.has_applied_input ? 0 : rows.size());
  triage.causes = causes_in(rows);
  verdict = covered.exit_code();
  warn(rows.warnings());
  warn_of_unknown(rows.count(Status::unknown));
  if (placing.has_applied_input && covered.pods + covered.workloads == 0)
    warnings.emplace_back("nothing in -f makes a pod that waits for a node");
  warn(triage.fixes.warnings);
}

void PlaceAnswer::add_fields(kube::JsonWriter& json) const {
  add_causes(json, triage, rows);
  add_pod_rows(json, rows);
  add_workload_rows(json, rows.workloads(), triage.fixes);
}

ExplainAnswer::ExplainAnswer(Session& cluster, const Placing& placing, const Question& question) {
  const std::optional<PodInfo> before = cluster.find_pod(question.pod);
  if (!question.node.empty() && !std::ranges::binary_search(cluster.nodes(), question.node))
    throw Error(Error::Code::not_found, "the cluster has no node " + question.node);
  timed([&] { rows_ = place_to_the_end(cluster, placing, question.pod); });

  row = row_named(rows_, question.pod, before);
  const bool fitted = row.status == Status::placed && row.victims.empty();
  digest = stowage::digest(attempt(), fitted && question.node.empty() ? 0 : question.misses, question.node);
  const auto node = std::ranges::find(attempt().nodes, question.node, &Explanation::NodeReport::name);
  if (node != attempt().nodes.end()) only_node = &*node;
  if (!row.gang.empty()) {
    for (const Placement& other : rows_) {
      if (other.gang == row.gang && other.pod.ns == row.pod.ns) gang.push_back(other);
    }
  }
  Tally covered = tally(rows_, 0);
  if (!placing.has_applied_input) covered.add(row.status);
  verdict = covered.exit_code();
  warn(rows_.warnings());
  warn_of_unknown(rows_.count(Status::unknown));
}

void ExplainAnswer::add_fields(kube::JsonWriter& json) const {
  std::span nodes(attempt().nodes);
  if (only_node != nullptr) nodes = {only_node, 1};
  add_row_fields(json, row);
  add_digest_fields(json, digest, attempt());
  add_attempt_fields(json, attempt(), nodes, ScoreForm::by_plugin);
}

}  // namespace stowage::api
