#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cel/value.h"

namespace stowage::cel {

struct Function;
class Pattern;

// A node of an expression's tree.
struct Expression {
  enum class Form : std::uint8_t {
    // The parser makes these.
    literal,
    variable,
    list,
    map,              // Keys and values take turns.
    select,           // operands[0].name
    optional_select,  // operands[0].?name
    index,            // operands[0][operands[1]]
    optional_index,   // operands[0][?operands[1]]
    call,             // A function or an operator.
    method,           // The receiver comes first.
    conditional,
    conjunction,  // Of two or more operands.
    disjunction,
    not_modelled,  // `name` says what.

    // The checker makes these from calls.
    has,   // has(operands[0].name)
    bind,  // The variable's value, then the body.
    // A macro's operands are the range, then its one or two expressions.
    all,
    exists,
    exists_one,
    filter,
    transform,  // The macro `map`. With two expressions, the first filters.
  };

  Form form = Form::literal;
  std::string name;
  std::vector<Expression> operands;
  Value value;             // Of a literal. Of a select or `has`, the name as a value.
  std::size_t offset = 0;  // In the text, for messages.
  int height = 1;

  // The checker sets these.
  const Function* function = nullptr;
  std::size_t slot = 0;  // Of a variable, or of the one that a macro declares. `device` has 0.
  std::shared_ptr<const Pattern> pattern;  // Of a call whose regular expression is a literal.
};

// Throws Refused or NotModelled.
Expression parse(std::string_view text);

// Throws Refused, with the line and column of `offset`.
[[noreturn]] void refuse_at(std::string_view text, std::size_t offset, const std::string& problem);

}  // namespace stowage::cel
