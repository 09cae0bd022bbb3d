#include "api/answers/answer.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

namespace stowage::api {

void Answer::timed(const std::function<void()>& work) {
  started = Clock::now();
  work();
  ended = Clock::now();
}

void Answer::warn(const std::vector<std::string>& more) {
  warnings.insert(warnings.end(), more.begin(), more.end());
}

void Answer::warn_of_unknown(std::size_t pods) {
  if (pods == 0) return;
  warnings.push_back(fmt::format("the answer for {} {} is unknown; later answers assume that {} no room",
                                 pods, pods == 1 ? "pod" : "pods", pods == 1 ? "it takes" : "they take"));
}

bool FailOn::add(const std::string& events) {
  for (const std::string& event : std::vector<std::string>(absl::StrSplit(events, ','))) {
    if (event != "lost" && event != "warning") return false;
    (event == "lost" ? lost : warning) = true;
  }
  return true;
}

ExitCode FailOn::exit_code(ExitCode verdict, std::size_t lost_pods, bool has_warnings) const {
  const bool fails = (lost && lost_pods > 0) || (warning && has_warnings);
  return verdict == ExitCode::success && fails ? ExitCode::unplaced : verdict;
}

void add_whole_answer(kube::JsonWriter& json, const Answer& answer, const Closing& closing) {
  using Seconds = std::chrono::duration<double>;
  answer.add_fields(json);
  json.add("exitCode", static_cast<int>(closing.exit_code));
  json.add("kubernetesVersion", closing.kubernetes_version);
  json.add_list("warnings", closing.warnings);
  json.key("timing").open_map(kube::JsonWriter::Layout::one_line);
  json.add("loadSeconds", Seconds(answer.started - closing.loading_started).count());
  json.add("placeSeconds", Seconds(answer.ended - answer.started).count()).close();
}

}  // namespace stowage::api
