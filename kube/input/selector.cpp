#include "kube/input/selector.h"

#include <algorithm>

#include "kube/input/error.h"

namespace stowage::kube {
namespace {

class SelectorParser {
 public:
  explicit SelectorParser(std::string_view text) : text_(text), rest_(text) {}

  model::LabelSelector parse() {
    model::LabelSelector selector;
    if (at_end()) return selector;
    do {
      selector.requirements.push_back(requirement());
    } while (take(","));
    if (!at_end()) fail("a ',' must come before " + quote(rest_));
    return selector;
  }

 private:
  model::Requirement requirement() {
    const bool negated = take("!");
    model::Requirement result{.key = model::Symbol(word())};
    if (!model::is_qualified_name(result.key.view())) fail(quote(result.key.view()) + " is not a label key");
    if (negated || at_end() || rest_.starts_with(',')) {
      result.op = negated ? model::Operator::DoesNotExist : model::Operator::Exists;
      return result;
    }
    if (take("==") || take("=")) {
      result.values = {value()};
    } else if (take("!=")) {
      result.op = model::Operator::NotIn;
      result.values = {value()};
    } else if (const bool greater = take(">"); greater || take("<")) {
      result.op = greater ? model::Operator::Gt : model::Operator::Lt;
      result.values = {value()};
      if (!result.is_well_formed()) fail("'>' and '<' take a whole number");
    } else {
      const std::string_view name = word();
      if (name != "in" && name != "notin") fail("one of =, !=, >, <, in and notin must follow a key");
      result.op = name == "in" ? model::Operator::In : model::Operator::NotIn;
      result.values = value_list();
    }
    return result;
  }

  std::vector<model::Symbol> value_list() {
    if (!take("(")) fail("the values of `in` and `notin` go in parentheses");
    std::vector<model::Symbol> values;
    do {
      values.push_back(value());
    } while (take(","));
    if (!take(")")) fail("a ')' is missing");
    return values;
  }

  model::Symbol value() {
    const std::string_view text = word();
    if (!model::is_label_value(text)) fail(quote(text) + " is not a label value");
    return model::Symbol(text);
  }

  std::string_view word() {
    skip_space();
    const std::string_view text = rest_.substr(0, rest_.find_first_of(" \t\r\n=!<>(),"));
    rest_.remove_prefix(text.size());
    return text;
  }

  bool take(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  bool at_end() {
    skip_space();
    return rest_.empty();
  }

  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  [[noreturn]] void fail(std::string problem) const {
    throw InputError({}, "selector " + quote(text_), {}, std::move(problem));
  }

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

model::LabelSelector parse_selector(std::string_view text) { return SelectorParser(text).parse(); }

}  // namespace stowage::kube
