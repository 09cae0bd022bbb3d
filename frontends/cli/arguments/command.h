#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "api/answers/exit_code.h"

namespace stowage::cli {

using api::ExitCode;

// A mistake on the command line. Like any exception that leaves a command, it is printed and gives
// ExitCode::bad_input; this one also points to the command's help.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// One flag or positional argument. The parser, the help and shell completion all read this.
struct Flag {
  // A bool takes no value, and a vector may be repeated. A flag that is not given leaves it unchanged.
  using Target = std::variant<bool*, std::string*, std::optional<std::string>*, std::vector<std::string>*,
                              std::int64_t*, std::optional<std::int64_t>*, double*>;

  std::string names;  // "--state" or "-f,--filename". Without a dash, it is positional.
  Target target;
  std::string value;  // Its name in the help. The shell completes FILE and FOLDER as paths.
  std::string help;
  std::vector<std::string> choices;  // If there are any, the value must be one of them.
  std::int64_t min = 0;              // These two bound a number.
  std::int64_t max = std::numeric_limits<std::int64_t>::max();
  bool required = false;

  bool is_positional() const { return !names.starts_with('-'); }
  bool takes_value() const { return !std::holds_alternative<bool*>(target); }
  bool takes_path() const { return value == "FILE" || value == "FOLDER"; }
  std::vector<std::string> spellings() const;
  // Checks one value from the command line and stores it in `target`. Throws UsageError.
  void assign(const std::string& text) const;
};

struct Example {
  std::string purpose;
  std::string command;  // The whole line, as typed.
};

struct Description {
  std::string name;
  std::string summary;  // One line.
  std::string details;  // Paragraphs, wrapped by the help.
  std::vector<Flag> flags;
  std::vector<Example> examples;
};

// A subcommand. It is never destroyed, so what it keeps in members costs no time at exit.
class Command {
 public:
  virtual ~Command() = default;
  // The flags point at members, which are filled in before run() is called.
  virtual Description describe() = 0;
  virtual ExitCode run() = 0;
};

}  // namespace stowage::cli
