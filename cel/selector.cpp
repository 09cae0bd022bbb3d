#include "cel/selector.h"

#include <fmt/core.h>

#include <map>

#include "cel/checker.h"
#include "cel/evaluator.h"
#include "cel/ids_read.h"
#include "cel/literals.h"

namespace stowage::cel {
namespace {

template <class Parsed>
Parsed parse_entry(const Device::Entry& entry) {
  std::variant<Parsed, std::string> parsed = Parsed::parse(entry.value);
  if (parsed.index() != 0) throw NotModelled(fmt::format("meets a device whose {} is malformed", entry.id));
  return std::get<Parsed>(std::move(parsed));
}

Value value_of(const Device::Entry& entry) {
  // clang-format off
  switch (entry.type) {
    case Device::Type::integer: return read_whole_number(entry.value).value();
    case Device::Type::boolean: return entry.value == "true";
    case Device::Type::string: return std::string(entry.value);
    case Device::Type::version: return parse_entry<Semver>(entry);
    case Device::Type::capacity: break;
  }
  // clang-format on
  return parse_entry<Quantity>(entry).as_stored();
}

// Go iterates over a map in random order. Here it is always in the order of the keys.
Value by_domain(const Device& device, bool of_capacity) {
  std::map<std::string_view, std::map<std::string_view, Value>> sorted;
  for (const Device::Entry& entry : device.entries) {
    if ((entry.type == Device::Type::capacity) == of_capacity)
      sorted[entry.domain][entry.id] = value_of(entry);
  }
  Map domains{.has_every_domain = true};
  for (const auto& [domain, values] : sorted) {
    Map ids;
    for (const auto& [id, value] : values) ids.entries.emplace_back(std::string(id), value);
    domains.entries.emplace_back(std::string(domain), std::move(ids));
  }
  return domains;
}

Value value_of(const Device& device) {
  Map fields;
  fields.entries.emplace_back(std::string("driver"), std::string(device.driver));
  fields.entries.emplace_back(std::string("attributes"), by_domain(device, false));
  fields.entries.emplace_back(std::string("capacity"), by_domain(device, true));
  fields.entries.emplace_back(std::string("allowMultipleAllocations"), device.allows_multiple_allocations);
  return fields;
}

std::string why_not_boolean(Kind kind) {
  const std::string type = name_of(kind);
  const std::string cause = kind == Kind::integer  ? "unsupported type conversion from 'int' to bool"
                            : kind == Kind::string ? "unsupported native conversion from string to 'bool'"
                            : kind == Kind::semver ? "type conversion error from 'Semver' to 'bool'"
                                                   : throw NotModelled("ends in a " + type);
  return fmt::format("CEL result of type {} could not be converted to bool: {}", type, cause);
}

}  // namespace

Selector::Selector(std::string_view expression, Dialect dialect) {
  try {
    Expression root = parse(expression);
    variable_count_ = check(root, expression, dialect);
    ids_read_ = find_ids_read(root, variable_count_);
    root_ = std::make_shared<const Expression>(std::move(root));
  } catch (const Refused& refused) {
    refusal_ = refused.what();
    why_unknown_ = fmt::format("does not compile ({})", refused.what());
  } catch (const NotModelled& gap) {
    why_unknown_ = gap.what();
  }
}

Verdict Selector::evaluate(const Device& device) const {
  using Answer = Verdict::Answer;
  if (!root_) return {Answer::unknown, why_unknown_};
  try {
    const Value result = cel::evaluate(*root_, variable_count_, value_of(device));
    if (result.kind() == Kind::boolean) return {result.boolean() ? Answer::yes : Answer::no};
    return {Answer::error, result.is_error() ? result.error().text : why_not_boolean(result.kind())};
  } catch (const NotModelled& gap) {
    return {Answer::unknown, gap.what()};
  }
}

std::optional<std::string> version_fault(std::string_view text) {
  std::variant<Semver, std::string> parsed = Semver::parse(text);
  if (std::string* problem = std::get_if<std::string>(&parsed)) return std::move(*problem);
  return std::nullopt;
}

}  // namespace stowage::cel
