#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "api/answers/exit_code.h"
#include "kube/json/writer.h"

// An answer is made once, here, for the command line and for ask(): its fields, warnings and exit code.
namespace stowage::api {

using Clock = std::chrono::steady_clock;

// Each kind of answer asks its question when it is made.
class Answer {
 public:
  Answer() = default;
  Answer(const Answer&) = delete;
  Answer& operator=(const Answer&) = delete;
  virtual ~Answer() = default;

  virtual void add_fields(kube::JsonWriter& json) const = 0;

  ExitCode verdict = ExitCode::success;
  std::size_t lost_pods = 0;
  std::vector<std::string> warnings;
  Clock::time_point started;  // These two bound what `placeSeconds` covers.
  Clock::time_point ended;

 protected:
  void timed(const std::function<void()>& work);
  void warn(const std::vector<std::string>& more);
  void warn_of_unknown(std::size_t pods);
};

// What --fail-on names.
struct FailOn {
  // Takes "lost", "warning", or both with a comma. False for anything else.
  bool add(const std::string& events);
  ExitCode exit_code(ExitCode verdict, std::size_t lost_pods, bool has_warnings) const;

  bool lost = false;
  bool warning = false;
};

// What every answer ends with.
struct Closing {
  std::string kubernetes_version;
  const std::vector<std::string>& warnings;  // Of the input and of the answer.
  ExitCode exit_code;
  Clock::time_point loading_started;
};
void add_whole_answer(kube::JsonWriter& json, const Answer& answer, const Closing& closing);

}  // namespace stowage::api
