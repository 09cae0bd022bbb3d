#include <algorithm>
#include <csignal>
#include <exception>
#include <new>
#include <string>
#include <vector>

#include "frontends/cli/allocator.h"
#include "frontends/cli/arguments/help.h"
#include "frontends/cli/arguments/parser.h"
#include "frontends/cli/commands/commands.h"
#include "frontends/cli/output/output.h"

namespace stowage::cli {
namespace {

class Program {
 public:
  explicit Program(std::string_view path)
      : name_(path.ends_with("kubectl-stowage") ? "kubectl stowage" : "stowage"), help_hint_(name_) {
    for (const auto& command : commands_) descriptions_.push_back(command->describe());
  }

  ExitCode run(std::vector<std::string> arguments) {
    try {
      return dispatch(std::move(arguments));
    } catch (const UsageError& error) {
      print_error(fmt::format("{}\nSee '{} --help'.", error.what(), help_hint_));
    } catch (const std::bad_alloc&) {
      exit_out_of_memory();
    } catch (const std::exception& error) {
      print_error(error.what());
    }
    return ExitCode::bad_input;
  }

 private:
  ExitCode dispatch(std::vector<std::string> arguments) {
    if (arguments.empty()) throw UsageError("name a command, such as place");
    if (arguments[0] == "help" && arguments.size() > 1) arguments = {arguments[1], "--help"};
    const std::string first = arguments[0];
    arguments.erase(arguments.begin());

    Output out;
    if (first == "--version" || first == "version") {
      out << "stowage " STOWAGE_VERSION " (kube-scheduler v1.34.3)\n";
    } else if (first == "--help" || first == "-h" || first == "help") {
      write_overview(out, name_, descriptions_);
    } else {
      const auto found = std::ranges::find(descriptions_, first, &Description::name);
      if (found == descriptions_.end()) {
        throw UsageError(first.starts_with('-') ? "name a command before " + first
                                                : "unknown command " + first);
      }
      help_hint_ += " " + first;
      if (parse_arguments(*found, std::move(arguments)))
        return commands_[found - descriptions_.begin()]->run();
      write_help(out, name_, *found);
    }
    out.flush();
    return ExitCode::success;
  }

  std::string name_;
  std::string help_hint_;
  std::vector<std::unique_ptr<Command>> commands_ = all_commands();
  std::vector<Description> descriptions_;
};

}  // namespace
}  // namespace stowage::cli

int main(int argc, char** argv) {
  // A peer that closes a socket must not end the program. Output deals with a closed standard output.
  std::signal(SIGPIPE, SIG_IGN);
  stowage::cli::exit_when_out_of_memory();
  // Never freed: taking a large cluster apart would cost as much as placing its pods.
  static auto* volatile program = new stowage::cli::Program(argc > 0 ? argv[0] : "");
  return static_cast<int>(program->run({argv + std::min(argc, 1), argv + argc}));
}
