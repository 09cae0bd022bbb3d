#include "frontends/cli/output/explanation_output.h"
#include "frontends/cli/output/placement_output.h"

namespace stowage::cli {
namespace {

constexpr auto kOneLine = DocumentWriter::Layout::one_line;

void write_node_report(DocumentWriter& document, const Explanation::NodeReport& node) {
  document.open_map(kOneLine);
  document.field("name", node.name);
  document.field("feasible", node.feasible);
  if (!node.failures.empty()) {
    document.list("reasons", node.failures.front().reasons);
    document.key("failures").open_list();
    for (const Explanation::Failure& failure : node.failures) {
      document.open_map();
      document.field("plugin", failure.plugin);
      document.list("reasons", failure.reasons);
      document.field("unresolvable", failure.unresolvable);
      document.close();
    }
    document.close();
  }
  if (!node.scores.empty()) {
    document.field("total", node.total);
    document.key("scores").open_map();
    for (const Explanation::Score& score : node.scores) {
      document.field(score.plugin, score.normalised * score.weight);
    }
    document.close();
    document.key("rawScores").open_map();
    for (const Explanation::Score& score : node.scores) document.field(score.plugin, score.raw);
    document.close();
  }
  document.close();
}

void write_funnel(DocumentWriter& document, const Digest& digest) {
  document.key("funnel").open_list();
  for (const Digest::Stage& stage : digest.funnel) {
    document.open_map(kOneLine);
    document.field("plugin", stage.plugin);
    document.field("removed", stage.removed);
    document.field("left", stage.left);
    document.key("reasons").open_map();
    for (const Digest::Reason& reason : stage.reasons) document.field(reason.text, reason.nodes);
    document.close();
    document.close();
  }
  document.close();
}

void write_lack(DocumentWriter& document, const Digest::Lack& lack) {
  document.open_map();
  document.field("what", lack.what);
  document.field_unless_empty("requested", lack.requested);
  document.field_unless_empty("free", lack.free);
  document.field_unless_empty("missing", lack.missing);
  document.key("heldBy").open_list();
  for (const Digest::Holder& holder : lack.holders) {
    document.open_map();
    document.field("pod", holder.pod);
    document.field_unless_empty("amount", holder.amount);
    if (holder.nominated) document.field("nominated", true);
    document.close();
  }
  document.close();
  document.close();
}

}  // namespace

void write_explanation(DocumentWriter& document, const Explained& explained) {
  const Explanation& attempt = explained.attempt;
  write_row_fields(document, explained.row);
  document.key("tied").open_list(kOneLine);
  for (std::size_t i = 0; i < explained.digest.tied; ++i) {
    document.value(attempt.nodes[explained.digest.best[i]].name);
  }
  document.close();
  write_funnel(document, explained.digest);

  document.key("nearestMisses").open_list();
  for (const Digest::Miss& miss : explained.digest.misses) {
    document.open_map(kOneLine);
    document.field("node", attempt.nodes[miss.node].name);
    document.key("lacks").open_list();
    for (const Digest::Lack& lack : miss.lacks) write_lack(document, lack);
    document.close();
    document.close();
  }
  document.close();

  document.key("preemption").open_list();
  for (const Explanation::Candidate& candidate : attempt.preemption) {
    document.open_map(kOneLine);
    document.field("node", candidate.node);
    document.list("victims", candidate.victims);
    document.field("budgetViolations", candidate.budget_violations);
    document.close();
  }
  document.close();

  document.key("nodes").open_list();
  for (const Explanation::NodeReport& node : attempt.nodes) {
    if (explained.only_node == nullptr || explained.only_node == &node) write_node_report(document, node);
  }
  document.close();
}

}  // namespace stowage::cli
