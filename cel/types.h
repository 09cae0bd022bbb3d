#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace stowage::cel {

enum class Kind : std::uint8_t {
  // Of values, in the order of Value's alternatives, and of expressions.
  null,
  boolean,
  integer,
  unsigned_integer,
  real,
  string,
  list,
  map,
  optional,
  quantity,
  semver,
  error,
  // Only of expressions.
  device,
  any,    // An attribute. It behaves as dyn does, except that a selector may end in it.
  dyn,    // Known only at run time.
  unset,  // The items of an empty literal, which take on whatever type they meet.
  // In a function's signature, each stands for one type throughout.
  first_parameter,
  second_parameter,
};

// The name that Kubernetes' messages use.
std::string name_of(Kind kind);

struct Type {
  Type(Kind of_kind = Kind::dyn) : kind(of_kind) {}  // Implicit, to keep the tables of functions short.
  // Throws NotModelled if the type grows unreasonably large.
  Type(Kind of_kind, std::vector<Type> of_parts);

  Kind kind;
  std::vector<Type> parts;  // A list's or an optional's item; a map's key and value.

  bool is_dynamic() const { return kind == Kind::any || kind == Kind::dyn || kind == Kind::unset; }
  std::string str() const;
  bool operator==(const Type&) const = default;
};

inline Type list_of(Type item) { return {Kind::list, {std::move(item)}}; }
inline Type map_of(Type key, Type value) { return {Kind::map, {std::move(key), std::move(value)}}; }
inline Type optional_of(Type item) { return {Kind::optional, {std::move(item)}}; }

// The type that covers two items of one literal. Nothing unless they are alike, dynamic types included.
std::optional<Type> common_item_type(const Type& a, const Type& b);

// The type of a call's result, or nothing if the arguments do not suit the parameters.
std::optional<Type> apply_signature(std::span<const Type> parameters, const Type& result,
                                    std::span<const Type> arguments);

}  // namespace stowage::cel
