#include "frontends/cli/output/html/node_charts.h"

#include <algorithm>
#include <map>

#include "frontends/cli/output/html/escape.h"
#include "frontends/cli/output/usage_output.h"

namespace stowage::cli {
namespace {

using NodeUsage = Usage::NodeUsage;

double percent(double part, double whole) {
  return whole > 0 ? std::clamp(100 * part / whole, 0.0, 100.0) : 0;
}

// A node keeps its position in both maps, so that the eye can compare them.
struct Square {
  const NodeUsage* before = nullptr;
  const NodeUsage* after = nullptr;
};

void write_square(Output& out, const Square& square, bool after) {
  const NodeUsage* node = after ? square.after : square.before;
  if (node == nullptr) {
    out << (after ? fmt::format(R"(<i class="gone" title="{}: deleted"></i>)", html(square.before->name))
                  : R"(<i class="absent"></i>)");
    return;
  }
  const auto full = [](const Usage::Amount& amount) {
    return static_cast<int>(percent(amount.requested, amount.allocatable));
  };
  const std::string gpus = node->gpus.allocatable > 0
                               ? fmt::format(", {}/{} GPUs", node->gpus.requested, node->gpus.allocatable)
                               : "";
  const std::string_view kind = node->cordoned             ? " class=\"cordoned\""
                                : square.before == nullptr ? " class=\"new\""
                                                           : "";
  out.print(
      R"(<i{0} style="--c:{1};--m:{2};--g:{3};--p:{4}" title="{5}: CPU {1}%, memory {2}%{6}, {7}"></i>)",
      kind, full(node->cpu_milli), full(node->memory_bytes), full(node->gpus), full(node->pods),
      html(node->name), gpus, counted(node->pods.requested, "pod"));
}

bool shows_gpus(const PageFacts& facts) {
  return has_gpus(facts.before) || (facts.after != nullptr && has_gpus(*facts.after));
}

void write_room_row(Output& out, const Room& room, std::string_view title, std::string_view when) {
  out.print(
      R"(<tr><td>{}</td><td>{}</td><td class="n">{}</td><td class="n">{}</td><td class="n">{}</td><td>{}</td>)",
      title, when, room.number(room.allocatable), room.number(room.free), room.number(room.usable),
      room.usable_for);
  out.print(
      R"(<td><div class="bar"><b style="width:{:.1f}%"></b><u style="width:{:.1f}%"></u></div></td></tr>)",
      percent(room.allocatable - room.free, room.allocatable), percent(room.usable, room.allocatable));
  out << '\n';
}

}  // namespace

void write_heat_maps(Output& out, const PageFacts& facts) {
  std::map<std::string_view, std::map<std::string_view, Square>> zones;
  for (const NodeUsage& node : facts.before.nodes) zones[node.zone][node.name].before = &node;
  if (facts.after != nullptr) {
    for (const NodeUsage& node : facts.after->nodes) zones[node.zone][node.name].after = &node;
  }
  std::size_t count = 0;
  for (const auto& [zone, squares] : zones) count += squares.size();
  const int side = count <= 100 ? 28 : count <= 1000 ? 13 : 6;

  out << "<h2>Nodes by zone</h2>\n<section>";
  const auto write_choice = [&](std::string_view id, std::string_view label) {
    out.print(R"(<input type="radio" name="shown" id="{0}"{2}><label for="{0}">{1}</label>)", id, label,
              id == "cpu" ? " checked" : "");
  };
  write_choice("cpu", "CPU");
  write_choice("memory", "Memory");
  if (shows_gpus(facts)) write_choice("gpus", "GPUs");
  write_choice("pods", "Pods");
  out.print("\n<div class=\"maps\" style=\"--maps:{};--side:{}px;--gap:{}px\"><span></span>{}\n",
            facts.after != nullptr ? 2 : 1, side, side > 13 ? 3 : 1,
            facts.after != nullptr ? "<h3>Before</h3><h3>After</h3>" : "<h3>Now</h3>");
  for (const auto& [zone, squares] : zones) {
    out.print("<small>{}</small>", zone.empty() ? "no zone" : html(zone));
    for (const bool after : {false, true}) {
      if (after && facts.after == nullptr) break;
      out << "<div>";
      for (const auto& [name, square] : squares) write_square(out, square, after);
      out << "</div>\n";
    }
  }
  out << "</div></section>\n<small>A square is a node. Requested: 0% <span class=\"scale\"></span> 100%. "
         "Striped is cordoned, red is deleted, a green edge is new.</small>\n";
}

void write_room(Output& out, const PageFacts& facts) {
  const Usage& last = facts.after != nullptr ? *facts.after : facts.before;
  const std::vector<Room> before = room_in(facts.before, shows_gpus(facts));
  const std::vector<Room> after = room_in(last, shows_gpus(facts));
  out << R"(<h2>Free and usable</h2><div class="scroll"><table><tr><th>RESOURCE</th><th></th>)"
         R"(<th class="n">ALLOCATABLE</th><th class="n">FREE</th><th class="n">USABLE</th><th>BY PODS OF</th><th></th></tr>)";
  for (std::size_t i = 0; i < before.size(); ++i) {
    write_room_row(out, before[i], before[i].title, facts.after != nullptr ? "before" : "");
    if (facts.after != nullptr) write_room_row(out, after[i], "", "after");
  }
  out.print(
      "</table></div>\n<small>Blue is requested and green is usable. Orange is free, but on a node that is "
      "cordoned "
      "or has no room for one more pod of that size, which is the median. {}</small>\n",
      gpus_by_pod_size(last));
}

}  // namespace stowage::cli
