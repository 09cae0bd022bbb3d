#include "frontends/cli/output/leftover_output.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <tuple>

#include "frontends/cli/output/placement_output.h"

namespace stowage::cli {
namespace {

constexpr std::size_t kMostNotes = 30;

struct LeftoverCause {
  Status status;
  std::string_view message;
  PodName example;
  std::size_t pods = 0;
  std::vector<std::string> workloads = {};
  absl::flat_hash_set<std::string> seen = {};

  void add(const Placement& row) {
    ++pods;
    const std::string title = workload_title(row);
    if (seen.insert(fmt::format("{}/{}", row.pod.ns, title.empty() ? row.pod.name : title)).second) {
      workloads.push_back(title.empty() ? fmt::format("Pod/{}", row.pod.name) : title);
    }
  }

  std::string heading() const {
    return fmt::format("{}: {} {} ({}{})", abridged(workloads, 3), counted(pods, "pod"), to_string(status),
                       pods > 1 ? "such as " : "", example.str());
  }
};

// In order of their first pods.
std::vector<LeftoverCause> leftover_causes(const Placements& rows) {
  std::vector<LeftoverCause> causes;
  absl::flat_hash_map<std::tuple<Status, std::string_view, std::string_view, std::string_view>, std::size_t>
      positions;
  for (const Placement& row : rows) {
    if (row.status == Status::placed) continue;
    // A message that names its pod is the same for no other, so its workload stands for the cause.
    const bool names_pod = row.status == Status::rejected && !row.workload_name.empty() &&
                           row.message.find(row.pod.name) != std::string_view::npos;
    const auto key = names_pod ? std::tuple(row.status, std::string_view(), row.pod.ns, row.workload_name)
                               : std::tuple(row.status, row.message, std::string_view(), std::string_view());
    const auto [position, is_new] = positions.try_emplace(key, causes.size());
    if (is_new) causes.push_back({row.status, row.message, row.pod});
    causes[position->second].add(row);
  }
  return causes;
}

}  // namespace

Report::Section stuck_notes(const Placements& rows, bool wide) {
  Report::Section section = {.title = "Held up"};
  std::size_t left_out = 0;
  for (const WorkloadResult& row : rows.workloads()) {
    if (row.status != WorkloadStatus::stuck && row.status != WorkloadStatus::unknown) continue;
    // The cause stands under "Left over", which is enough unless the controller has a remark in brackets.
    std::string_view message = row.message;
    if (!row.cause.empty() && message.ends_with(": " + row.cause)) {
      message.remove_suffix(row.cause.size() + 2);
      if (!message.ends_with(')')) continue;
    }
    if (!wide && section.notes.size() == kMostNotes) {
      ++left_out;
      continue;
    }
    const std::string how_far =
        row.wanted > 0 ? fmt::format(" at {} of {}", row.placed, counted(row.wanted, "pod")) : "";
    const Colour colour = row.status == WorkloadStatus::stuck ? Colour::red : Colour::yellow;
    section.notes.push_back({{fmt::format("{} is {}{}", row.str(), to_string(row.status), how_far), colour},
                             {std::string(message)}});
  }
  if (left_out > 0)
    section.footer = fmt::format("And {}. -o wide lists each.", counted(left_out, "more workload"));
  return section;
}

Report::Section leftover_notes(const Placements& rows, bool wide) {
  std::vector<LeftoverCause> causes = leftover_causes(rows);
  std::size_t left_out = 0;
  if (!wide && causes.size() > kMostNotes) {
    std::ranges::stable_sort(causes, std::greater(), &LeftoverCause::pods);
    for (; causes.size() > kMostNotes; causes.pop_back()) left_out += causes.back().pods;
  }
  Report::Section section = {.title = "Left over"};
  for (const LeftoverCause& cause : causes) {
    section.notes.push_back({{cause.heading(), colour_of(cause.status)}, message_lines(cause.message)});
  }
  if (left_out > 0)
    section.footer = fmt::format("And {}. -o wide gives their reasons.", counted(left_out, "more pod"));
  return section;
}

}  // namespace stowage::cli
