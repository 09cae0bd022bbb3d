#include "frontends/cli/output/what_if_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "frontends/cli/output/placement_output.h"

namespace stowage::cli {
namespace {

using api::trouble_in;
using Likes = std::span<const std::string>;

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

Report::Section blocker_table(std::vector<WhatIf::Blocker> blockers, Detail detail) {
  std::ranges::stable_sort(blockers, std::greater(), &WhatIf::Blocker::for_good);
  Report::Section table = {.title = "Disruption budgets that hold up the drain",
                           .columns = {{"BUDGET"}, {"EVICTIONS", true}, {"ALLOWED", true}, {"THE DRAIN"}}};
  for (const WhatIf::Blocker& blocker : blockers) {
    table.rows.push_back({{blocker.budget, blocker.for_good ? Colour::red : Colour::yellow},
                          std::to_string(blocker.evictions),
                          std::to_string(blocker.disruptions_allowed),
                          std::string(blocker.for_good ? "never ends" : "waits")});
  }
  keep_first(table.rows, table.footer, detail);
  return table;
}

Report::Section stranded_table(const WhatIf& answer, Detail detail) {
  Report::Section table = {.title = "Left on a drained or failed node",
                           .columns = {{"POD"}, {"NODE"}, {"WHY"}}};
  for (const WhatIf::Stranded& one : answer.stranded)
    table.rows.push_back({{one.pod, Colour::red}, one.node, one.reason});
  keep_first(table.rows, table.footer, detail);
  return table;
}

Report::Section lost_notes(const WhatIf& answer, Detail detail) {
  Report::Section section = {.title = "Lost, as nothing would make them again"};
  for (const std::string& pod : answer.lost) section.notes.push_back({{pod, Colour::yellow}});
  keep_first(section.notes, section.footer, detail);
  return section;
}

Report::Text verdict_on(const WhatIf& answer, const Tally& covered) {
  if (colour_of(covered) != Colour::green) return {sentence_on(covered), colour_of(covered)};
  if (!answer.stranded.empty()) {
    return {fmt::format("{} cannot be moved off.", counted(answer.stranded.size(), "pod")), Colour::red};
  }
  return {sentence_on(covered),
          answer.lost.empty() && answer.blocked_by.empty() ? Colour::green : Colour::yellow};
}

Report::Section scenario_table(const std::vector<const Scenario*>& scenarios, FailAs fail_as, Detail detail) {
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
  keep_first(table.rows, table.footer, detail);
  return table;
}

Report::Section scenario_reasons(const std::vector<const Scenario*>& scenarios, Detail detail) {
  constexpr std::size_t kMostReasons = 5;
  Report::Section reasons = {.title = "Left over"};
  for (const Scenario* scenario : scenarios) {
    const std::size_t trouble = trouble_in(*scenario);
    if (trouble == 0 || (detail == Detail::brief && reasons.notes.size() == kMostReasons)) break;
    const bool only_in_outage = scenario->unplaced == 0 && scenario->unplaced_in_outage > 0;
    const std::string heading =
        fmt::format("{} {}: {}{}", only_in_outage ? "In an outage of" : "Without", scenario->value,
                    scenario->pod, trouble > 1 ? ", and others" : "");
    reasons.notes.push_back({{heading, Colour::red}, message_lines(scenario->message)});
  }
  return reasons;
}

}  // namespace

Report what_if_report(const api::WhatIfAnswer& whole, Detail detail) {
  const WhatIf& answer = whole.outcome;
  const Likes likes = whole.likes;
  const std::string change = describe_change(answer, likes);
  Report report = {.verdict = verdict_on(answer, whole.covered)};
  if (!change.empty()) report.summary.push_back(change + ".");
  if (answer.nodes_drained + answer.nodes_deleted + answer.nodes_failed > 0) {
    report.summary.push_back(fmt::format("{} displaced, {} lost, {} in the way.",
                                         counted(answer.displaced, "pod"), answer.lost.size(),
                                         counted(answer.blocked_by.size(), "disruption budget")));
  }
  add_placement_sections(report, answer.pods, whole.triage, detail, answer.displaced_from);
  say_if_no_count_helps(report, answer, likes);
  report.sections.push_back(blocker_table(answer.blocked_by, detail));
  report.sections.push_back(stranded_table(answer, detail));
  report.sections.push_back(lost_notes(answer, detail));
  if (!answer.lost.empty())
    report.advice.push_back(fmt::format("Save or move the {} that nothing would make again.",
                                        counted(answer.lost.size(), "pod")));
  return report;
}

Report failures_report(const api::FailuresAnswer& whole, std::string_view label, Detail detail) {
  const Failures& answer = whole.failures;
  const Likes likes = whole.likes;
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
      .sections = {scenario_table(worst_first, whole.fail_as, detail),
                   scenario_reasons(worst_first, detail)}};
  std::vector<std::string> added;
  describe_new_nodes(added, likes, answer.nodes_added_like);
  if (!added.empty()) report.summary.push_back(abridged(added, added.size()) + ".");
  say_if_no_count_helps(report, answer, likes);
  if (failing > 0 && likes.empty())
    report.advice.emplace_back(
        "Ask again with --add-nodes-like NODE --count auto for the fewest nodes that survive each.");
  return report;
}

}  // namespace stowage::cli
