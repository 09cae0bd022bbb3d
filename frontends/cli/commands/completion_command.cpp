#include "frontends/cli/commands/completion_command.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "frontends/cli/commands/commands.h"
#include "frontends/cli/output/output.h"

namespace stowage::cli {
namespace {

void write_bash_command(Output& out, const Description& command) {
  std::vector<std::string> words = {"--help"};
  bool takes_paths = false;
  out.print("    {})\n      case $previous in\n", command.name);
  for (const Flag& flag : command.flags) {
    if (flag.is_positional()) {
      words.insert(words.end(), flag.choices.begin(), flag.choices.end());
      takes_paths |= flag.takes_path();
      continue;
    }
    const std::vector<std::string> spellings = flag.spellings();
    words.insert(words.end(), spellings.begin(), spellings.end());
    if (!flag.takes_value()) continue;
    out.print("        {}) {} ;;\n", absl::StrJoin(spellings, "|"),
              flag.takes_path() ? "paths=1" : "words='" + absl::StrJoin(flag.choices, " ") + "'");
  }
  out.print("        *) words='{}'{} ;;\n      esac ;;\n", absl::StrJoin(words, " "),
            takes_paths ? "; paths=1" : "");
}

void write_bash(Output& out, const std::vector<Description>& commands) {
  out << R"(_stowage() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} words='' paths='' command=''
  [[ $current == = ]] && current=''
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD-2]}
  ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
  case $command in
)";
  std::string names;
  for (const Description& command : commands) {
    write_bash_command(out, command);
    names += command.name + " ";
  }
  out.print("    ''|help) words='{}help --help --version' ;;\n", names);
  out << R"(  esac
  local IFS=$'\n'
  COMPREPLY=($(IFS=' ' compgen -W "$words" -- "$current"))
  if [[ $paths ]]; then
    compopt -o filenames 2>/dev/null
    COMPREPLY+=($(compgen -f -- "$current"))
  fi
}
complete -F _stowage stowage kubectl-stowage
)";
}

std::string fish_quoted(const std::string& text) {
  return "'" + absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"'", "\\'"}}) + "'";
}

void write_fish(Output& out, const std::vector<Description>& commands) {
  out << "complete -c stowage -f\ncomplete -c kubectl-stowage -w stowage\n";
  for (const Description& command : commands) {
    out.print("complete -c stowage -n __fish_use_subcommand -a {} -d {}\n", command.name,
              fish_quoted(command.summary));
    for (const Flag& flag : command.flags) {
      out.print("complete -c stowage -n '__fish_seen_subcommand_from {}'", command.name);
      if (!flag.is_positional()) {
        for (const std::string& spelling : flag.spellings()) {
          const bool is_long = spelling.starts_with("--");
          out.print(" {} {}", is_long ? "-l" : "-s", spelling.substr(is_long ? 2 : 1));
        }
        if (flag.takes_value()) out << " -r";
      }
      if (flag.takes_path()) out << " -F";
      if (!flag.choices.empty()) out.print(" -a '{}'", absl::StrJoin(flag.choices, " "));
      out.print(" -d {}\n", fish_quoted(flag.help));
    }
  }
}

class CompletionCommand final : public Command {
 public:
  Description describe() override {
    return {.name = "completion",
            .summary = "Print a script that completes commands and flags in a shell",
            .flags = {{.names = "shell",
                       .target = &shell_,
                       .value = "SHELL",
                       .help = "The shell",
                       .choices = {"bash", "zsh", "fish"},
                       .required = true}},
            .examples = {{"In bash or zsh", "source <(stowage completion bash)"},
                         {"In fish", "stowage completion fish | source"}}};
  }

  ExitCode run() override {
    const std::vector<std::unique_ptr<Command>> commands = all_commands();
    std::vector<Description> descriptions;
    descriptions.reserve(commands.size());
    for (const auto& command : commands) descriptions.push_back(command->describe());
    Output out;
    if (shell_ == "zsh") out << "autoload -U +X bashcompinit && bashcompinit\n";
    (shell_ == "fish" ? write_fish : write_bash)(out, descriptions);
    out.flush();
    return ExitCode::success;
  }

 private:
  std::string shell_;
};

}  // namespace

std::unique_ptr<Command> make_completion_command() { return std::make_unique<CompletionCommand>(); }

}  // namespace stowage::cli
