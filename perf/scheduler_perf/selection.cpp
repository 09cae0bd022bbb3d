#include "perf/scheduler_perf/selection.h"

#include <absl/strings/str_split.h>
#include <regex.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "kube/input/error.h"

namespace stowage::perf {

class Selection::Pattern {
 public:
  explicit Pattern(const std::string& text) {
    const int error = regcomp(&compiled_, text.c_str(), REG_EXTENDED | REG_NOSUB);
    if (error == 0) return;
    std::array<char, 128> problem{};
    regerror(error, &compiled_, problem.data(), problem.size());
    throw std::invalid_argument(kube::quote(text) + " is not a regular expression: " + problem.data());
  }
  ~Pattern() { regfree(&compiled_); }
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;

  bool occurs_in(const std::string& text) const {
    return regexec(&compiled_, text.c_str(), 0, nullptr, 0) == 0;
  }

 private:
  regex_t compiled_{};
};

Selection::Selection(std::string_view labels, const std::string& pattern)
    : whole_(std::make_shared<const Pattern>(pattern)) {
  const std::vector<std::string> terms = absl::StrSplit(std::string(labels), ',', absl::SkipEmpty());
  for (const std::string& term : terms) {
    const bool has_sign = term.starts_with('+') || term.starts_with('-');
    if (has_sign && term.size() == 1)
      throw std::invalid_argument("a label must follow " + term + " in the filter");
    (term.starts_with('-') ? forbidden_ : required_).push_back(term.substr(has_sign ? 1 : 0));
  }
  try {
    const std::vector<std::string> parts = absl::StrSplit(pattern, '/');
    for (const std::string& part : parts) parts_.push_back(std::make_shared<const Pattern>(part));
  } catch (const std::invalid_argument&) {
    parts_.clear();  // A slash was inside brackets, so match only against the whole name.
  }
}

bool Selection::accepts_labels(const std::vector<std::string>& labels) const {
  const auto is_present = [&](const std::string& label) {
    return std::ranges::find(labels, label) != labels.end();
  };
  return std::ranges::all_of(required_, is_present) && std::ranges::none_of(forbidden_, is_present);
}

bool Selection::accepts_name(const std::string& name) const {
  if (whole_->occurs_in(name)) return true;
  const std::vector<std::string> levels = absl::StrSplit(name, '/');
  if (parts_.empty() || parts_.size() > levels.size()) return false;
  return std::equal(parts_.begin(), parts_.end(), levels.begin(),
                    [](const auto& part, const std::string& level) { return part->occurs_in(level); });
}

}  // namespace stowage::perf
