#include <algorithm>
#include <iostream>

#include "frontends/cli/commands/cluster_command.h"
#include "frontends/cli/commands/cluster_commands.h"
#include "frontends/cli/pipe/conversation.h"

namespace stowage::cli {
namespace {

// The other side answers each report with a line: `true` to go on.
bool report_and_ask(std::size_t done, std::size_t total) {
  write_standard_output(fmt::format("{{\"progress\":{{\"done\":{},\"total\":{}}}}}\n", done, total));
  std::string line;
  return std::getline(std::cin, line) && line.starts_with("true");
}

class PipeCommand final : public ClusterCommand {
 public:
  PipeCommand() : ClusterCommand("pipe") { needs_input_ = false; }

  Description describe() override {
    return {
        .name = "pipe",
        .summary = "Hold a cluster, and answer questions that come as lines of JSON",
        .details =
            "Each line on standard input is a question or a call of the library, and gets one line on "
            "standard "
            "output, with a result or an error. It ends when its input does. docs/pipe.md has the protocol.",
        .flags = with_shared_flags(
            {}, {"--filename", "--namespace", "--selector", "--output", "--fail-on", "--save-state"}),
        .examples = {
            {"Ask whether a node can be drained",
             R"(echo '{"question": "what-if", "drain": "node-7"}' | stowage pipe --state dump.json)"}}};
  }

  ExitCode run() override {
    if (std::ranges::count(state_paths_, "-") > 0 || config_path_ == "-")
      throw UsageError("standard input carries the requests, so it cannot be a file too");
    load();
    std::ios::sync_with_stdio(false);
    conversation_.emplace(std::move(cluster()), report_and_ask);
    for (std::string line; std::getline(std::cin, line);) {
      if (line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);  // As .NET starts a stream.
      write_standard_output(conversation_->reply_to(line) + '\n');
    }
    return ExitCode::success;
  }

 private:
  std::optional<Conversation> conversation_;
};

}  // namespace

std::unique_ptr<Command> make_pipe_command() { return std::make_unique<PipeCommand>(); }

}  // namespace stowage::cli
