#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/symbol.h"

namespace stowage::model {

struct Label {
  Symbol key;
  Symbol value;
  bool operator==(const Label&) const = default;
};

// Each key at most once, in any order. Also used for annotations and plain map selectors.
using Labels = std::vector<Label>;

inline const Symbol* find(const Labels& labels, const Symbol& key) {
  for (const Label& label : labels) {
    if (label.key == key) return &label.value;
  }
  return nullptr;
}
void set(Labels& labels, const Symbol& key, Symbol value);
bool contains_all(const Labels& labels, const Labels& wanted);

// Gt and Lt exist in node selectors only.
enum class Operator : std::uint8_t { In, NotIn, Exists, DoesNotExist, Gt, Lt };

struct Requirement {
  Symbol key;
  Operator op = Operator::In;
  std::vector<Symbol> values;

  bool matches(const Labels& labels) const;
  // Whether Kubernetes can make a selector from it: valid key and values, as many as `op` takes.
  bool is_well_formed() const;
  bool operator==(const Requirement&) const = default;
};

// `matchLabels` entries are stored as In requirements. With no requirement it matches everything.
struct LabelSelector {
  std::vector<Requirement> requirements;

  static LabelSelector from_map(const Labels& labels);
  bool matches(const Labels& labels) const;
  bool operator==(const LabelSelector&) const = default;
};

// A null selector matches nothing.
inline bool matches(const std::optional<LabelSelector>& selector, const Labels& labels) {
  return selector && selector->matches(labels);
}

bool is_dns_subdomain(std::string_view text);
bool is_qualified_name(std::string_view text);
bool is_label_value(std::string_view text);
// The API server's message for why text is not a valid label value.
std::string label_value_fault(std::string_view text);
// Parses an integer as the operators Gt and Lt do.
std::optional<std::int64_t> parse_integer(std::string_view text);

}  // namespace stowage::model
