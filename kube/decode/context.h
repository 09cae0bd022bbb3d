#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "kube/decode/decoder.h"
#include "kube/input/value.h"
#include "model/labels.h"
#include "model/object.h"
#include "model/quantity.h"

// What the decoders of all kinds share. The common kinds visit each member once; the rare ones look
// their fields up, which is shorter.
namespace stowage::kube::decode {

// One thread's options, interned strings and warnings, and the object that it is decoding.
struct DecodeContext {
  DecodeOptions options;
  model::SymbolInterner symbols;
  Warnings warnings;
  bool names_places = true;  // Warnings name the file and the object, not only the field.
  model::Symbol default_scheduler = "default-scheduler";

  // Of the object being read:
  Value root;
  std::string_view kind;
  bool is_namespaced = false;
  // The API server has not seen it, so names and required fields are checked. Types, enums, quantities
  // and ranges always are.
  bool is_manifest = true;

  model::Symbol symbol(Value value) { return symbols.intern(value.string()); }
  // "Pod shop/cart", from as much as can be read.
  std::string describe_object() const;
  // Names the place as an error would.
  void warn(std::string cause, Value where, std::string_view problem);
  void warn_of_newer_field(std::string_view name, Value where);
};

enum class Syntax : std::uint8_t { dns_label, dns_subdomain, qualified_name, label_value };
// Blames `where` if a manifest's `text` is not of this syntax.
void check_syntax(const DecodeContext& context, Syntax syntax, std::string_view text, Value where);
// An empty one passes.
model::Symbol read_name(DecodeContext& context, Syntax syntax, Value value);
// Of a manifest, it must be there and not empty.
model::Symbol read_required_name(DecodeContext& context, Syntax syntax, Value parent, std::string_view key);

std::int32_t read_in_range(Value value, std::int32_t least, std::int32_t most);
std::optional<std::int32_t> read_count(Value value);
model::Time read_time(Value value);
std::optional<model::Quantity> read_optional_quantity(Value value);
model::ResourceList read_resource_list(DecodeContext& context, Value value);
model::Labels read_labels(DecodeContext& context, Value value);
std::vector<model::Symbol> read_symbols(DecodeContext& context, Value value);

// The position of the value among `names`. Null and "" count as the name "".
std::size_t read_choice(Value value, std::span<const std::string_view> names);

// `names` are in the order of the enumerators. Null and "" give the fallback.
template <class Enum>
Enum read_enum(Value value, std::initializer_list<std::string_view> names, Enum fallback) {
  return value.string().empty() ? fallback : static_cast<Enum>(read_choice(value, names));
}

// What `read` makes of each item. Null items, which templates leave behind, are passed over.
template <class Read>
auto read_list(DecodeContext& context, Value list, Read read) {
  std::vector<std::invoke_result_t<Read, DecodeContext&, Value>> result;
  const auto items = list.items();
  result.reserve(list.size());
  for (const Value item : items) {
    if (item) result.push_back(read(context, item));
  }
  return result;
}

// A map's entries but the null ones, which `kubectl apply` drops. `Entry` is a Symbol and what `read` makes.
template <class Entry, class Read>
std::vector<Entry> read_map(DecodeContext& context, Value map, Read read) {
  std::vector<Entry> entries;
  const auto members = map.members();
  entries.reserve(map.size());
  const auto add = [&](const Member& member) {
    if (member.value) entries.push_back({context.symbols.intern(member.key), read(member)});
  };
  if (map.may_repeat_keys()) {
    for (const Member& member : map.distinct_members()) add(member);
  } else {
    for (const Member member : members) add(member);
  }
  return entries;
}

}  // namespace stowage::kube::decode
