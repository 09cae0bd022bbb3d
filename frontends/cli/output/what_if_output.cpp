#include "frontends/cli/output/what_if_output.h"

#include <fmt/format.h>

#include <algorithm>

namespace stowage::cli {
namespace {

constexpr std::size_t kMostListed = 20;

void describe_new_nodes(std::vector<std::string>& parts, Likes likes,
                        const std::vector<std::int64_t>& counts) {
  for (std::size_t i = 0; i < likes.size(); ++i) {
    parts.push_back(fmt::format("{} like {} added", counted(counts[i], "node"), likes[i]));
  }
}

std::string describe_change(const WhatIf& answer, Likes likes) {
  std::vector<std::string> parts;
  if (answer.nodes_drained > 0) parts.push_back(counted(answer.nodes_drained, "node") + " drained");
  if (answer.nodes_deleted > 0) parts.push_back(counted(answer.nodes_deleted, "node") + " deleted");
  if (answer.nodes_failed > 0) parts.push_back(counted(answer.nodes_failed, "node") + " failed");
  describe_new_nodes(parts, likes, answer.nodes_added_like);
  return abridged(parts, parts.size());
}

// `answer` is a WhatIf or Failures.
template <class Answer>
void say_if_no_count_helps(Report& report, const Answer& answer, Likes likes) {
  if (answer.stuck_pod.empty()) return;
  report.summary.push_back(fmt::format("No number of nodes like {} is enough.", fmt::join(likes, " and ")));
  report.sections.push_back({.title = "Why more nodes do not help",
                             .notes = {{{answer.stuck_pod + ", with new nodes to spare", Colour::red},
                                        message_lines(answer.stuck_message)}}});
}

// Cuts a section's rows or notes short.
template <class Entry>
void keep_first(std::vector<Entry>& entries, std::string& footer, bool wide) {
  if (wide || entries.size() <= kMostListed) return;
  footer = fmt::format("And {} more. -o wide lists them.", entries.size() - kMostListed);
  entries.erase(entries.begin() + kMostListed, entries.end());
}

Report::Section blocker_table(std::vector<WhatIf::Blocker> blockers, bool wide) {
  std::ranges::stable_sort(blockers, std::greater(), &WhatIf::Blocker::for_good);
  Report::Section table = {.title = "Disruption budgets that hold up the drain",
                           .columns = {{"BUDGET"}, {"EVICTIONS", true}, {"ALLOWED", true}, {"THE DRAIN"}}};
  for (const WhatIf::Blocker& blocker : blockers) {
    table.rows.push_back({{blocker.budget, blocker.for_good ? Colour::red : Colour::yellow},
                          std::to_string(blocker.evictions),
                          std::to_string(blocker.disruptions_allowed),
                          std::string(blocker.for_good ? "never ends" : "waits")});
  }
  keep_first(table.rows, table.footer, wide);
  return table;
}

Report::Section stranded_table(const WhatIf& answer, bool wide) {
  Report::Section table = {.title = "Left on a drained or failed node",
                           .columns = {{"POD"}, {"NODE"}, {"WHY"}}};
  for (const WhatIf::Stranded& one : answer.stranded)
    table.rows.push_back({{one.pod, Colour::red}, one.node, one.reason});
  keep_first(table.rows, table.footer, wide);
  return table;
}

Report::Section lost_notes(const WhatIf& answer, bool wide) {
  Report::Section section = {.title = "Lost, as nothing would make them again"};
  for (const std::string& pod : answer.lost) section.notes.push_back({{pod, Colour::yellow}});
  keep_first(section.notes, section.footer, wide);
  return section;
}

Report::Text verdict_on(const WhatIf& answer, const Tally& covered) {
  if (covered.colour() != Colour::green) return {covered.sentence(), covered.colour()};
  if (!answer.stranded.empty()) {
    return {fmt::format("{} cannot be moved off.", counted(answer.stranded.size(), "pod")), Colour::red};
  }
  return {covered.sentence(),
          answer.lost.empty() && answer.blocked_by.empty() ? Colour::green : Colour::yellow};
}

Report::Section scenario_table(const std::vector<const Scenario*>& scenarios, FailAs fail_as, bool wide) {
  const auto add_numbers = [](std::vector<Report::Text>& row, std::size_t unplaced, std::size_t lost) {
    row.emplace_back(std::to_string(unplaced), unplaced > 0 ? Colour::red : Colour::green);
    row.emplace_back(std::to_string(lost));
  };
  Report::Section table = {.columns = {{"FAILS"}, {"NODES", true}, {"DISPLACED", true}}};
  if (fail_as != FailAs::outage)
    table.columns.insert(table.columns.end(), {{"UNPLACED", true}, {"LOST", true}});
  if (fail_as != FailAs::deletion) {
    table.columns.insert(table.columns.end(), {{"UNPLACED IN OUTAGE", true}, {"LOST IN OUTAGE", true}});
  }
  for (const Scenario* scenario : scenarios) {
    std::vector<Report::Text> row = {scenario->value, std::to_string(scenario->nodes),
                                     std::to_string(scenario->displaced)};
    if (fail_as != FailAs::outage) add_numbers(row, scenario->unplaced, scenario->lost);
    if (fail_as != FailAs::deletion) add_numbers(row, scenario->unplaced_in_outage, scenario->lost_in_outage);
    table.rows.push_back(std::move(row));
  }
  keep_first(table.rows, table.footer, wide);
  return table;
}

Report::Section scenario_reasons(const std::vector<const Scenario*>& scenarios, bool wide) {
  constexpr std::size_t kMostReasons = 5;
  Report::Section reasons = {.title = "Left over"};
  for (const Scenario* scenario : scenarios) {
    const std::size_t trouble = trouble_in(*scenario);
    if (trouble == 0 || (!wide && reasons.notes.size() == kMostReasons)) break;
    const bool only_in_outage = scenario->unplaced == 0 && scenario->unplaced_in_outage > 0;
    const std::string heading =
        fmt::format("{} {}: {}{}", only_in_outage ? "In an outage of" : "Without", scenario->value,
                    scenario->pod, trouble > 1 ? ", and others" : "");
    reasons.notes.push_back({{heading, Colour::red}, message_lines(scenario->message)});
  }
  return reasons;
}

}  // namespace

Report what_if_report(const WhatIf& answer, const Tally& covered, Likes likes, bool wide) {
  const std::string change = describe_change(answer, likes);
  Report report = {.verdict = verdict_on(answer, covered)};
  if (!change.empty()) report.summary.push_back(change + ".");
  if (answer.nodes_drained + answer.nodes_deleted + answer.nodes_failed > 0) {
    report.summary.push_back(fmt::format("{} displaced, {} lost, {} in the way.",
                                         counted(answer.displaced, "pod"), answer.lost.size(),
                                         counted(answer.blocked_by.size(), "disruption budget")));
  }
  add_placement_sections(report, answer.pods, wide, answer.displaced_from);
  say_if_no_count_helps(report, answer, likes);
  report.sections.push_back(blocker_table(answer.blocked_by, wide));
  report.sections.push_back(stranded_table(answer, wide));
  report.sections.push_back(lost_notes(answer, wide));
  return report;
}

std::size_t trouble_in(const Scenario& scenario) {
  return std::max({scenario.unplaced, scenario.unplaced_in_outage, scenario.stuck, scenario.unknown});
}

Report failures_report(const Failures& answer, std::string_view label, FailAs fail_as, Likes likes,
                       bool wide) {
  std::vector<const Scenario*> worst_first;
  worst_first.reserve(answer.scenarios.size());
  for (const Scenario& scenario : answer.scenarios) worst_first.push_back(&scenario);
  std::ranges::stable_sort(worst_first, std::greater(), [](const Scenario* one) { return trouble_in(*one); });
  const auto failing =
      std::ranges::count_if(answer.scenarios, [](const Scenario& one) { return trouble_in(one) > 0; });

  const std::string failures = fmt::format("{} by {}", counted(answer.scenarios.size(), "failure"), label);
  Report report = {
      .verdict =
          failing == 0
              ? Report::Text(fmt::format("Every pod fits in each of {}.", failures), Colour::green)
              : Report::Text(fmt::format("Pods are left over in {} of {}.", failing, failures), Colour::red),
      .sections = {scenario_table(worst_first, fail_as, wide), scenario_reasons(worst_first, wide)}};
  std::vector<std::string> added;
  describe_new_nodes(added, likes, answer.nodes_added_like);
  if (!added.empty()) report.summary.push_back(abridged(added, added.size()) + ".");
  say_if_no_count_helps(report, answer, likes);
  return report;
}

}  // namespace stowage::cli
