#include "frontends/cli/output/usage_output.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/quantity.h"

namespace stowage::cli {
namespace {

std::int64_t free_in(const Usage::Amount& amount) {
  return std::max<std::int64_t>(amount.allocatable - amount.requested, 0);
}

std::string size_in_words(const Usage::PodSize& pod) {
  return fmt::format("{}{} CPU, {} memory", pod.gpus > 0 ? counted(pod.gpus, "GPU") + ", " : "",
                     model::Quantity::from_milli(pod.cpu_milli).str(),
                     model::format_amount("memory", model::Quantity::from_units(pod.memory_bytes)));
}

Room sum_of(const Usage& usage, std::string_view title, Usage::Amount Usage::NodeUsage::*resource,
            double unit, const Usage::PodSize& pod) {
  Room room = {.title = title, .decimals = unit == 1 ? 0 : 1, .usable_for = size_in_words(pod)};
  for (const Usage::NodeUsage& node : usage.nodes) {
    room.allocatable += static_cast<double>((node.*resource).allocatable) / unit;
    room.free += static_cast<double>(free_in(node.*resource)) / unit;
    room.usable += static_cast<double>((node.*resource).usable) / unit;
  }
  return room;
}

std::string share_requested(double requested, double allocatable) {
  return allocatable > 0 ? fmt::format("{:.0f}%", 100 * requested / allocatable) : "-";
}

Report::Section room_table(const std::vector<Room>& rooms) {
  Report::Section table = {
      .columns = {{"RESOURCE"}, {"ALLOCATABLE", true}, {"FREE", true}, {"USABLE", true}, {"BY PODS OF"}}};
  for (const Room& room : rooms) {
    table.rows.push_back({std::string(room.title), room.number(room.allocatable), room.number(room.free),
                          room.number(room.usable), room.usable_for});
  }
  return table;
}

Report::Section fullness_table(const Usage& usage) {
  Report::Section table = {
      .title = "Requested",
      .columns = {{"NODE"}, {"ZONE"}, {"CPU", true}, {"MEMORY", true}, {"GPUS", true}, {"PODS", true}}};
  for (const Usage::NodeUsage& node : usage.nodes) {
    std::vector<Report::Text> row = {node.name + (node.cordoned ? " (cordoned)" : ""), node.zone};
    for (const Usage::Amount& amount : {node.cpu_milli, node.memory_bytes, node.gpus})
      row.emplace_back(share_requested(amount.requested, amount.allocatable));
    row.emplace_back(std::to_string(node.pods.requested));
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace

std::string Room::number(double amount) const { return fmt::format("{:.{}f}", amount, decimals); }

std::vector<Room> room_in(const Usage& usage, bool with_gpus) {
  std::vector<Room> rooms = {
      sum_of(usage, "CPU (cores)", &Usage::NodeUsage::cpu_milli, 1000, usage.typical_pod),
      sum_of(usage, "Memory (GiB)", &Usage::NodeUsage::memory_bytes, 1 << 30, usage.typical_pod)};
  if (with_gpus) rooms.push_back(sum_of(usage, "GPUs", &Usage::NodeUsage::gpus, 1, usage.typical_gpu_pod));
  return rooms;
}

bool has_gpus(const Usage& usage) {
  return std::ranges::any_of(usage.nodes,
                             [](const Usage::NodeUsage& node) { return node.gpus.allocatable > 0; });
}

std::string gpus_by_pod_size(const Usage& usage) {
  constexpr std::int64_t kLargestPod = 16;
  std::int64_t largest = 0;
  for (const Usage::NodeUsage& node : usage.nodes) largest = std::max(largest, node.gpus.allocatable);
  std::vector<std::string> parts;
  for (std::int64_t size = 1; size <= std::min(largest, kLargestPod); size *= 2) {
    std::int64_t usable = 0;
    for (const Usage::NodeUsage& node : usage.nodes)
      usable += node.cordoned ? 0 : free_in(node.gpus) / size * size;
    parts.push_back(fmt::format("{} by pods of {}", usable, counted(size, "GPU")));
  }
  return parts.empty() ? "" : fmt::format("Free GPUs that could be used: {}.", fmt::join(parts, ", "));
}

Report usage_report(const Usage& usage, Detail detail) {
  const std::vector<Room> rooms = room_in(usage, has_gpus(usage));
  const auto requested = [](const Room& room) {
    return share_requested(room.allocatable - room.free, room.allocatable);
  };
  Report report = {.verdict = {usage.nodes.empty()
                                   ? "The cluster has no nodes."
                                   : fmt::format("{} of the CPU and {} of the memory of {} are requested.",
                                                 requested(rooms[0]), requested(rooms[1]),
                                                 counted(usage.nodes.size(), "node"))}};
  if (detail != Detail::page) {  // Every page has it.
    report.sections.push_back(room_table(rooms));
    report.sections.back().footer = gpus_by_pod_size(usage);
  }
  if (detail != Detail::brief) report.sections.push_back(fullness_table(usage));
  return report;
}

}  // namespace stowage::cli
