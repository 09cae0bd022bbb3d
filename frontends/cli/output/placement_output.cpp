#include "frontends/cli/output/placement_output.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <tuple>

#include "frontends/cli/output/leftover_output.h"

namespace stowage::cli {
namespace {

constexpr std::size_t kMostSinglePods = 10;  // Of a namespace's pods without a controller; more share a row.
constexpr std::size_t kMostWorkloads = 30;
constexpr std::size_t kMostEvictions = 20;
constexpr std::size_t kMostDeviceRows = 10;

template <class Key>
using Positions = absl::flat_hash_map<Key, std::size_t>;

// The pods of one workload or gang.
struct PodGroup {
  std::string_view ns;
  std::string title;
  std::size_t pods = 0;
  std::size_t placed = 0;
  absl::flat_hash_map<std::size_t, std::size_t> pods_on_node;  // By the node's position in Grouping::nodes.
};

bool stands_alone(const Placement& row) { return row.workload_kind.empty() && row.gang.empty(); }

struct Grouping {
  std::vector<PodGroup> groups;  // In order of their first pods.
  std::vector<std::string_view> nodes;

  explicit Grouping(const Placements& rows) {
    using Key = std::tuple<std::string_view, std::string_view, std::string_view>;
    Positions<std::tuple<std::string_view>> single_pods;
    for (const Placement& row : rows) {
      if (stands_alone(row)) ++single_pods[{row.pod.ns}];
    }
    Positions<Key> group_positions;
    Positions<std::tuple<std::string_view>> node_positions;
    for (const Placement& row : rows) {
      Key key = {row.pod.ns, row.workload_kind, row.workload_name};
      if (!row.gang.empty()) key = {row.pod.ns, "Gang", row.gang};
      if (stands_alone(row) && single_pods[{row.pod.ns}] <= kMostSinglePods)
        key = {row.pod.ns, "Pod", row.pod.name};
      const auto [position, is_new] = group_positions.try_emplace(key, groups.size());
      if (is_new) {
        const auto& [ns, kind, name] = key;
        groups.push_back({ns, kind.empty() ? "(no controller)" : fmt::format("{}/{}", kind, name)});
      }
      PodGroup& group = groups[position->second];
      ++group.pods;
      if (row.status != Status::placed) continue;
      ++group.placed;
      const auto [node, is_new_node] = node_positions.try_emplace({row.node}, nodes.size());
      if (is_new_node) nodes.push_back(row.node);
      ++group.pods_on_node[node->second];
    }
  }

