#include "cel/types.h"

#include <array>
#include <string_view>

#include "cel/limits.h"

namespace stowage::cel {
namespace {

std::size_t count_parts(const Type& type) {
  std::size_t count = 1;
  for (const Type& part : type.parts) count += count_parts(part);
  return count;
}

bool is_nullable(Kind kind) {
  return kind == Kind::optional || kind == Kind::quantity || kind == Kind::semver || kind == Kind::device;
}

// Combines two types of one kind part by part.
std::optional<Type> combine_parts(Type a, const Type& b,
                                  std::optional<Type> (*combine)(const Type&, const Type&)) {
  if (a.kind != b.kind) return std::nullopt;
  for (std::size_t i = 0; i < a.parts.size(); ++i) {
    std::optional<Type> part = combine(a.parts[i], b.parts[i]);
    if (!part) return std::nullopt;
    a.parts[i] = std::move(*part);
  }
  return a;
}

// The more general of two types, or nothing if no value can have both.
std::optional<Type> more_general(const Type& a, const Type& b) {
  if (a.kind == Kind::unset) return b;
  if (b.kind == Kind::unset || a.is_dynamic()) return a;
  if (b.is_dynamic()) return b;
  if ((a.kind == Kind::null && is_nullable(b.kind)) || (b.kind == Kind::null && is_nullable(a.kind)))
    return b;
  return combine_parts(a, b, more_general);
}

// What the type parameters of one call have come to stand for.
class Substitution {
 public:
  bool accept(const Type& parameter, const Type& argument) {
    if (std::optional<Type>* bound = find(parameter.kind)) {
      *bound = *bound ? more_general(argument, **bound) : argument;
      return bound->has_value();
    }
    if (argument.is_dynamic() || parameter.is_dynamic()) return true;
    if (argument.kind == Kind::null && is_nullable(parameter.kind)) return true;
    if (parameter.kind != argument.kind) return false;
    for (std::size_t i = 0; i < parameter.parts.size(); ++i) {
      if (!accept(parameter.parts[i], argument.parts[i])) return false;
    }
    return true;
  }

  Type apply(const Type& type) {
    if (const std::optional<Type>* bound = find(type.kind)) return bound->value_or(Kind::unset);
    std::vector<Type> parts;
    parts.reserve(type.parts.size());
    for (const Type& part : type.parts) parts.push_back(apply(part));
    return {type.kind, std::move(parts)};
  }

 private:
  std::optional<Type>* find(Kind kind) {
    return kind == Kind::first_parameter ? &first_ : kind == Kind::second_parameter ? &second_ : nullptr;
  }

  std::optional<Type> first_;
  std::optional<Type> second_;
};

}  // namespace

std::string name_of(Kind kind) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"null_type", "bool", "int", "uint", "double", "string", "list", "map", "optional_type",
       "kubernetes.Quantity", "kubernetes.Semver", "error", "kubernetes.DRADevice", "google.protobuf.Any",
       "dyn", "dyn", "A", "B"});
  return std::string(kNames[static_cast<std::size_t>(kind)]);
}

Type::Type(Kind of_kind, std::vector<Type> of_parts) : kind(of_kind), parts(std::move(of_parts)) {
  // Variables let a short expression double the size of a type again and again.
  constexpr std::size_t kMostParts = 64;
  if (count_parts(*this) > kMostParts) throw NotModelled("nests lists and maps too deeply");
}

std::string Type::str() const {
  std::string text = name_of(kind);
  for (const Type& part : parts) text += (&part == parts.data() ? "(" : ", ") + part.str();
  return parts.empty() ? text : text + ')';
}

std::optional<Type> common_item_type(const Type& a, const Type& b) {
  if (a.kind == Kind::unset) return b;
  if (b.kind == Kind::unset) return a;
  return combine_parts(a, b, common_item_type);
}

std::optional<Type> apply_signature(std::span<const Type> parameters, const Type& result,
                                    std::span<const Type> arguments) {
  if (parameters.size() != arguments.size()) return std::nullopt;
  Substitution substitution;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (!substitution.accept(parameters[i], arguments[i])) return std::nullopt;
  }
  return substitution.apply(result);
}

}  // namespace stowage::cel
