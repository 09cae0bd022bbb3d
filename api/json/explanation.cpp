#include "api/json/explanation.h"

#include <cstddef>

namespace stowage::api {
namespace {

void add_scores(kube::JsonWriter& json, const Explanation::NodeReport& node, ScoreForm form) {
  if (form == ScoreForm::rows) {
    json.add_rows("scores", node.scores, [&](const Explanation::Score& score) {
      json.add("plugin", score.plugin).add("raw", score.raw);
      json.add("normalised", score.normalised).add("weight", score.weight);
    });
    return;
  }
  json.key("scores").open_map();
  for (const Explanation::Score& score : node.scores) json.add(score.plugin, score.normalised * score.weight);
  json.close().key("rawScores").open_map();
  for (const Explanation::Score& score : node.scores) json.add(score.plugin, score.raw);
  json.close();
}

void add_node_report_fields(kube::JsonWriter& json, const Explanation::NodeReport& node, ScoreForm form) {
  json.add("name", node.name).add("feasible", node.feasible);
  if (!node.failures.empty()) {
    json.add_rows("failures", node.failures, [&](const Explanation::Failure& failure) {
      json.add("plugin", failure.plugin).add_list("reasons", failure.reasons);
      json.add("unresolvable", failure.unresolvable);
    });
    json.add_list("reasons", node.failures.front().reasons);
  }
  if (!node.scores.empty()) add_scores(json, node, form);
  if (!node.scores.empty() || node.total != 0) json.add("total", node.total);
}

void add_lack_fields(kube::JsonWriter& json, const Digest::Lack& lack) {
  json.add("what", lack.what).add_unless_empty("requested", lack.requested);
  json.add_unless_empty("free", lack.free).add_unless_empty("missing", lack.missing);
  json.add_rows("heldBy", lack.holders, [&](const Digest::Holder& holder) {
    json.add("pod", holder.pod).add_unless_empty("amount", holder.amount);
    json.add_unless_empty("nominated", holder.nominated);
  });
}

}  // namespace

void add_outcome_fields(kube::JsonWriter& json, const Explanation& attempt) {
  json.add("pod", attempt.pod).add("status", to_string(attempt.status));
  json.add_unless_empty("node", attempt.node).add_unless_empty("message", attempt.message);
}

void add_attempt_fields(kube::JsonWriter& json, const Explanation& attempt,
                        std::span<const Explanation::NodeReport> nodes, ScoreForm form) {
  json.add_list("filters", attempt.filters);
  json.add_rows("preemption", attempt.preemption, [&](const Explanation::Candidate& candidate) {
    json.add("node", candidate.node).add_list("victims", candidate.victims);
    json.add("budgetViolations", candidate.budget_violations);
  });
  json.add_rows("nodes", nodes,
                [&](const Explanation::NodeReport& node) { add_node_report_fields(json, node, form); });
}

void add_digest_fields(kube::JsonWriter& json, const Digest& digest, const Explanation& attempt) {
  json.add_list("tied", std::span(digest.best).first(digest.tied),
                [&](std::size_t node) { return std::string_view(attempt.nodes[node].name); });
  json.add_rows("funnel", digest.funnel, [&](const Digest::Stage& stage) {
    json.add("plugin", stage.plugin).add("removed", stage.removed).add("left", stage.left);
    json.key("reasons").open_map();
    for (const Digest::Reason& reason : stage.reasons) json.add(reason.text, reason.nodes);
    json.close();
  });
  json.add_rows("nearestMisses", digest.misses, [&](const Digest::Miss& miss) {
    json.add("node", attempt.nodes[miss.node].name);
    json.add_rows("lacks", miss.lacks, [&](const Digest::Lack& lack) { add_lack_fields(json, lack); });
  });
}

}  // namespace stowage::api
