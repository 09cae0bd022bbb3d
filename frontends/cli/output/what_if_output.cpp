#include "frontends/cli/output/what_if_output.h"

#include <algorithm>

namespace stowage::cli {
namespace {

constexpr std::size_t kMostListed = 20;

std::string describe_change(const WhatIf& answer, std::string_view like) {
  std::vector<std::string> parts;
  if (answer.nodes_drained > 0) parts.push_back(counted(answer.nodes_drained, "node") + " drained");
  if (answer.nodes_deleted > 0) parts.push_back(counted(answer.nodes_deleted, "node") + " deleted");
  if (!like.empty())
    parts.push_back(fmt::format("{} like {} added", counted(answer.nodes_added, "node"), like));
  return abridged(parts, parts.size());
}

Report::Section blocker_table(const WhatIf& answer) {
  Report::Section table = {.title = "Disruption budgets that hold up the drain",
                           .columns = {{"BUDGET"}, {"EVICTIONS", true}, {"ALLOWED", true}}};
  for (const WhatIf::Blocker& blocker : answer.blocked_by) {
    table.rows.push_back({{blocker.budget, Colour::yellow},
                          std::to_string(blocker.evictions),
                          std::to_string(blocker.disruptions_allowed)});
  }
  return table;
}

Report::Section lost_notes(const WhatIf& answer, bool wide) {
  Report::Section section = {.title = "Lost, as no controller would make them again"};
  for (const std::string& pod : answer.lost) {
    if (!wide && section.notes.size() == kMostListed) {
      section.footer = fmt::format("And {} more. -o wide lists them.", answer.lost.size() - kMostListed);
      break;
    }
    section.notes.push_back({{pod, Colour::yellow}});
  }
  return section;
}

}  // namespace

Report what_if_report(const WhatIf& answer, const Tally& covered, std::string_view like, bool wide) {
  const std::string change = describe_change(answer, like);
  Report report = {.verdict = {covered.sentence(), covered.colour()}};
  if (!change.empty()) report.summary.push_back(change + ".");
  if (answer.nodes_drained + answer.nodes_deleted > 0) {
    report.summary.push_back(fmt::format("{} displaced, {} lost, {} in the way.",
                                         counted(answer.displaced_from.size(), "pod"), answer.lost.size(),
                                         counted(answer.blocked_by.size(), "disruption budget")));
  }
  if (report.verdict.colour == Colour::green && answer.lost.size() + answer.blocked_by.size() > 0) {
    report.verdict.colour = Colour::yellow;
  }
  add_placement_sections(report, answer.pods, wide, answer.displaced_from);
  if (!answer.stuck_pod.empty()) {
    report.summary.push_back(fmt::format("No number of nodes like {} is enough.", like));
    report.sections.push_back({.title = "Why more nodes do not help",
                               .notes = {{{answer.stuck_pod + ", with a new node to spare", Colour::red},
                                          message_lines(answer.stuck_message)}}});
  }
  report.sections.push_back(blocker_table(answer));
  report.sections.push_back(lost_notes(answer, wide));
  return report;
}

Report scenarios_report(const std::vector<Scenario>& scenarios, std::string_view label, bool wide) {
  std::vector<const Scenario*> worst_first;
  worst_first.reserve(scenarios.size());
  for (const Scenario& scenario : scenarios) worst_first.push_back(&scenario);
  std::ranges::stable_sort(worst_first, std::greater(), &Scenario::unplaced);
  const auto failing =
      std::ranges::count_if(scenarios, [](const Scenario& each) { return each.unplaced > 0; });

  Report::Section table = {
      .columns = {{"FAILS"}, {"NODES", true}, {"DISPLACED", true}, {"UNPLACED", true}, {"LOST", true}}};
  Report::Section reasons = {.title = "Left over"};
  for (const Scenario* scenario : worst_first) {
    if (!wide && table.rows.size() == kMostListed) {
      table.footer =
          fmt::format("And {} more, none worse. -o wide lists them.", scenarios.size() - kMostListed);
      break;
    }
    table.rows.push_back(
        {scenario->value,
         std::to_string(scenario->nodes),
         std::to_string(scenario->displaced),
         {std::to_string(scenario->unplaced), scenario->unplaced > 0 ? Colour::red : Colour::green},
         std::to_string(scenario->lost)});
    if (scenario->unplaced == 0 || (!wide && reasons.notes.size() == 5)) continue;
    const std::string heading =
        fmt::format("Without {}: {} ({}{})", scenario->value, counted(scenario->unplaced, "pod"),
                    scenario->unplaced > 1 ? "such as " : "", scenario->pod);
    reasons.notes.push_back({{heading, Colour::red}, message_lines(scenario->message)});
  }
  const std::string failures = fmt::format("{} by {}", counted(scenarios.size(), "failure"), label);
  return {.verdict = failing == 0
                         ? Report::Text(fmt::format("Every pod fits in each of {}.", failures), Colour::green)
                         : Report::Text(fmt::format("Pods are left over in {} of {}.", failing, failures),
                                        Colour::red),
          .sections = {std::move(table), std::move(reasons)}};
}

}  // namespace stowage::cli
