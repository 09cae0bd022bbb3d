#include "api/triage/triage.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace stowage::api {
namespace {

std::string cause_text(const Placement& row) {
  if (!row.cause.empty()) return std::string(row.cause);
  if (row.status != Status::rejected)
    return std::string(row.message.empty() ? to_string(row.status) : row.message);
  // The API server names the pod, which would give each a cause of its own.
  const std::string lead = fmt::format("pods \"{}\" is forbidden: ", row.pod.name);
  const std::string named = fmt::format("Pod \"{}\"", row.pod.name);
  return absl::StrReplaceAll(std::string(row.message), {{lead, ""}, {named, "the pod"}});
}

}  // namespace

std::string owner_of(const Placement& row) {
  return row.workload_kind.empty()
             ? fmt::format("{}/Pod/{}", row.pod.ns, row.pod.name)
             : fmt::format("{}/{}/{}", row.pod.ns, row.workload_kind, row.workload_name);
}

std::vector<Cause> causes_in(const Placements& rows) {
  std::vector<Cause> causes;
  if (rows.all_placed()) return causes;
  absl::flat_hash_map<std::pair<Status, std::string>, std::size_t> positions;
  absl::flat_hash_map<std::pair<std::size_t, std::string>, std::size_t> owner_positions;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Placement row = rows[i];
    if (row.status == Status::placed) continue;
    const auto [position, is_new] = positions.try_emplace({row.status, cause_text(row)}, causes.size());
    if (is_new) causes.push_back({row.status, position->first.second});
    Cause& cause = causes[position->second];
    cause.rows.push_back(i);
    const auto [owner, is_new_owner] =
        owner_positions.try_emplace({position->second, owner_of(row)}, cause.owners.size());
    if (is_new_owner) cause.owners.push_back({owner->first.second});
    ++cause.owners[owner->second].pods;
  }
  for (Cause& cause : causes) std::ranges::stable_sort(cause.owners, std::greater(), &Cause::Owner::pods);
  std::ranges::stable_sort(causes, std::greater(), [](const Cause& cause) { return cause.rows.size(); });
  return causes;
}

const std::vector<Fix>* FoundFixes::of(const Cause& cause) const {
  const auto found = by_cause.find({cause.status, cause.text});
  return found != by_cause.end() ? &found->second : nullptr;
}

const std::vector<Fix>* FoundFixes::of(const WorkloadResult& workload) const {
  if (by_workload.empty()) return nullptr;
  const auto found = by_workload.find(workload.str());
  return found != by_workload.end() ? &found->second : nullptr;
}

}  // namespace stowage::api
