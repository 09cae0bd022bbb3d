#include <algorithm>

#include "frontends/cli/output/explanation_output.h"
#include "frontends/cli/output/placement_output.h"

namespace stowage::cli {
namespace {

using NodeReport = Explanation::NodeReport;

// How much of each list a report shows.
struct Extent {
  std::size_t nodes;
  std::size_t names;
};
constexpr Extent kBrief = {.nodes = 3, .names = 4};
constexpr Extent kWhole = {.nodes = 10, .names = std::string::npos};

Report::Text explained_verdict(const Placement& row) {
  const std::string pod = row.pod.str();
  if (row.status != Status::placed)
    return {fmt::format("{} is {}.", pod, to_string(row.status)), colour_of(row.status)};
  const std::string evicting =
      row.victims.empty() ? "" : fmt::format(", by evicting {}", counted(row.victims.size(), "pod"));
  return {fmt::format("{} is placed on {}{}.", pod, row.node, evicting), Colour::green};
}

std::vector<std::string> explained_summary(const api::ExplainAnswer& explained, const Extent& extent) {
  const Placement& row = explained.row;
  const Digest& digest = explained.digest;
  std::vector<std::string> lines = message_lines(row.message);
  if (row.status == Status::placed && !digest.best.empty()) {
    const bool scored = !explained.attempt().nodes[digest.best.front()].scores.empty();
    lines.push_back(fmt::format("It fits on {} of {}{}.", row.feasible_nodes,
                                counted(row.evaluated_nodes, "evaluated node"),
                                scored ? "" : ", so none is scored"));
  }
  if (digest.tied > 1) {
    std::vector<std::string> names;
    names.reserve(digest.tied);
    for (std::size_t i = 0; i < digest.tied; ++i)
      names.push_back(explained.attempt().nodes[digest.best[i]].name);
    lines.push_back(fmt::format("{} nodes tie for first, and kube-scheduler picks one at random: {}.",
                                digest.tied, abridged(names, std::max<std::size_t>(extent.names, 50))));
  }
  if (row.evicted_by) lines.push_back(fmt::format("Later, {} evicts it.", row.evicted_by->str()));
  return lines;
}

// A column for each node, as there are more plugins than a line has room for.
Report::Section score_table(const api::ExplainAnswer& explained, const Extent& extent) {
  std::vector<const NodeReport*> shown;
  for (const std::size_t position : explained.digest.best) {
    const NodeReport& node = explained.attempt().nodes[position];
    const bool wanted = explained.only_node == nullptr ? shown.size() < extent.nodes
                                                       : shown.empty() || &node == explained.only_node;
    if (wanted && !node.scores.empty()) shown.push_back(&node);
  }
  Report::Section table = {.title = "Scores, weighted (and raw)", .columns = {{"PLUGIN"}, {"WEIGHT", true}}};
  if (shown.empty()) return table;
  for (const Explanation::Score& score : shown.front()->scores) {
    table.rows.push_back({score.plugin, std::to_string(score.weight)});
  }
  std::vector<Report::Text> totals = {{"Total", Colour::bold}, {}};
  for (const NodeReport* node : shown) {
    table.columns.push_back({node->name, true});
    for (std::vector<Report::Text>& row : table.rows) {
      const auto score = std::ranges::find(node->scores, row.front().text, &Explanation::Score::plugin);
      row.emplace_back(score == node->scores.end()
                           ? ""
                           : fmt::format("{} ({})", score->normalised * score->weight, score->raw));
    }
    totals.emplace_back(std::to_string(node->total), node == shown.front() ? Colour::green : Colour::bold);
  }
  table.rows.push_back(std::move(totals));
  return table;
}

Report::Section funnel_table(const api::ExplainAnswer& explained, const Extent& extent) {
  Report::Section table = {
      .title = fmt::format("Of {}, each rule removes", counted(explained.attempt().nodes.size(), "node")),
      .columns = {{"RULE"}, {"REMOVED", true}, {"LEFT", true}, {"WHY"}}};
  for (const Digest::Stage& stage : explained.digest.funnel) {
    if (stage.removed == 0) continue;
    std::vector<std::string> reasons;
    reasons.reserve(stage.reasons.size());
    for (const Digest::Reason& reason : stage.reasons)
      reasons.push_back(fmt::format("{} {}", reason.nodes, reason.text));
    table.rows.push_back({stage.plugin,
                          std::to_string(stage.removed),
                          {std::to_string(stage.left), stage.left == 0 ? Colour::red : Colour::none},
                          abridged(reasons, extent.names)});
  }
  return table;
}

void add_lack_lines(std::vector<std::string>& lines, const Digest::Lack& lack, const Extent& extent) {
  std::vector<std::string> holders;
  holders.reserve(lack.holders.size());
  for (const Digest::Holder& holder : lack.holders) {
    std::string detail = holder.amount;
    if (holder.nominated) detail += detail.empty() ? "nominated" : ", nominated";
    holders.push_back(detail.empty() ? holder.pod : fmt::format("{} ({})", holder.pod, detail));
  }
  lines.push_back(lack.missing.empty() ? lack.what
                                       : fmt::format("{}: lacks {} (asks for {}, {} free)", lack.what,
                                                     lack.missing, lack.requested, lack.free));
  if (!holders.empty()) lines.push_back("  held by " + abridged(holders, extent.names));
}

Report::Section miss_notes(const api::ExplainAnswer& explained, const Extent& extent) {
  Report::Section section = {.title = explained.only_node != nullptr ? "The node" : "Nearest misses"};
  for (const Digest::Miss& miss : explained.digest.misses) {
    const NodeReport& node = explained.attempt().nodes[miss.node];
    Report::Note note = {
        {fmt::format("{} fails {}", node.name, counted(node.failures.size(), "rule")), Colour::red}};
    for (const Explanation::Failure& failure : node.failures) {
      note.lines.push_back(fmt::format("{}: {}{}", failure.plugin, abridged(failure.reasons, kWhole.names),
                                       failure.unresolvable ? " (eviction cannot help)" : ""));
    }
    for (const Digest::Lack& lack : miss.lacks) add_lack_lines(note.lines, lack, extent);
    section.notes.push_back(std::move(note));
  }
  if (const NodeReport* node = explained.only_node; node != nullptr && node->failures.empty()) {
    section.notes.push_back(
        {{node->name + (node->feasible ? " passes every rule" : " was not reached by the search"),
          node->feasible ? Colour::green : Colour::yellow}});
  }
  return section;
}

Report::Section preemption_table(const Explanation& attempt, const Extent& extent) {
  Report::Section table = {.title = "Where preemption makes room, best first",
                           .columns = {{"NODE"}, {"BUDGET VIOLATIONS", true}, {"VICTIMS"}}};
  for (const Explanation::Candidate& candidate : attempt.preemption) {
    if (table.rows.size() == extent.nodes) {
      table.footer = fmt::format("And {}.", counted(attempt.preemption.size() - extent.nodes, "more node"));
      break;
    }
    table.rows.push_back({candidate.node, std::to_string(candidate.budget_violations),
                          abridged(candidate.victims, extent.names)});
  }
  return table;
}

Report::Section gang_table(const api::ExplainAnswer& explained, bool wide) {
  constexpr std::size_t kMostMembers = 16;
  Report::Section table = {
      .title = fmt::format("Its gang, {}, is placed whole or not at all", explained.row.gang),
      .columns = {{"POD"}, {"STATUS"}, {"NODE"}}};
  for (const Placement& member : explained.gang) {
    if (!wide && table.rows.size() == kMostMembers) {
      table.footer = fmt::format("And {}.", counted(explained.gang.size() - kMostMembers, "more member"));
      break;
    }
    table.rows.push_back({std::string(member.pod.name),
                          {std::string(to_string(member.status)), colour_of(member.status)},
                          std::string(member.node)});
  }
  return table;
}

Report::Section node_table(const Explanation& attempt) {
  Report::Section table = {.title = "Every node", .columns = {{"NODE"}, {"TOTAL", true}, {"FAILS"}}};
  for (const NodeReport& node : attempt.nodes) {
    std::vector<std::string> reasons;
    for (const Explanation::Failure& failure : node.failures) {
      reasons.insert(reasons.end(), failure.reasons.begin(), failure.reasons.end());
    }
    if (reasons.empty() && !node.feasible) reasons.emplace_back("(not reached)");
    table.rows.push_back(
        {node.name, node.scores.empty() ? "" : std::to_string(node.total), abridged(reasons, kWhole.names)});
  }
  return table;
}

}  // namespace

Report explanation_report(const api::ExplainAnswer& explained, bool wide) {
  const Extent& extent = wide ? kWhole : kBrief;
  Report report = {.verdict = explained_verdict(explained.row),
                   .summary = explained_summary(explained, extent)};
  report.sections.push_back(score_table(explained, extent));
  if (explained.only_node == nullptr) report.sections.push_back(funnel_table(explained, extent));
  report.sections.push_back(miss_notes(explained, extent));
  report.sections.push_back(preemption_table(explained.attempt(), extent));
  report.sections.push_back(gang_table(explained, wide));
  if (wide && explained.only_node == nullptr) report.sections.push_back(node_table(explained.attempt()));
  return report;
}

}  // namespace stowage::cli
