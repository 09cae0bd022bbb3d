#pragma once

#include <algorithm>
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
#include "kube/decode/sharing/pod_spec_interner.h"
#include "kube/decode/sharing/previous_pod.h"
#include "kube/input/error.h"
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
  PodSpecInterner specs;     // Only with DecodeOptions::share_between_pods, as is the next.
  PreviousPod previous_pod;  // Forgotten with the warnings, since what is not decoded again warns of nothing.

  // Of the object being read:
  Value root;
  std::string_view kind;
  bool is_namespaced = false;
  // The API server has not seen it, so names and required fields are checked. Types always are, and so are
  // the enums and ranges that no API server would have stored.
  bool is_manifest = true;

  model::Symbol symbol(Value value) { return symbols.intern(value.string()); }
  bool may_repeat_previous_pod() const { return options.share_between_pods && !is_manifest; }
  // "Pod shop/cart", from as much as can be read.
  std::string describe_object() const;
  // Names the place as an error would.
  void warn(std::string cause, Value where, std::string_view problem);
  // For a field that the release's API server keeps only with `gate`. Does nothing if the field is absent.
  void warn_of_dropped_field(std::string_view gate, Value where);
  const model::Release& release() const { return options.release; }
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
// The API server does not look at the sign of every amount: not in a pod's status or a LimitRange, for
// instance.
enum class Sign : bool { not_negative, any };
// Null is zero.
model::Quantity read_quantity(DecodeContext& context, Value value, Sign sign = Sign::not_negative);
std::optional<model::Quantity> read_optional_quantity(DecodeContext& context, Value value,
                                                      Sign sign = Sign::not_negative);
model::ResourceList read_resource_list(DecodeContext& context, Value value, Sign sign = Sign::not_negative);
model::Labels read_labels(DecodeContext& context, Value value);
std::vector<model::Symbol> read_symbols(DecodeContext& context, Value value);

// The position of the value among `names`. Null and "" count as the name "".
std::size_t read_choice(Value value, std::span<const std::string_view> names);

// `names` are in the order of the enumerators. Null and "" give the fallback.
template <class Enum>
Enum read_enum(Value value, std::initializer_list<std::string_view> names, Enum fallback) {
  return value.string().empty() ? fallback : static_cast<Enum>(decode::read_choice(value, names));
}

// The API server takes any text as a phase. One that is not among `names` gives `other`.
template <class Enum>
Enum read_phase(DecodeContext& context, Value value, std::initializer_list<std::string_view> names,
                Enum other) {
  const std::string_view phase = value.string();
  if (phase.empty()) return Enum::Pending;
  const auto* found = std::find(names.begin(), names.end(), phase);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  context.warn("phase", value, quote(phase) + " is no phase that Kubernetes knows, so it has no effect");
  return other;
}

// Go reads a null item or map value as the zero value of its type, and templates often leave one behind.
// These warn of one in a manifest.
void warn_of_refused_null(DecodeContext& context, Value item);
void warn_of_null_value(DecodeContext& context, Value value);

// What `read` makes of each item, for a list in which the API server takes an empty one.
template <class Read>
auto read_list_with_nulls(DecodeContext& context, Value list, Read read) {
  std::vector<std::invoke_result_t<Read, DecodeContext&, Value>> result;
  const auto items = list.items();
  result.reserve(list.size());
  for (const Value item : items) {
    if (!item) warn_of_null_value(context, item);
    result.push_back(read(context, item));
  }
  return result;
}

// The same for the other lists, whose null items are passed over.
template <class Read>
auto read_list(DecodeContext& context, Value list, Read read) {
  std::vector<std::invoke_result_t<Read, DecodeContext&, Value>> result;
  const auto items = list.items();
  result.reserve(list.size());
  for (const Value item : items) {
    if (item) {
      result.push_back(read(context, item));
    } else {
      warn_of_refused_null(context, item);
    }
  }
  return result;
}

// A map's entries. `Entry` is a Symbol and what `read` makes.
template <class Entry, class Read>
std::vector<Entry> read_map(DecodeContext& context, Value map, Read read) {
  std::vector<Entry> entries;
  const auto members = map.members();
  entries.reserve(map.size());
  const auto add = [&](const Member& member) {
    if (!member.value) warn_of_null_value(context, member.value);
    entries.push_back({context.symbols.intern(member.key), read(member)});
  };
  if (map.may_repeat_keys()) {
    for (const Member& member : map.distinct_members()) add(member);
  } else {
    for (const Member member : members) add(member);
  }
  return entries;
}

}  // namespace stowage::kube::decode
