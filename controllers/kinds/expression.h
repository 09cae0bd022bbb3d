#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "controllers/kinds/data.h"
#include "kube/input/value.h"

// The language of the table of kinds, which docs/custom-kinds.md describes.
namespace stowage::controllers {

// Of one evaluation.
struct Scope {
  std::vector<Data> variables;  // In the order of the names that the expression was compiled with.
  // The input's resources of a kind, in the group and namespace of the one at hand. Applied ones come first.
  std::function<Data(const std::string& kind, bool applied_only)> find_resources;
  std::size_t repetitions = 0;  // Of every `$for` so far.
};

// Both throw ShapeError when they are called.
using Expression = std::function<Data(Scope&)>;
using Function = Data (*)(std::span<const Data> arguments, const Scope& scope);

// A resource of a few lines must not keep stowage busy for minutes.
inline constexpr std::size_t kMostRepetitions = 20'000;

// expression.cpp. Text with any number of `$(...)`. If it is just one, its value keeps its type.
// A mistake is an InputError that blames `where`.
Expression compile_text(std::string_view text, std::span<const std::string> names, kube::Value where);

// structure.cpp. Any YAML, with expressions in its keys and strings, and with `$for`, `$let`, `$if` and
// `$value` in its maps. Throws InputError.
Expression compile_structure(kube::Value structure, std::vector<std::string> names);

// functions.cpp
struct FunctionInfo {
  std::string_view name;
  std::size_t least_arguments;
  std::size_t most_arguments;
  Function call;
};
const FunctionInfo* find_function(std::string_view name);

}  // namespace stowage::controllers
