#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "controllers/kinds/expression.h"
#include "model/symbol.h"

namespace stowage::controllers {
namespace {

using Arguments = std::span<const Data>;

// Folds the arguments, and the items of those that are lists. Null if all are null.
template <class Step>
Data fold_numbers(Arguments arguments, Step step) {
  std::optional<double> result;
  const auto add = [&](const Data& each) {
    if (!each.is_null()) result = result ? step(*result, each.number()) : each.number();
  };
  for (const Data& argument : arguments) {
    if (argument.is_list()) {
      for (const Data& item : argument.items()) add(item);
    } else {
      add(argument);
    }
  }
  return result ? Data(*result) : Data();
}

Data count_up(Arguments arguments, const Scope& /*scope*/) {
  // One more than can be gone through, so that the loop reports the excess.
  const double count = std::clamp<double>(arguments[0].number(), 0, kMostRepetitions + 1);
  Data::List numbers;
  while (static_cast<double>(numbers.size()) < count)
    numbers.emplace_back(static_cast<double>(numbers.size()));
  return Data(std::move(numbers));
}

Data list_entries(Arguments arguments, const Scope& /*scope*/) {
  Data::List entries;
  const auto add = [&](Data key, const Data& value) {
    entries.emplace_back(Data::Map{{"key", std::move(key)}, {"value", value}});
  };
  if (arguments[0].is_list()) {
    for (const Data& item : arguments[0].items()) add(Data(static_cast<double>(entries.size())), item);
  } else {
    for (const auto& [key, value] : arguments[0].members()) add(Data(key), value);
  }
  return Data(std::move(entries));
}

Data merge_arguments(Arguments arguments, const Scope& /*scope*/) {
  Data merged;
  for (const Data& argument : arguments) merged = merge(merged, merge_all(argument));
  return merged;
}

// As Spark reads "512m" or "2gb": every unit is a power of 1024, and a bare number is in MiB.
Data jvm_mebibytes(Arguments arguments, const Scope& /*scope*/) {
  if (arguments[0].is_null()) return {};
  const std::string text = absl::AsciiStrToLower(arguments[0].text());
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  std::string unit = digits == text.size() ? "m" : text.substr(digits);
  if (unit.size() == 2 && unit != "bb" && unit.back() == 'b') unit.pop_back();
  const std::size_t power = unit.size() == 1 ? std::string_view("bkmgtp").find(unit) : std::string_view::npos;
  if (digits == 0 || power == std::string_view::npos) {
    throw ShapeError(kube::quote(arguments[0].text()) + " is not a size such as 512m or 2g");
  }
  return Data(
      std::floor(std::ldexp(Data(text.substr(0, digits)).number(), 10 * (static_cast<int>(power) - 2))));
}

constexpr std::size_t kAnyNumber = std::numeric_limits<std::size_t>::max();

const auto kFunctions = std::to_array<FunctionInfo>({
    {"applied", 1, 1,
     [](Arguments a, const Scope& scope) { return scope.find_resources(a[0].text(), true); }},
    {"entries", 1, 1, list_entries},
    {"floor", 1, 1, [](Arguments a, const Scope&) { return Data(std::floor(a[0].number())); }},
    {"hash", 1, 1,
     [](Arguments a, const Scope&) {
       return Data(fmt::format("{:016x}", model::Symbol(a[0].json()).hash()));
     }},
    {"if", 2, 3,
     [](Arguments a, const Scope&) { return a[0].is_true() ? a[1]
                                            : a.size() > 2 ? a[2]
                                                           : Data(); }},
    {"jvmMebibytes", 1, 1, jvm_mebibytes},
    {"known", 1, 1, [](Arguments a, const Scope& scope) { return scope.find_resources(a[0].text(), false); }},
    {"lower", 1, 1, [](Arguments a, const Scope&) { return Data(absl::AsciiStrToLower(a[0].text())); }},
    {"matches", 2, 2,
     [](Arguments a, const Scope&) {
       return Data(fnmatch(a[1].text().c_str(), a[0].text().c_str(), 0) == 0);
     }},
    {"max", 1, kAnyNumber,
     [](Arguments a, const Scope&) {
       return fold_numbers(a, [](double x, double y) { return std::max(x, y); });
     }},
    {"merge", 1, kAnyNumber, merge_arguments},
    {"min", 1, kAnyNumber,
     [](Arguments a, const Scope&) {
       return fold_numbers(a, [](double x, double y) { return std::min(x, y); });
     }},
    {"range", 1, 1, count_up},
    {"sum", 1, kAnyNumber, [](Arguments a, const Scope&) { return fold_numbers(a, std::plus()); }},
    {"text", 1, 1, [](Arguments a, const Scope&) { return Data(a[0].text()); }},
});

}  // namespace

const FunctionInfo* find_function(std::string_view name) {
  const auto found = std::ranges::find(kFunctions, name, &FunctionInfo::name);
  return found != kFunctions.end() ? &*found : nullptr;
}

}  // namespace stowage::controllers
