#include "kube/config/fields.h"

#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "kube/decode/spelling.h"

namespace stowage::kube {
namespace {

std::string list_of_words(std::initializer_list<std::string_view> words) {
  std::string text;
  for (const std::string_view word : words) text.append(text.empty() ? "" : ", ").append(word);
  return text;
}

}  // namespace

void allow_fields(Value object, std::initializer_list<std::string_view> known) {
  std::set<std::string_view> seen;
  for (const auto [key, value] : object.members()) {
    if (std::find(known.begin(), known.end(), key) == known.end()) {
      const std::string hint = spelling_hint(key, known);
      value.fail("unknown field" + (hint.empty() ? "; the fields here are " + list_of_words(known) : hint));
    }
    if (!seen.insert(key).second) value.fail("duplicate field");
  }
}

std::size_t read_choice(Value value, std::initializer_list<std::string_view> choices) {
  const auto* found = std::find(choices.begin(), choices.end(), value.string());
  if (found == choices.end()) {
    value.fail(fmt::format("{} is not supported; use {}{}", quote(value.string()),
                           choices.size() > 1 ? "one of " : "", list_of_words(choices)));
  }
  return found - choices.begin();
}

std::int32_t read_in_range(Value value, IntegerRange range, std::int32_t fallback) {
  const std::int32_t number = value.int32(fallback);
  if (number >= range.least && number <= range.most) return number;
  if (range.most == IntegerRange{}.most)
    value.fail(fmt::format("must be at least {}, not {}", range.least, number));
  value.fail(fmt::format("must be from {} to {}, not {}", range.least, range.most, number));
}

std::chrono::milliseconds read_duration(Value value) {
  const std::string text(value.is_number() ? "" : value.string("0"));
  absl::Duration duration;
  if (!absl::ParseDuration(text, &duration) ||
      duration > absl::Nanoseconds(std::numeric_limits<std::int64_t>::max())) {
    value.fail("is not a duration; try 30s or 500ms");
  }
  if (duration < absl::ZeroDuration()) value.fail("must not be negative");
  return absl::ToChronoMilliseconds(absl::Ceil(duration, absl::Milliseconds(1)));
}

model::Symbol read_qualified_name(Value value) {
  if (!model::is_qualified_name(value.string())) {
    value.fail(quote(value.string()) + " is not a valid name, such as cpu or example.com/name");
  }
  return model::Symbol(value.string());
}

}  // namespace stowage::kube
