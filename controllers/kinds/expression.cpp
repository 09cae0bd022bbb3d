#include "controllers/kinds/expression.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace stowage::controllers {
namespace {

Expression constant(Data value) {
  return [value = std::move(value)](Scope&) { return value; };
}

Data arithmetic(char sign, const Data& left, const Data& right) {
  if (left.is_null() || right.is_null()) return {};
  const double a = left.number();
  const double b = right.number();
  switch (sign) {
    case '<':
      return Data(a < b);
    case '>':
      return Data(a > b);
    case '+':
      return Data(a + b);
    case '-':
      return Data(a - b);
    default:
      return Data(a * b);
  }
}

Expression combine(std::string_view sign, Expression left, Expression right) {
  return [sign, left = std::move(left), right = std::move(right)](Scope& scope) {
    const Data first = left(scope);
    if (sign == "??") return first.is_null() || first == Data("") ? right(scope) : first;
    if (sign == "||") return Data(first.is_true() || right(scope).is_true());
    if (sign == "&&") return Data(first.is_true() && right(scope).is_true());
    if (sign == "==" || sign == "!=") return Data((first == right(scope)) == (sign == "=="));
    return arithmetic(sign[0], first, right(scope));
  };
}

Expression subscript(Expression container, Expression key) {
  return [container = std::move(container), key = std::move(key)](Scope& scope) {
    const Data whole = container(scope);
    if (!whole.is_list()) return whole[key(scope).text()];
    const double index = key(scope).number();
    const bool is_there = index >= 0 && index < static_cast<double>(whole.items().size());
    return is_there ? whole.items()[static_cast<std::size_t>(index)] : Data();
  };
}

class ExpressionParser {
 public:
  ExpressionParser(std::string_view text, std::span<const std::string> names, kube::Value where)
      : rest_(text), names_(names), where_(where) {}

  // Literal text and expressions, in turn.
  std::vector<Expression> parts() {
    std::vector<Expression> found;
    while (!rest_.empty()) {
      if (const std::string_view literal = cut(rest_.find("$(")); !literal.empty()) {
        found.push_back(constant(Data(std::string(literal))));
      } else {
        expect("$(");
        found.push_back(binary());
        expect(")");
      }
    }
    return found;
  }

 private:
  struct Operator {
    std::string_view sign;
    int precedence;
  };
  static constexpr std::array<Operator, 10> kOperators = {{{"||", 1},
                                                           {"&&", 2},
                                                           {"==", 3},
                                                           {"!=", 3},
                                                           {"<", 3},
                                                           {">", 3},
                                                           {"??", 4},
                                                           {"+", 5},
                                                           {"-", 5},
                                                           {"*", 6}}};

  Expression binary(int least_precedence = 1) {
    Expression left = operand();
    for (;;) {
      const auto* next = std::find_if(kOperators.begin(), kOperators.end(), [&](const Operator& each) {
        return each.precedence >= least_precedence && take(each.sign);
      });
      if (next == kOperators.end()) return left;
      left = combine(next->sign, std::move(left), binary(next->precedence + 1));
    }
  }

  Expression operand() {
    if (take("!")) return [inner = operand()](Scope& scope) { return Data(!inner(scope).is_true()); };
    Expression value = primary();
    for (;;) {
      if (take(".")) {
        value = subscript(std::move(value), constant(Data(word())));
      } else if (take("[")) {
        value = subscript(std::move(value), binary());
        expect("]");
      } else {
        return value;
      }
    }
  }

  Expression primary() {
    if (take("(")) {
      Expression inner = binary();
      expect(")");
      return inner;
    }
    for (const std::string_view mark : {"\"", "'"}) {
      if (!take(mark)) continue;
      const std::string text(cut(rest_.find(mark)));
      expect(mark);
      return constant(Data(text));
    }
    if (!rest_.empty() && absl::ascii_isdigit(rest_[0])) return number();
    const std::string name = word();
    if (name == "null") return constant({});
    if (name == "true" || name == "false") return constant(Data(name == "true"));
    return take("(") ? call(name) : variable(name);
  }

  Expression number() {
    try {
      return constant(Data(Data(std::string(cut(rest_.find_first_not_of("0123456789.")))).number()));
    } catch (const ShapeError& error) {
      where_.fail(error.what());
    }
  }

  // An inner name hides an outer one.
  Expression variable(const std::string& name) const {
    for (std::size_t slot = names_.size(); slot-- > 0;) {
      if (names_[slot] == name) return [slot](Scope& scope) { return scope.variables[slot]; };
    }
    where_.fail(fmt::format("{} is not one of {}", kube::quote(name), fmt::join(names_, ", ")));
  }

  Expression call(const std::string& name) {
    const FunctionInfo* function = find_function(name);
    if (function == nullptr) where_.fail(kube::quote(name) + " is not a function");
    std::vector<Expression> arguments;
    do {
      arguments.push_back(binary());
    } while (take(","));
    expect(")");
    if (arguments.size() < function->least_arguments || arguments.size() > function->most_arguments) {
      where_.fail(fmt::format("{} does not take {} arguments", name, arguments.size()));
    }
    return [function, arguments = std::move(arguments)](Scope& scope) {
      std::vector<Data> values;
      values.reserve(arguments.size());
      for (const Expression& argument : arguments) values.push_back(argument(scope));
      return function->call(values, scope);
    };
  }

  std::string word() {
    std::size_t size = 0;
    while (size < rest_.size() && (absl::ascii_isalnum(rest_[size]) || rest_[size] == '_')) ++size;
    if (size == 0) fail_expecting("a name");
    return std::string(cut(size));
  }

  std::string_view cut(std::size_t size) {
    const std::string_view front = rest_.substr(0, size);
    rest_.remove_prefix(front.size());
    return front;
  }

  bool take(std::string_view token) {
    cut(rest_.find_first_not_of(" \t\r\n"));
    return rest_.starts_with(token) && !cut(token.size()).empty();
  }

  void expect(std::string_view token) {
    if (!take(token)) fail_expecting(token);
  }

  [[noreturn]] void fail_expecting(std::string_view what) const {
    where_.fail(
        fmt::format("expected {} {}", what, rest_.empty() ? "at the end" : "before " + kube::quote(rest_)));
  }

  std::string_view rest_;
  std::span<const std::string> names_;
  kube::Value where_;
};

}  // namespace

Expression compile_text(std::string_view text, std::span<const std::string> names, kube::Value where) {
  constexpr std::size_t kLongestText = 1000;  // This also bounds the parser's recursion.
  if (text.size() > kLongestText) where.fail("is over 1,000 characters long; name its parts with $let");
  std::vector<Expression> parts = ExpressionParser(text, names, where).parts();
  if (parts.size() == 1) return std::move(parts[0]);
  return [parts = std::move(parts)](Scope& scope) {
    std::string joined;
    for (const Expression& part : parts) joined += part(scope).text();
    return Data(std::move(joined));
  };
}

}  // namespace stowage::controllers
