#include "frontends/cli/arguments/help.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <string>

namespace stowage::cli {
namespace {

constexpr std::size_t kHelpWidth = 100;
constexpr std::size_t kFlagHelpColumn = 32;

// Continues a line that has reached `indent`.
void write_wrapped(Output& out, const std::string& text, std::size_t indent) {
  std::size_t column = indent;
  for (const std::string& word : std::vector<std::string>(absl::StrSplit(text, ' '))) {
    if (column > indent && column + 1 + word.size() > kHelpWidth) {
      out << '\n';
      out.pad(column = indent);
    } else if (column > indent) {
      out << ' ';
      ++column;
    }
    out << word;
    column += word.size();
  }
  out << '\n';
}

void write_heading(Output& out, std::string_view heading) {
  out << '\n';
  out.text(heading, Colour::bold);
  out << '\n';
}

void write_flag(Output& out, const Flag& flag) {
  std::string usage = flag.names.starts_with("--") ? "      " : "  ";
  if (!flag.is_positional()) usage += absl::StrJoin(flag.spellings(), ", ") + " ";
  usage += flag.value;
  out << usage;
  const bool own_line = usage.size() + 2 > kFlagHelpColumn;
  if (own_line) out << '\n';
  out.pad(own_line ? kFlagHelpColumn : kFlagHelpColumn - usage.size());
  write_wrapped(out, flag.help + (flag.choices.empty() ? "" : ": " + absl::StrJoin(flag.choices, ", ")),
                kFlagHelpColumn);
}

void write_examples(Output& out, std::string_view program, const std::vector<Example>& examples) {
  if (examples.empty()) return;
  write_heading(out, "Examples:");
  for (const Example& example : examples) {
    if (&example != &examples.front()) out << '\n';
    out.text("  # " + example.purpose, Colour::dim);
    out.print("\n  {}\n", absl::StrReplaceAll(example.command, {{"stowage ", std::string(program) + " "}}));
  }
}

}  // namespace

void write_overview(Output& out, std::string_view program, const std::vector<Description>& commands) {
  out << "stowage places pods on nodes with the decisions of kube-scheduler v1.34.3, or of another "
         "release.\n";
  write_heading(out, "Usage:");
  out.print("  {} COMMAND [flags]\n", program);
  write_heading(out, "Commands:");
  for (const Description& command : commands) out.print("  {:<12}{}\n", command.name, command.summary);
  write_examples(out, program,
                 {{"Will this release fit?", "helm template ./chart | stowage place --state dump.json -f -"},
                  {"Can this node be drained?", "stowage what-if --state dump.json --drain node-7"}});
  out.print("\nRun '{0} COMMAND --help' for a command's flags, or '{0} --version'.\n", program);
}

void write_help(Output& out, std::string_view program, const Description& command) {
  out << command.summary << ".\n";
  for (const std::string& paragraph :
       std::vector<std::string>(absl::StrSplit(command.details, '\n', absl::SkipEmpty()))) {
    out << '\n';
    write_wrapped(out, paragraph, 0);
  }
  write_heading(out, "Usage:");
  out.print("  {} {}", program, command.name);
  for (const Flag& flag : command.flags) {
    if (flag.is_positional()) out << (flag.required ? " " + flag.value : " [" + flag.value + "]");
  }
  out << " [flags]\n";
  write_examples(out, program, command.examples);
  write_heading(out, "Flags:");
  for (const Flag& flag : command.flags) write_flag(out, flag);
  write_flag(out, {.names = "-h,--help", .help = "Show this help"});
}

}  // namespace stowage::cli
