#include "frontends/cli/arguments/command.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <type_traits>

namespace stowage::cli {
namespace {

template <class Number>
Number parse_number(const Flag& flag, const std::string& text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool in_range = number >= static_cast<Number>(flag.min) && number <= static_cast<Number>(flag.max);
  if (error == std::errc() && end == text.data() + text.size() && in_range) return number;
  const std::string range = flag.max == std::numeric_limits<std::int64_t>::max()
                                ? fmt::format("of at least {}", flag.min)
                                : fmt::format("from {} to {}", flag.min, flag.max);
  throw UsageError(fmt::format("{} takes a {} {}, not \"{}\"", flag.spellings().back(),
                               std::is_integral_v<Number> ? "whole number" : "number", range, text));
}

}  // namespace

std::vector<std::string> Flag::spellings() const { return absl::StrSplit(names, ','); }

void Flag::assign(const std::string& text) const {
  if (!choices.empty() && std::ranges::find(choices, text) == choices.end()) {
    throw UsageError(fmt::format("{} takes one of {}, not \"{}\"", spellings().back(),
                                 absl::StrJoin(choices, ", "), text));
  }
  std::visit(
      [&]<class T>(T* destination) {
        if constexpr (std::is_same_v<T, bool>) {
          if (text != "true" && text != "false") {
            throw UsageError(fmt::format("{} takes true or false, not \"{}\"", spellings().back(), text));
          }
          *destination = text == "true";
        } else if constexpr (std::is_same_v<T, std::string> ||
                             std::is_same_v<T, std::optional<std::string>>) {
          *destination = text;
        } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
          destination->push_back(text);
        } else if constexpr (std::is_same_v<T, double>) {
          *destination = parse_number<double>(*this, text);
        } else {
          *destination = parse_number<std::int64_t>(*this, text);
        }
      },
      target);
}

}  // namespace stowage::cli
