#include <absl/strings/escaping.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <span>

#include "frontends/cli/output/html/assets.h"
#include "frontends/cli/output/html/escape.h"
#include "frontends/cli/output/html/node_charts.h"
#include "frontends/cli/output/report.h"

namespace stowage::cli {
namespace {

// Of a table's rows, a section's notes or a note's pods. A browser grows slow with more.
constexpr std::size_t kMostEntries = 10'000;
// A page with fewer entries needs no filter, and so has no script.
constexpr std::size_t kFewestToFilter = 25;

std::string_view css_class(Colour colour) {
  constexpr std::array<std::string_view, 6> kNames = {"", "bold", "dim", "red", "green", "yellow"};
  return kNames[static_cast<std::size_t>(colour)];
}

template <class Entry>
std::span<const Entry> shown(const std::vector<Entry>& entries) {
  return std::span(entries).first(std::min(entries.size(), kMostEntries));
}

void write_rest(Output& out, std::size_t entries) {
  if (entries > kMostEntries)
    out.print("<small>And {} more, which -o json lists.</small>\n", entries - kMostEntries);
}

void write_html_table(Output& out, const Report::Section& section) {
  out << "<div class=\"scroll\"><table><tr>";
  for (const Report::Column& column : section.columns) {
    out.print("<th class=\"{}\">{}</th>", column.numeric ? "n" : "", html(column.title));
  }
  out << "</tr>\n";
  for (const auto& row : shown(section.rows)) {
    out << "<tr class=\"entry\">";
    for (std::size_t i = 0; i < row.size(); ++i) {
      out.print("<td class=\"{}{}\">{} </td>", section.columns[i].numeric ? "n " : "",
                css_class(row[i].colour), html(row[i].text));
    }
    out << "</tr>\n";
  }
  out << "</table></div>\n";
  write_rest(out, section.rows.size());
}

void write_html_note(Output& out, const Report::Note& note) {
  out.print("<article class=\"entry\"><h3 class=\"{}\">{}</h3><pre>", css_class(note.heading.colour),
            html(note.heading.text));
  for (const std::string& line : note.lines) out << html(line) << '\n';
  out << "</pre>";
  if (!note.pods.empty()) {
    out.print("<details><summary>{}</summary><ul class=\"scroll\">", counted(note.pods.size(), "pod"));
    for (const std::string& pod : shown(note.pods)) out.print("<li>{}</li>\n", html(pod));
    out << "</ul>";
    write_rest(out, note.pods.size());
    out << "</details>";
  }
  out << "</article>\n";
}

void write_html_section(Output& out, const Report::Section& section) {
  if (section.empty()) return;
  if (!section.title.empty()) out.print("<h2>{}</h2>\n", html(section.title));
  if (!section.rows.empty()) write_html_table(out, section);
  out << (section.notes.size() > kFewestToFilter ? "<div class=\"scroll\">" : "<div>");
  for (const Report::Note& note : shown(section.notes)) write_html_note(out, note);
  out << "</div>\n";
  write_rest(out, section.notes.size());
  if (!section.footer.empty()) out.print("<small>{}</small>\n", html(section.footer));
}

bool needs_filter(const Report& report) {
  std::size_t entries = 0;
  for (const Report::Section& section : report.sections) {
    entries += section.rows.size() + section.notes.size();
    for (const Report::Note& note : section.notes) entries += note.pods.size();
  }
  return entries >= kFewestToFilter;
}

// The page's policy lets no script run but the one that has this digest.
std::string digest_of_script() {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest;
  SHA256(reinterpret_cast<const unsigned char*>(kFilterScript.data()), kFilterScript.size(), digest.data());
  return absl::Base64Escape({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

void write_header(Output& out, const Report& report, const PageFacts& facts) {
  out.print(
      "<header class=\"{}\"><dl><dt>Cluster</dt><dd>{}</dd><dt>State</dt><dd>{}</dd>"
      "<dt>Kubernetes</dt><dd>{}</dd></dl>\n<h1>{}</h1>",
      css_class(report.verdict.colour), html(facts.cluster_name), html(facts.date),
      html(facts.kubernetes_version), html(report.verdict.text));
  for (const std::string& line : report.summary) out.print("<p>{}</p>", html(line));
  std::vector<std::string> advice = report.advice;
  if (!facts.warnings.empty())
    advice.push_back(fmt::format("Read the {} at the end.", counted(facts.warnings.size(), "warning")));
  if (advice.empty() && report.verdict.colour != Colour::none)
    advice.emplace_back(report.verdict.colour == Colour::green ? "Nothing: no change is needed."
                                                               : "See the reasons below.");
  if (!advice.empty()) out << "<h2>What to do</h2>";
  for (const std::string& line : advice) out.print("<p>{}</p>", html(line));
  out << "</header>\n";
}

}  // namespace

void write_html(const Report& report, const PageFacts& facts) {
  const bool has_filter = needs_filter(report);
  Output out;
  out.print(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
      R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'{}">)"
      "\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
      has_filter ? fmt::format("; script-src 'sha256-{}'", digest_of_script()) : "");
  out.print("<title>{}: {}</title>\n<style>{}</style></head><body>\n", html(facts.cluster_name),
            html(report.verdict.text), kPageStyle);
  write_header(out, report, facts);
  if (has_filter) {
    out << R"(<nav hidden><input type="search" id="filter" aria-label="Filter" )"
           R"(placeholder="Filter by pod, workload, node or cause"> <small id="matches"></small></nav>)";
  }
  for (const Report::Section& section : report.sections) write_html_section(out, section);
  write_heat_maps(out, facts);
  write_room(out, facts);
  if (!facts.warnings.empty()) out << "<h2>Warnings</h2>\n";
  for (const std::string& warning : facts.warnings) out.print("<p class=\"yellow\">{}</p>\n", html(warning));
  out.print("<footer>stowage {} {}, with the rules of kube-scheduler {}</footer>\n", version(), facts.command,
            facts.kubernetes_version);
  if (has_filter) out.print("<script>{}</script>\n", kFilterScript);
  out << "</body></html>\n";
  out.flush();
}

}  // namespace stowage::cli
