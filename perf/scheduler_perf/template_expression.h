#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace stowage::perf {

// A fault within one action of a template. TextTemplate adds the file and the line.
class ExpressionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using Scalar = std::variant<std::int64_t, bool, std::string>;
std::string to_text(const Scalar& scalar);
bool is_true(const Scalar& scalar);

// What Go's templates call a pipeline, such as `mod .Index 12 | printf "%02d"`.
struct Expression {
  enum class Form : std::uint8_t { literal, index, count, call };

  static Expression parse(std::string_view text);
  Scalar evaluate(std::int64_t index, std::int64_t count) const;
  bool reads_index() const;

  Form form = Form::literal;
  Scalar literal;
  std::string function;
  std::vector<Expression> arguments;
};

}  // namespace stowage::perf
