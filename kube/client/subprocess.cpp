#include "kube/client/subprocess.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <stdexcept>
#include <system_error>
#include <thread>

#include "kube/client/backoff.h"

namespace stowage::kube {
namespace {

constexpr std::size_t kMostSubprocessBytes = std::size_t{1} << 20;

std::vector<std::string> merged_environment(std::vector<std::string> variables) {
  for (char** own = environ; *own != nullptr; ++own) {
    const std::string_view variable = *own;
    const std::string_view name = variable.substr(0, variable.find('=') + 1);
    if (std::ranges::none_of(variables, [&](const std::string& given) { return given.starts_with(name); }))
      variables.emplace_back(variable);
  }
  return variables;
}

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// A running program, which is ended if it is left behind.
class ChildProcess {
 public:
  explicit ChildProcess(const Subprocess& program) {
    std::vector<std::string> arguments = program.arguments;
    std::vector<std::string> environment = merged_environment(program.environment);
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (!program.interactive)
      posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    const int error = posix_spawnp(&id_, arguments[0].c_str(), &actions, nullptr,
                                   null_terminated(arguments).data(), null_terminated(environment).data());
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    output_ = ends[0];
    if (error == 0) return;
    close(output_);
    throw std::system_error(error, std::generic_category(), "it cannot be started");
  }
  ~ChildProcess() {
    close(output_);
    if (id_ == 0) return;
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  // Waits briefly for more output. False at its end.
  bool read_into(std::string& text) const {
    pollfd ready{.fd = output_, .events = POLLIN};
    if (poll(&ready, 1, 100) <= 0) return true;
    std::array<char, 4096> buffer{};
    const ssize_t size = read(output_, buffer.data(), buffer.size());
    if (size > 0) text.append(buffer.data(), size);
    return size > 0 || (size < 0 && errno == EINTR);
  }

  bool has_ended(int& status) {
    const pid_t ended = waitpid(id_, &status, WNOHANG);
    if (ended == 0 || (ended < 0 && errno == EINTR)) return false;
    id_ = 0;
    // The kernel keeps no status if SIGCHLD is ignored, which a process inherits from its parent.
    if (ended < 0)
      throw std::runtime_error("its exit code cannot be read: " + std::generic_category().message(errno));
    return true;
  }

 private:
  pid_t id_ = 0;
  int output_ = -1;
};

}  // namespace

std::string output_of(const Subprocess& program) {
  const Clock::time_point deadline = Clock::now() + program.timeout;
  const auto check_time = [&] {
    if (!program.interactive && Clock::now() > deadline)
      throw std::runtime_error("it did not finish in time");
  };
  ChildProcess child(program);
  std::string output;
  while (child.read_into(output)) {
    check_time();
    if (output.size() > kMostSubprocessBytes) throw std::runtime_error("it printed more than 1 MiB");
  }
  int status = 0;
  while (!child.has_ended(status)) {
    check_time();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (!WIFEXITED(status))
    throw std::runtime_error("it was ended by signal " + std::to_string(WTERMSIG(status)));
  if (WEXITSTATUS(status) != 0)
    throw std::runtime_error("it failed with exit code " + std::to_string(WEXITSTATUS(status)));
  return output;
}

}  // namespace stowage::kube