  std::string describe_nodes(const PodGroup& group) const {
    constexpr std::size_t kMostNodes = 3;
    std::vector<std::pair<std::string_view, std::size_t>> counts;
    counts.reserve(group.pods_on_node.size());
    for (const auto& [node, pods] : group.pods_on_node) counts.emplace_back(nodes[node], pods);
    std::ranges::sort(counts);
    std::vector<std::string> names;
    names.reserve(counts.size());
    for (const auto& [node, pods] : counts) {
      names.push_back(pods == 1 ? std::string(node) : fmt::format("{} ({})", node, pods));
    }
    return abridged(names, kMostNodes);
  }
};

// Those that lack a node come before the others in a claim to the room.
Report::Section workload_table(const Grouping& grouping, std::size_t most) {
  const auto is_whole = [](const PodGroup& group) { return group.placed == group.pods; };
  std::size_t room_for_short =
      std::min(most, grouping.groups.size() - std::ranges::count_if(grouping.groups, is_whole));
  std::size_t room_for_whole = most - room_for_short;
  Report::Section table = {.columns = {{"NAMESPACE"}, {"WORKLOAD"}, {"PLACED", true}, {"NODES"}}};
  for (const PodGroup& group : grouping.groups) {
    std::size_t& room = is_whole(group) ? room_for_whole : room_for_short;
    if (room == 0) continue;
    --room;
    table.rows.push_back(
        {std::string(group.ns),
         group.title,
         {fmt::format("{}/{}", group.placed, group.pods), is_whole(group) ? Colour::green : Colour::red},
         grouping.describe_nodes(group)});
  }
  if (const std::size_t left_out = grouping.groups.size() - table.rows.size(); left_out > 0)
    table.footer = fmt::format("And {}. -o wide lists each pod.", counted(left_out, "more workload"));
  return table;
}

Report::Section pod_table(const Placements& rows, Origins origins) {
  Report::Section table = {
      .columns = {{"NAMESPACE"}, {"POD"}, {"STATUS"}, {"NODE"}, {"FEASIBLE", true}, {"WORKLOAD"}}};
  if (!origins.empty()) table.columns.push_back({"FROM"});
  table.rows.reserve(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Placement row = rows[i];
    table.rows.push_back({std::string(row.pod.ns),
                          std::string(row.pod.name),
                          {std::string(to_string(row.status)), colour_of(row.status)},
                          row.node.empty() ? "<none>" : std::string(row.node),
                          fmt::format("{}/{}", row.feasible_nodes, row.evaluated_nodes),
                          stands_alone(row) ? "<none>" : workload_title(row)});
    if (i < origins.size()) table.rows.back().emplace_back(origins[i]);
  }
  return table;
}

std::vector<std::string> victim_names(const Placement& row) {
  std::vector<std::string> names;
  names.reserve(row.victims.size());
  for (const PodName& victim : row.victims) names.push_back(victim.str());
  return names;
}

Report::Section eviction_table(const Placements& rows, bool wide) {
  Report::Section table = {.title = "Evicted to make room", .columns = {{"FOR"}, {"NODE"}, {"VICTIMS"}}};
  std::size_t left_out = 0;
  for (const Placement& row : rows) {
    if (row.victims.empty() || row.status != Status::placed) continue;
    if (!wide && table.rows.size() == kMostEvictions) {
      left_out += row.victims.size();
      continue;
    }
    table.rows.push_back({row.pod.str(),
                          std::string(row.node),
                          {abridged(victim_names(row), wide ? row.victims.size() : 3), Colour::yellow}});
  }
  if (left_out > 0)
    table.footer = fmt::format("And {}. -o wide lists each.", counted(left_out, "more victim"));
  return table;
}

Report::Section device_table(const Placements& rows, bool wide) {
  Report::Section table = {.title = "Devices",
                           .columns = {{"POD"}, {"NODE"}, {"CLAIM"}, {"DRIVER"}, {"DEVICES"}}};
  std::size_t left_out = 0;
  for (const Placement& row : rows) {
    if (row.devices.empty()) continue;
    if (!wide && table.rows.size() >= kMostDeviceRows) {
      ++left_out;
      continue;
    }
    for (auto first = row.devices.begin(), next = first; first != row.devices.end(); first = next) {
      std::vector<std::string> names;
      for (; next != row.devices.end() && next->claim == first->claim && next->driver == first->driver;
           ++next)
        names.push_back(next->pool == row.node ? std::string(next->device)
                                               : fmt::format("{}/{}", next->pool, next->device));
      table.rows.push_back({row.pod.str(), std::string(row.node), std::string(first->claim),
                            std::string(first->driver), abridged(names, wide ? names.size() : 4)});
    }
  }
  if (left_out > 0) table.footer = fmt::format("And {}. -o wide lists each.", counted(left_out, "more pod"));
  return table;
}

}  // namespace

std::string workload_title(const Placement& row) {
  if (!row.gang.empty()) return fmt::format("Gang/{}", row.gang);
  return row.workload_kind.empty() ? "" : fmt::format("{}/{}", row.workload_kind, row.workload_name);
}

Colour colour_of(const Tally& covered) {
  if (covered.exit_code() == api::ExitCode::success) return Colour::green;
  return covered.unplaced == covered.unknown && covered.stuck_workloads == 0 ? Colour::yellow : Colour::red;
}

std::string sentence_on(const Tally& covered, std::string_view which) {
  const auto of_workloads = [&](std::size_t count, std::string_view state) {
    return fmt::format("{} of {} {} {}.", count, counted(covered.workloads, "workload"),
                       count == 1 ? "is" : "are", state);
  };
  if (covered.unplaced > 0) {
    return fmt::format("{} of {}{} {} no node{}.", covered.unplaced, counted(covered.pods, "pod"), which,
                       covered.unplaced == 1 ? "has" : "have",
                       covered.unknown > 0 ? fmt::format(" ({} unknown)", covered.unknown) : "");
  }
  if (covered.stuck_workloads > 0) return of_workloads(covered.stuck_workloads, "stuck");
  if (covered.unknown_workloads > 0) return of_workloads(covered.unknown_workloads, "unknown");
  if (covered.pods == 0) return fmt::format("No pod{} needs a node.", which);
  if (covered.pods == 1) return fmt::format("The pod{} fits.", which);
  return fmt::format("All {} pods{} fit.", covered.pods, which);
}

Colour colour_of(Status status) {
  if (status == Status::placed) return Colour::green;
  return status == Status::unschedulable || status == Status::rejected ? Colour::red : Colour::yellow;
}

void add_placement_sections(Report& report, const Placements& rows, const api::Triage& triage, Detail detail,
                            Origins origins) {
  const bool lists_all = detail != Detail::brief;
  std::vector<Report::Section> placed = {
      detail == Detail::wide ? pod_table(rows, origins)
                             : workload_table(Grouping(rows), lists_all ? rows.size() : kMostWorkloads),
      device_table(rows, lists_all), eviction_table(rows, lists_all)};
  std::vector<Report::Section> wanting = {stuck_notes(rows, triage, detail),
                                          leftover_notes(rows, triage, detail)};
  // A terminal shows the end of a report, and a browser the top.
  if (detail == Detail::page) {
    placed.front().title = "Workloads";
    std::swap(wanting.front(), wanting.back());
    std::swap(placed, wanting);
    report.advice = advice_on(rows, triage);
  }
  std::ranges::move(placed, std::back_inserter(report.sections));
  std::ranges::move(wanting, std::back_inserter(report.sections));
}

}  // namespace stowage::cli
