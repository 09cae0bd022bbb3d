#include "model/labels.h"

#include <algorithm>
#include <charconv>

namespace stowage::model {
namespace {

bool is_lower_alphanumeric(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }
bool is_alphanumeric(char c) { return is_lower_alphanumeric(c) || (c >= 'A' && c <= 'Z'); }

constexpr std::size_t kLongestLabelValue = 63;

bool has_label_characters(std::string_view text) {
  const auto is_allowed = [](char c) { return is_alphanumeric(c) || c == '-' || c == '_' || c == '.'; };
  return text.empty() || (is_alphanumeric(text.front()) && is_alphanumeric(text.back()) &&
                          std::all_of(text.begin(), text.end(), is_allowed));
}

}  // namespace

std::optional<std::int64_t> parse_integer(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

void set(Labels& labels, const Symbol& key, Symbol value) {
  for (Label& label : labels) {
    if (label.key == key) {
      label.value = std::move(value);
      return;
    }
  }
  labels.push_back({key, std::move(value)});
}

bool contains_all(const Labels& labels, const Labels& wanted) {
  return std::all_of(wanted.begin(), wanted.end(), [&](const Label& label) {
    const Symbol* value = find(labels, label.key);
    return value != nullptr && *value == label.value;
  });
}

bool Requirement::matches(const Labels& labels) const {
  const Symbol* value = find(labels, key);
  const auto listed = [&] { return std::find(values.begin(), values.end(), *value) != values.end(); };
  switch (op) {
    case Operator::In:
      return value != nullptr && listed();
    case Operator::NotIn:
      return value == nullptr || !listed();
    case Operator::Exists:
      return value != nullptr;
    case Operator::DoesNotExist:
      return value == nullptr;
    case Operator::Gt:
    case Operator::Lt:
      break;
  }
  if (value == nullptr || values.size() != 1) return false;
  const std::optional<std::int64_t> actual = parse_integer(value->view());
  const std::optional<std::int64_t> bound = parse_integer(values[0].view());
  return actual && bound && (op == Operator::Gt ? *actual > *bound : *actual < *bound);
}

bool Requirement::is_well_formed() const {
  const auto valid = [](const Symbol& value) { return is_label_value(value.view()); };
  if (!is_qualified_name(key.view()) || !std::all_of(values.begin(), values.end(), valid)) return false;
  if (op == Operator::In || op == Operator::NotIn) return !values.empty();
  if (op == Operator::Exists || op == Operator::DoesNotExist) return values.empty();
  return values.size() == 1 && parse_integer(values[0].view());
}

LabelSelector LabelSelector::from_map(const Labels& labels) {
  LabelSelector selector;
  selector.requirements.reserve(labels.size());
  for (const Label& label : labels) selector.requirements.push_back({label.key, Operator::In, {label.value}});
  return selector;
}

bool LabelSelector::matches(const Labels& labels) const {
  return std::all_of(requirements.begin(), requirements.end(),
                     [&](const Requirement& requirement) { return requirement.matches(labels); });
}

bool is_dns_subdomain(std::string_view text) {
  if (text.empty() || text.size() > 253) return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (is_lower_alphanumeric(text[i])) continue;
    if (i == 0 || i + 1 == text.size()) return false;
    const bool joins_parts = is_lower_alphanumeric(text[i - 1]) && is_lower_alphanumeric(text[i + 1]);
    if (text[i] != '-' && !(text[i] == '.' && joins_parts)) return false;
  }
  return true;
}

bool is_qualified_name(std::string_view text) {
  if (const std::size_t slash = text.find('/'); slash != std::string_view::npos) {
    if (!is_dns_subdomain(text.substr(0, slash))) return false;
    text.remove_prefix(slash + 1);
  }
  return !text.empty() && is_label_value(text);
}

bool is_label_value(std::string_view text) {
  return text.size() <= kLongestLabelValue && has_label_characters(text);
}

std::string label_value_fault(std::string_view text) {
  std::string fault = text.size() > kLongestLabelValue ? "must be no more than 63 characters" : "";
  if (has_label_characters(text)) return fault;
  return fault + (fault.empty() ? "" : "; ") +
         "a valid label must be an empty string or consist of alphanumeric characters, '-', '_' or '.', and "
         "must "
         "start and end with an alphanumeric character (e.g. 'MyValue',  or 'my_value',  or '12345', regex "
         "used "
         "for validation is '(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?')";
}

}  // namespace stowage::model
