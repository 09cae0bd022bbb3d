#include <compare>
#include <limits>
#include <type_traits>

#include "cel/functions.h"

namespace stowage::cel {
namespace {

template <class Number>
Number number_in(const Value& value) {
  if constexpr (std::is_same_v<Number, double>) {
    return value.real();
  } else if constexpr (std::is_signed_v<Number>) {
    return value.integer();
  } else {
    return value.unsigned_integer();
  }
}

template <class Whole, char Sign>
Value calculate_whole(Arguments operands, Budget& /*budget*/) {
  const auto a = number_in<Whole>(operands[0]);
  const auto b = number_in<Whole>(operands[1]);
  Whole result = 0;
  bool overflows = false;
  if constexpr (Sign == '+') {
    overflows = __builtin_add_overflow(a, b, &result);
  } else if constexpr (Sign == '-') {
    overflows = __builtin_sub_overflow(a, b, &result);
  } else if constexpr (Sign == '*') {
    overflows = __builtin_mul_overflow(a, b, &result);
  } else {
    if (b == 0) return Error{Sign == '/' ? "division by zero" : "modulus by zero"};
    overflows =
        std::is_signed_v<Whole> && a == std::numeric_limits<Whole>::min() && b == static_cast<Whole>(-1);
    if (!overflows) result = Sign == '/' ? a / b : a % b;
  }
  if (overflows) return Error{std::is_signed_v<Whole> ? "integer overflow" : "unsigned integer overflow"};
  return result;
}

template <char Sign>
Value calculate_real(Arguments operands, Budget& /*budget*/) {
  const double a = operands[0].real();
  const double b = operands[1].real();
  return Sign == '+' ? a + b : Sign == '-' ? a - b : Sign == '*' ? a * b : a / b;
}

template <char Sign>
void add_arithmetic(Library& library) {
  const std::string name{'_', Sign, '_'};
  const auto add = [&](Kind kind, Overload::Run run) {
    library.add_function(name, {kind, kind}, kind, run).mismatch = Function::Mismatch::by_receiver;
  };
  add(Kind::integer, calculate_whole<std::int64_t, Sign>);
  add(Kind::unsigned_integer, calculate_whole<std::uint64_t, Sign>);
  if (Sign != '%') add(Kind::real, calculate_real<Sign>);
}

template <bool (*Holds)(std::partial_ordering)>
Value compare_operands(Arguments operands, Budget& /*budget*/) {
  const Value& a = operands[0];
  const Value& b = operands[1];
  if (a.kind() == Kind::string) return Holds(a.string() <=> b.string());
  if (a.kind() == Kind::boolean) return Holds(a.boolean() <=> b.boolean());
  const std::partial_ordering order = compare_numbers(a, b);
  if (order == std::partial_ordering::unordered) return Error{"NaN values cannot be ordered"};
  return Holds(order);
}

void add_order(Library& library, const std::string& name, Overload::Run run) {
  const auto add = [&](Kind a, Kind b) {
    library.add_function(name, {a, b}, Kind::boolean, run).mismatch = Function::Mismatch::by_receiver;
  };
  add(Kind::boolean, Kind::boolean);
  add(Kind::string, Kind::string);
  for (const Kind a : {Kind::integer, Kind::unsigned_integer, Kind::real}) {
    for (const Kind b : {Kind::integer, Kind::unsigned_integer, Kind::real}) add(a, b);
  }
}

void add_comparisons(Library& library) {
  add_order(library, "_<_", compare_operands<std::is_lt>);
  add_order(library, "_<=_", compare_operands<std::is_lteq>);
  add_order(library, "_>_", compare_operands<std::is_gt>);
  add_order(library, "_>=_", compare_operands<std::is_gteq>);
  const Type any = Kind::first_parameter;
  library.add_function("_==_", {any, any}, Kind::boolean,
                       [](Arguments them, Budget& budget) { return equal(them[0], them[1], budget); });
  library.add_function("_!=_", {any, any}, Kind::boolean, [](Arguments them, Budget& budget) -> Value {
    return !equal(them[0], them[1], budget).is(true);
  });
}

void add_negations(Library& library) {
  library
      .add_function("!_", {Kind::boolean}, Kind::boolean,
                    [](Arguments it, Budget&) -> Value { return !it[0].boolean(); })
      .mismatch = Function::Mismatch::bare;
  library
      .add_function("-_", {Kind::real}, Kind::real,
                    [](Arguments it, Budget&) -> Value { return -it[0].real(); })
      .mismatch = Function::Mismatch::bare;
  library.add_function("-_", {Kind::integer}, Kind::integer, [](Arguments it, Budget& budget) {
    const Value operands[] = {std::int64_t{0}, it[0]};
    return calculate_whole<std::int64_t, '-'>(operands, budget);
  });
}

}  // namespace

void add_operators(Library& library) {
  add_arithmetic<'+'>(library);
  add_arithmetic<'-'>(library);
  add_arithmetic<'*'>(library);
  add_arithmetic<'/'>(library);
  add_arithmetic<'%'>(library);
  add_comparisons(library);
  add_negations(library);
}

}  // namespace stowage::cel
