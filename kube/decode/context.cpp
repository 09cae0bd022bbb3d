#include "kube/decode/context.h"

#include <absl/time/civil_time.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

namespace stowage::kube::decode {
namespace {

bool has_syntax(Syntax syntax, std::string_view text) {
  switch (syntax) {
    case Syntax::dns_label:
      return text.size() <= 63 && text.find('.') == std::string_view::npos && model::is_dns_subdomain(text);
    case Syntax::dns_subdomain:
      return model::is_dns_subdomain(text);
    case Syntax::qualified_name:
      return model::is_qualified_name(text);
    case Syntax::label_value:
      break;
  }
  return model::is_label_value(text);
}

// Whether `text` starts like `shape`, in which 9 stands for any digit.
bool starts_with_shape(std::string_view text, std::string_view shape) {
  return text.size() >= shape.size() &&
         std::equal(shape.begin(), shape.end(), text.begin(),
                    [](char wanted, char c) { return wanted == '9' ? c >= '0' && c <= '9' : c == wanted; });
}

int two_digits(std::string_view text, std::size_t at) { return (text[at] - '0') * 10 + text[at + 1] - '0'; }

// Seconds east of UTC.
std::optional<int> parse_zone(std::string_view text) {
  if (text.starts_with(' ')) text.remove_prefix(1);
  if (text.empty() || text == "Z") return 0;
  const std::string_view digits = text.substr(1);
  const bool is_offset =
      starts_with_shape(digits, digits.size() == 4 ? "9999" : "99:99") && digits.size() <= 5;
  if (!is_offset || (text[0] != '+' && text[0] != '-')) return std::nullopt;
  const int offset = (two_digits(digits, 0) * 60 + two_digits(digits, digits.size() - 2)) * 60;
  return text[0] == '+' ? offset : -offset;
}

// RFC 3339, or a YAML timestamp as Python and Ruby write it back: with spaces, and UTC if it has no zone.
std::optional<model::Time> parse_time(std::string_view text) {
  constexpr std::string_view kShape = "9999-99-99T99:99:99";
  if (!starts_with_shape(text, kShape) && !starts_with_shape(text, "9999-99-99 99:99:99"))
    return std::nullopt;
  const int month = two_digits(text, 5);
  const int day = two_digits(text, 8);
  const int minute = two_digits(text, 14);
  const absl::CivilSecond civil(two_digits(text, 0) * 100 + two_digits(text, 2), month, day,
                                two_digits(text, 11), minute, two_digits(text, 17));
  // A field that is out of range carries into the next.
  if (civil.month() != month || civil.day() != day || civil.minute() != minute) return std::nullopt;
  const model::Time local = civil - absl::CivilSecond(1970);

  text.remove_prefix(kShape.size());
  if (starts_with_shape(text, ".9")) {
    text.remove_prefix(std::min(text.find_first_not_of("0123456789", 1), text.size()));
  }
  const std::optional<int> offset = parse_zone(text);
  return offset ? std::optional(local - *offset) : std::nullopt;
}

std::string_view text_or_nothing(Value object, std::string_view key) {
  return object.is_object() && object[key].is_string() ? object[key].string() : "";
}

model::Quantity parse_quantity(Value value, Sign sign) {
  if (!value.is_string() && !value.is_number()) value.fail("must be a quantity, such as 2, 500m or 1Gi");
  const std::optional<model::Quantity> quantity =
      value.is_string() ? model::Quantity::parse(value.string()) : model::Quantity::parse(value.json());
  if (!quantity) value.fail(quote(value.string()) + " is not a quantity; try 2, 500m or 1Gi");
  if (sign == Sign::not_negative && *quantity < model::Quantity()) value.fail("must not be negative");
  return *quantity;
}

bool has_digits_before_suffix(std::string_view quantity) {
  const std::size_t first = quantity.find_first_not_of(" \t\r\n+-.");
  return first != std::string_view::npos && quantity[first] >= '0' && quantity[first] <= '9';
}

}  // namespace

std::string DecodeContext::describe_object() const {
  constexpr std::size_t kLongestName = 253;
  const Value metadata = root.is_object() ? root["metadata"] : Value();
  std::string_view name = text_or_nothing(metadata, "name");
  if (name.empty()) name = text_or_nothing(metadata, "generateName");
  std::string_view ns = text_or_nothing(metadata, "namespace");
  if (!is_namespaced) {
    ns = {};
  } else if (ns.empty()) {
    ns = options.default_namespace;
  }
  std::string text(kind.substr(0, kLongestName));
  if (name.empty()) return text;
  if (!text.empty()) text += ' ';
  if (!ns.empty()) text.append(ns.substr(0, kLongestName)) += '/';
  return text.append(name.substr(0, kLongestName));
}

void DecodeContext::warn(std::string cause, Value where, std::string_view problem) {
  if (!warnings.wants(cause)) return;
  const InputError placed(names_places ? where.origin() : Origin(), names_places ? describe_object() : "",
                          where.path(), std::string(problem));
  warnings.add(std::move(cause), placed.what());
}

void DecodeContext::warn_of_dropped_field(std::string_view gate, Value where) {
  if (!where) return;
  std::string cause = "dropped without " + std::string(gate);
  if (!warnings.wants(cause)) return;
  const std::string version = release().version.release_name();
  warn(std::move(cause), where,
       release().knows_gate(gate)
           ? fmt::format("this is ignored, as Kubernetes {} takes it only with --feature-gates {}=true",
                         version, gate)
           : fmt::format("this is newer than Kubernetes {} and is ignored here, though it affects placement "
                         "in a newer cluster; see --kubernetes-version",
                         version));
}

void warn_of_refused_null(DecodeContext& context, Value item) {
  if (context.is_manifest)
    context.warn("null item", item, "this item is null and is passed over; the API server would refuse it");
}

void warn_of_null_value(DecodeContext& context, Value value) {
  if (context.is_manifest)
    context.warn("null value", value,
                 "this is null, which the API server reads as empty or zero, not as absent");
}

void check_syntax(const DecodeContext& context, Syntax syntax, std::string_view text, Value where) {
  if (!context.is_manifest || has_syntax(syntax, text)) return;
  constexpr std::array<std::string_view, 4> kRules = {
      "name: use up to 63 lower-case letters, digits and '-'",
      "name: use up to 253 lower-case letters, digits, '-' and '.'",
      "key: use an optional DNS name and '/', then up to 63 letters, digits, '-', '_' and '.'",
      "label value: use up to 63 letters, digits, '-', '_' and '.'"};
  where.fail(fmt::format("{} is not a valid {}, with a letter or digit at each end", quote(text),
                         kRules[static_cast<std::size_t>(syntax)]));
}

model::Symbol read_name(DecodeContext& context, Syntax syntax, Value value) {
  const std::string_view text = value.string();
  if (!text.empty()) check_syntax(context, syntax, text, value);
  return context.symbols.intern(text);
}

model::Symbol read_required_name(DecodeContext& context, Syntax syntax, Value parent, std::string_view key) {
  model::Symbol name = read_name(context, syntax, parent[key]);
  if (name.empty() && context.is_manifest) parent.fail_at(key, "is required");
  return name;
}

std::int32_t read_in_range(Value value, std::int32_t least, std::int32_t most) {
  const std::int32_t number = value.int32();
  if (number >= least && number <= most) return number;
  value.fail(most == std::numeric_limits<std::int32_t>::max()
                 ? fmt::format("must be at least {}, not {}", least, number)
                 : fmt::format("must be from {} to {}, not {}", least, most, number));
}

std::optional<std::int32_t> read_count(Value value) {
  if (!value) return std::nullopt;
  return read_in_range(value, 0, std::numeric_limits<std::int32_t>::max());
}

model::Time read_time(Value value) {
  if (!value) return model::kNoTime;
  const std::optional<model::Time> time = parse_time(value.string());
  if (!time) value.fail(quote(value.string()) + " is not a time such as 2025-01-31T09:30:00Z");
  constexpr model::Time kGoZeroTime = -62'135'596'800;  // Kubernetes stores it as null.
  return *time == kGoZeroTime ? model::kNoTime : *time;
}

model::Quantity read_quantity(DecodeContext& context, Value value, Sign sign) {
  if (!value) return {};
  const model::Quantity quantity = parse_quantity(value, sign);
  if (quantity.is_zero() && value.is_string() && !has_digits_before_suffix(value.string())) {
    context.warn("quantity without digits", value,
                 quote(value.string()) + " has no digits, so the API server reads it as zero");
  }
  return quantity;
}

std::optional<model::Quantity> read_optional_quantity(DecodeContext& context, Value value, Sign sign) {
  if (!value) return std::nullopt;
  return read_quantity(context, value, sign);
}

model::ResourceList read_resource_list(DecodeContext& context, Value value, Sign sign) {
  return read_map<model::Resource>(
      context, value, [&](const Member& member) { return read_quantity(context, member.value, sign); });
}

model::Labels read_labels(DecodeContext& context, Value value) {
  return read_map<model::Label>(context, value, [&](const Member& member) {
    check_syntax(context, Syntax::qualified_name, member.key, member.value);
    return read_name(context, Syntax::label_value, member.value);
  });
}

std::vector<model::Symbol> read_symbols(DecodeContext& context, Value value) {
  return read_list_with_nulls(context, value,
                              [](DecodeContext& inner, Value item) { return inner.symbol(item); });
}

std::size_t read_choice(Value value, std::span<const std::string_view> names) {
  const auto found = std::find(names.begin(), names.end(), value.string());
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  std::string choices;
  for (const std::string_view name : names) choices.append(choices.empty() ? "" : ", ").append(name);
  value.fail(fmt::format("{} is not supported; use one of {}", quote(value.string()), choices));
}

}  // namespace stowage::kube::decode

namespace stowage::kube {

model::Quantity decode_quantity(Value value) {
  return decode::parse_quantity(value, decode::Sign::not_negative);
}

}  // namespace stowage::kube
