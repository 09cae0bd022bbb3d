#include "frontends/cli/output/leftover_output.h"

#include <algorithm>

#include "frontends/cli/output/placement_output.h"

namespace stowage::cli {
namespace {

constexpr std::size_t kMostNotes = 30;

void add_fix_lines(std::vector<std::string>& lines, const std::vector<api::Fix>* fixes) {
  if (fixes == nullptr) return;
  if (fixes->empty()) lines.emplace_back("No fix that was tried is enough.");
  for (const api::Fix& fix : *fixes)
    lines.push_back((&fix == fixes->data() ? "Fix: " : "Or:  ") + fix.message);
}

// Whether the note of its cause has the same fixes.
bool is_told_by_cause(const WorkloadResult& row, const api::Triage& triage) {
  return std::ranges::any_of(triage.causes, [name = row.str()](const api::Cause& cause) {
    return cause.owners.size() == 1 && cause.owners.front().name == name;
  });
}

// The reasons in kube-scheduler's message, but for the cause and for what it says of preemption.
std::vector<std::string> other_reasons(const Placement& row) {
  std::vector<std::string> lines = message_lines(row.message.substr(0, row.message.find(" preemption: ")));
  std::vector<std::string> reasons;
  for (const std::string& line : lines) {
    const std::size_t words = line.find_first_not_of(" 0123456789");
    if (words == 0 || words == std::string::npos || !line.starts_with("  ")) continue;
    if (row.cause.find(std::string_view(line).substr(words)) == std::string_view::npos)
      reasons.push_back(line.substr(2));
  }
  return reasons;
}

Report::Note cause_note(const api::Cause& cause, const Placements& rows, Detail detail) {
  constexpr std::size_t kMostOwners = 3;
  const Placement example = rows[cause.rows.front()];
  Report::Note note = {
      {fmt::format("{} {}: {}", counted(cause.rows.size(), "pod"), to_string(cause.status), cause.text),
       colour_of(cause.status)}};
  std::vector<std::string> owners;
  owners.reserve(cause.owners.size());
  for (const api::Cause::Owner& owner : cause.owners)
    owners.push_back(cause.owners.size() > 1 ? fmt::format("{} ({})", owner.name, owner.pods) : owner.name);
  note.lines.push_back(fmt::format("{}{}, of {}", cause.rows.size() > 1 ? "Such as " : "", example.pod.str(),
                                   abridged(owners, detail == Detail::wide ? owners.size() : kMostOwners)));
  if (cause.rows.size() == 1 && example.workload_kind.empty()) note.lines.back() = example.pod.str();
  if (detail == Detail::wide && !example.cause.empty()) {
    std::ranges::move(message_lines(example.message), std::back_inserter(note.lines));
  } else if (const std::vector<std::string> others = other_reasons(example);
             !example.cause.empty() && !others.empty()) {
    note.lines.push_back("Other reasons: " + abridged(others, kMostOwners));
  }
  if (detail == Detail::page && cause.rows.size() > 1) {
    for (const std::size_t row : cause.rows) note.pods.push_back(rows[row].pod.str());
  }
  return note;
}

}  // namespace

Report::Section stuck_notes(const Placements& rows, const api::Triage& triage, Detail detail) {
  Report::Section section = {.title = "Held up"};
  std::size_t left_out = 0;
  for (const WorkloadResult& row : rows.workloads()) {
    if (row.status != WorkloadStatus::stuck && row.status != WorkloadStatus::unknown) continue;
    const std::vector<api::Fix>* fixes = triage.fixes.of(row);
    if (fixes != nullptr && is_told_by_cause(row, triage)) fixes = nullptr;
    // The cause stands under "Left over", which is enough unless the controller has a remark in brackets.
    std::string_view message = row.message;
    if (!row.cause.empty() && message.ends_with(": " + row.cause)) {
      message.remove_suffix(row.cause.size() + 2);
      if (!message.ends_with(')') && fixes == nullptr) continue;
    }
    if (detail == Detail::brief && section.notes.size() == kMostNotes) {
      ++left_out;
      continue;
    }
    const std::string how_far =
        row.wanted > 0 ? fmt::format(" at {} of {}", row.placed, counted(row.wanted, "pod")) : "";
    const Colour colour = row.status == WorkloadStatus::stuck ? Colour::red : Colour::yellow;
    section.notes.push_back({{fmt::format("{} is {}{}", row.str(), to_string(row.status), how_far), colour},
                             {std::string(message)}});
    add_fix_lines(section.notes.back().lines, fixes);
  }
  if (left_out > 0)
    section.footer = fmt::format("And {}. -o wide lists each.", counted(left_out, "more workload"));
  return section;
}

Report::Section leftover_notes(const Placements& rows, const api::Triage& triage, Detail detail) {
  Report::Section section = {.title = "Left over"};
  std::size_t left_out = 0;
  for (const api::Cause& cause : triage.causes) {
    if (detail == Detail::brief && section.notes.size() == kMostNotes) {
      left_out += cause.rows.size();
      continue;
    }
    section.notes.push_back(cause_note(cause, rows, detail));
    add_fix_lines(section.notes.back().lines, triage.fixes.of(cause));
  }
  if (left_out > 0)
    section.footer = fmt::format("And {}. -o wide gives their reasons.", counted(left_out, "more pod"));
  return section;
}

std::vector<std::string> advice_on(const Placements& rows, const api::Triage& triage) {
  constexpr std::size_t kMostLines = 3;
  std::vector<std::string> lines;
  const auto add = [&](const std::string& subject, const std::vector<api::Fix>* fixes) {
    if (fixes != nullptr && !fixes->empty() && lines.size() < kMostLines)
      lines.push_back(fmt::format("For {}: {}.", subject, fixes->front().message));
  };
  for (const api::Cause& cause : triage.causes) {
    const std::size_t others = cause.owners.size() - 1;
    add(fmt::format("{} of {}{}", counted(cause.rows.size(), "pod"), cause.owners.front().name,
                    others > 0 ? " and " + counted(others, "other") : ""),
        triage.fixes.of(cause));
  }
  bool has_trouble = !triage.causes.empty();
  for (const WorkloadResult& row : rows.workloads()) {
    if (row.status < WorkloadStatus::stuck) continue;
    has_trouble = true;
    if (lines.size() < kMostLines && triage.fixes.of(row) != nullptr && !is_told_by_cause(row, triage))
      add(row.str(), triage.fixes.of(row));
  }
  if (!lines.empty() || !has_trouble) return lines;
  if (!triage.causes.empty()) {
    const api::Cause& largest = triage.causes.front();
    lines.push_back(fmt::format(
        "Start with the first cause below, which holds {}. 'stowage explain {}' shows what each node lacks.",
        counted(largest.rows.size(), "pod"), rows[largest.rows.front()].pod.str()));
  }
  const bool has_searched = !triage.fixes.by_cause.empty() || !triage.fixes.by_workload.empty();
  lines.emplace_back(has_searched ? "No fix that was tried is enough: see the reasons below."
                                  : "Ask again with --fixes for the smallest changes that work.");
  return lines;
}

}  // namespace stowage::cli
