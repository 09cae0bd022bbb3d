#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "frontends/cli/output/html_style.h"
#include "frontends/cli/output/report.h"

namespace stowage::cli {
namespace {

using NodeUsage = Usage::NodeUsage;

constexpr std::size_t kMostPageRows = 500;

// Safe between tags and inside a quoted attribute.
std::string html(std::string_view text) {
  std::string result;
  for (const char character : printable(text)) {
    if (std::string_view("<>&\"'").find(character) == std::string_view::npos) {
      result += character;
    } else {
      result += fmt::format("&#{};", static_cast<int>(character));
    }
  }
  return result;
}

std::string_view css_class(Colour colour) {
  constexpr std::array<std::string_view, 6> kNames = {"", "bold", "dim", "red", "green", "yellow"};
  return kNames[static_cast<std::size_t>(colour)];
}

void write_html_table(Output& out, const Report::Section& section) {
  out << "<table><tr>";
  for (const Report::Column& column : section.columns) {
    out.print("<th class=\"{}\">{}</th>", column.numeric ? "n" : "", html(column.title));
  }
  out << "</tr>\n";
  const std::size_t shown = std::min(section.rows.size(), kMostPageRows);
  for (const auto& row : std::span(section.rows).first(shown)) {
    out << "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      out.print("<td class=\"{}{}\">{}</td>", section.columns[i].numeric ? "n " : "",
                css_class(row[i].colour), html(row[i].text));
    }
    out << "</tr>\n";
  }
  out << "</table>\n";
  if (shown < section.rows.size()) {
    out.print("<small>And {}.</small>\n", counted(section.rows.size() - shown, "more row"));
  }
}

void write_html_section(Output& out, const Report::Section& section) {
  if (section.empty()) return;
  if (!section.title.empty()) out.print("<h2>{}</h2>\n", html(section.title));
  if (!section.rows.empty()) write_html_table(out, section);
  for (const Report::Note& note : section.notes) {
    out.print("<h3 class=\"{}\">{}</h3><pre>", css_class(note.heading.colour), html(note.heading.text));
    for (const std::string& line : note.lines) out << html(line) << '\n';
    out << "</pre>\n";
  }
  if (!section.footer.empty()) out.print("<small>{}</small>\n", html(section.footer));
}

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

bool has_gpus(const PageFacts& facts) {
  const auto in = [](const Usage& usage) {
    return std::ranges::any_of(usage.nodes, [](const NodeUsage& node) { return node.gpus.allocatable > 0; });
  };
  return in(facts.before) || (facts.after != nullptr && in(*facts.after));
}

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
  if (has_gpus(facts)) write_choice("gpus", "GPUs");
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

struct PageResource {
  std::string_view title;
  Usage::Amount NodeUsage::*amount;
  double unit;
};

void write_room_row(Output& out, const PageResource& resource, std::string_view when, const Usage& usage) {
  double allocatable = 0;
  double free = 0;
  double usable = 0;
  for (const NodeUsage& node : usage.nodes) {
    const Usage::Amount& amount = node.*resource.amount;
    allocatable += amount.allocatable / resource.unit;
    free += std::max<std::int64_t>(amount.allocatable - amount.requested, 0) / resource.unit;
    usable += amount.usable / resource.unit;
  }
  out.print(R"(<tr><td>{0}</td><td>{1}</td><td class="n">{2:.{5}f}</td><td class="n">{3:.{5}f}</td>)"
            R"(<td class="n">{4:.{5}f}</td>)",
            resource.title, when, allocatable, free, usable, resource.unit == 1 ? 0 : 1);
  out.print(
      R"(<td><div class="bar"><b style="width:{:.1f}%"></b><u style="width:{:.1f}%"></u></div></td></tr>)",
      percent(allocatable - free, allocatable), percent(usable, allocatable));
  out << '\n';
}

void write_room(Output& out, const PageFacts& facts) {
  std::vector<PageResource> resources = {{"CPU (cores)", &NodeUsage::cpu_milli, 1000},
                                         {"Memory (GiB)", &NodeUsage::memory_bytes, 1 << 30}};
  if (has_gpus(facts)) resources.push_back({"GPUs", &NodeUsage::gpus, 1});
  out << R"(<h2>Free and usable</h2><table><tr><th>RESOURCE</th><th></th><th class="n">ALLOCATABLE</th>)"
         R"(<th class="n">FREE</th><th class="n">USABLE</th><th></th></tr>)";
  for (PageResource resource : resources) {
    write_room_row(out, resource, facts.after != nullptr ? "before" : "", facts.before);
    resource.title = "";
    if (facts.after != nullptr) write_room_row(out, resource, "after", *facts.after);
  }
  out << "</table>\n<small>Blue is requested and green is usable. Orange is free, but on a node that is "
         "cordoned or "
         "has no room for one more pod of the median size.</small>\n";
}

}  // namespace

void write_html(const Report& report, const PageFacts& facts) {
  Output out;
  out << "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
         R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">)"
         "\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n";
  out.print("<title>{0}</title>\n<style>{1}</style></head><body>\n<header class=\"{2}\"><h1>{0}</h1>",
            html(report.verdict.text), kPageStyle, css_class(report.verdict.colour));
  for (const std::string& line : report.summary) out.print("<p>{}</p>", html(line));
  out << "</header>\n";
  write_heat_maps(out, facts);
  for (const Report::Section& section : report.sections) write_html_section(out, section);
  write_room(out, facts);
  if (!facts.warnings.empty()) out << "<h2>Warnings</h2>\n";
  for (const std::string& warning : facts.warnings) out.print("<p class=\"yellow\">{}</p>\n", html(warning));
  out.print("<footer>stowage {} {}, with the rules of kube-scheduler {}</footer>\n</body></html>\n",
            version(), facts.command, facts.kubernetes_version);
  out.flush();
}

}  // namespace stowage::cli
