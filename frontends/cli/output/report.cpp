#include "frontends/cli/output/report.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

namespace stowage::cli {
namespace {

std::size_t display_width(std::string_view text) {
  return std::ranges::count_if(printable(text), [](char byte) { return (byte & 0xc0) != 0x80; });
}

void write_text_table(Output& out, const Report::Section& section) {
  std::vector<Report::Text> titles;
  std::vector<std::size_t> widths;
  for (const Report::Column& column : section.columns) {
    titles.emplace_back(column.title, Colour::dim);
    widths.push_back(display_width(column.title));
  }
  for (const auto& row : section.rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], display_width(row[i].text));
  }
  const auto write_row = [&](const std::vector<Report::Text>& row) {
    std::size_t owed = 0;  // Spaces wait for the next text, so that no line ends in them.
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::size_t spare = widths[i] - display_width(row[i].text);
      const bool numeric = section.columns[i].numeric;
      if (numeric) owed += spare;
      if (!row[i].text.empty()) {
        out.pad(std::exchange(owed, 0));
        out.text(row[i].text, row[i].colour);
      }
      owed += (numeric ? 0 : spare) + 3;
    }
    out << '\n';
  };
  write_row(titles);
  for (const auto& row : section.rows) write_row(row);
}

void write_line(Output& out, std::size_t indent, std::string_view text, Colour colour = Colour::none) {
  out.pad(indent);
  out.text(text, colour);
  out << '\n';
}

// Reasons are parted by a comma, and each starts with its number of nodes.
std::size_t end_of_reason(std::string_view reasons) {
  std::size_t comma = reasons.find(", ");
  while (comma != std::string_view::npos &&
         (comma + 2 == reasons.size() || !absl::ascii_isdigit(reasons[comma + 2]))) {
    comma = reasons.find(", ", comma + 1);
  }
  return comma;
}

void add_reason_lines(std::vector<std::string>& lines, std::string_view part) {
  constexpr std::string_view kLead = " nodes are available: ";
  const std::size_t lead = part.find(kLead);
  if (lead == std::string_view::npos) {
    lines.emplace_back(part);
    return;
  }
  lines.emplace_back(part.substr(0, lead + kLead.size() - 1));
  part.remove_prefix(lead + kLead.size());
  // kube-scheduler says this of every pod without resource claims.
  for (const std::string_view ending : {" no new claims to deallocate,", "."}) {
    if (part.ends_with(ending)) part.remove_suffix(ending.size());
  }
  for (;;) {
    const std::size_t end = end_of_reason(part);
    lines.push_back(fmt::format("  {}", part.substr(0, end)));
    if (end == std::string_view::npos) return;
    part.remove_prefix(end + 2);
  }
}

}  // namespace

void write_text(const Report& report) {
  Output out;
  write_line(out, 0, report.verdict.text, report.verdict.colour);
  for (const std::string& line : report.summary) write_line(out, 0, line);
  for (const Report::Section& section : report.sections) {
    if (section.empty()) continue;
    out << '\n';
    if (!section.title.empty()) write_line(out, 0, section.title + ":", Colour::bold);
    if (!section.rows.empty()) write_text_table(out, section);
    for (const Report::Note& note : section.notes) {
      write_line(out, 2, note.heading.text, note.heading.colour);
      for (const std::string& line : note.lines) write_line(out, 4, line);
    }
    if (!section.footer.empty()) write_line(out, 0, section.footer, Colour::dim);
  }
  out.flush();
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::vector<std::string> message_lines(std::string_view message) {
  std::vector<std::string> lines;
  if (message.empty()) return lines;
  const std::size_t preemption = message.find(" preemption: ");
  add_reason_lines(lines, message.substr(0, preemption));
  if (preemption != std::string_view::npos) add_reason_lines(lines, message.substr(preemption + 1));
  return lines;
}

}  // namespace stowage::cli
