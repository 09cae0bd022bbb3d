#include "cel/quantity.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "cel/limits.h"

namespace stowage::cel {
namespace {

constexpr int kNanoDigits = 9;
constexpr int kMostDigits = 36;

constexpr __int128_t power_of_ten(int exponent) {
  __int128_t power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

constexpr __int128_t kNanosPerUnit = power_of_ten(kNanoDigits);

bool fits_int64(__int128_t number) { return number == static_cast<std::int64_t>(number); }

__int128_t within_range(__int128_t nanos) {
  constexpr __int128_t kMost = power_of_ten(kMostDigits);
  if (nanos > kMost || nanos < -kMost) throw NotModelled("has a quantity of too many digits");
  return nanos;
}

struct Suffix {
  int power_of_ten = 0;
  int power_of_two = 0;
};

std::optional<Suffix> parse_quantity_suffix(const std::string& text) {
  if (text.empty()) return Suffix{};
  if (const std::size_t at = std::string_view("num kMGTPE").find(text[0]);
      text.size() == 1 && at != std::string_view::npos) {
    return Suffix{.power_of_ten = 3 * static_cast<int>(at) - kNanoDigits};
  }
  if (const std::size_t at = std::string_view("KMGTPE").find(text[0]);
      text.size() == 2 && text[1] == 'i' && at != std::string_view::npos) {
    return Suffix{.power_of_two = 10 * static_cast<int>(at + 1)};
  }
  static const RE2 kExponent("[eE]([-+]?[0-9]+)");
  std::int64_t exponent = 0;
  if (!RE2::FullMatch(text, kExponent, &exponent)) return std::nullopt;
  if (exponent > kMostDigits || exponent < -kMostDigits)
    throw NotModelled("has a quantity of too many digits");
  return Suffix{.power_of_ten = static_cast<int>(exponent)};
}

// digits * 10^exponent * 2^power_of_two in billionths, rounded up.
__int128_t to_nanos(const std::string& digits, int exponent, int power_of_two) {
  __int128_t nanos = 0;
  for (const char digit : digits) nanos = within_range(nanos * 10 + (digit - '0'));
  for (int i = 0; i < power_of_two; ++i) nanos = within_range(nanos * 2);
  for (; exponent > -kNanoDigits; --exponent) nanos = within_range(nanos * 10);
  for (; exponent < -kNanoDigits; ++exponent) nanos = (nanos + 9) / 10;
  return nanos;
}

// Whether upstream's parser expects the number to fit an int64. It goes by the count of digits.
bool is_short(const std::string& whole, const std::string& fraction, Suffix suffix) {
  const auto digits = static_cast<int>(whole.size() + fraction.size());
  if (suffix.power_of_two == 0) return digits <= 18;
  return fraction.empty() && digits + suffix.power_of_two * 3 / 10 <= 14;
}

}  // namespace

std::variant<Quantity, std::string> Quantity::parse(std::string_view text) {
  static const RE2 kForm(R"(([-+]?)0*([0-9]*)(?:\.([0-9]*))?([eEinumkKMGTP]*[-+]?[0-9]*))");
  std::string sign;
  std::string whole;
  std::string fraction;
  std::string suffix_text;
  if (text.empty() || !RE2::FullMatch(text, kForm, &sign, &whole, &fraction, &suffix_text)) {
    return "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'";
  }
  const std::optional<Suffix> suffix = parse_quantity_suffix(suffix_text);
  if (!suffix) return "unable to parse quantity's suffix";
  if (text.substr(0, text.size() - suffix_text.size()).find_first_of("0123456789") ==
          std::string_view::npos &&
      (suffix->power_of_two >= 50 || suffix->power_of_ten < -kNanoDigits)) {
    return "unable to parse numeric part of quantity";
  }
  if (whole.empty()) whole = "0";

  Quantity quantity;
  const int exponent = suffix->power_of_ten - static_cast<int>(fraction.size());
  quantity.nanos_ = to_nanos(whole + fraction, exponent, suffix->power_of_two);
  quantity.is_binary_ = suffix->power_of_two != 0;
  if (quantity.is_binary_)
    quantity.nanos_ = std::min(quantity.nanos_, std::numeric_limits<std::int64_t>::max() * kNanosPerUnit);
  if (is_short(whole, fraction, *suffix) && exponent >= -kNanoDigits) quantity.exponent_ = exponent;
  return sign == "-" ? quantity.negated() : quantity;
}

Quantity Quantity::as_stored() const {
  if (nanos_ == 0) return Quantity(0);
  const bool stays_binary = is_binary_ && nanos_ % kNanosPerUnit == 0 && nanos_ >= 1024 * kNanosPerUnit;
  const int base = stays_binary ? 1024 : 1000;
  __int128_t number = stays_binary ? nanos_ / kNanosPerUnit : nanos_;
  int prefixes = 0;
  for (; number % base == 0; number /= base) ++prefixes;
  const std::string suffix = !stays_binary   ? fmt::format("e{}", 3 * prefixes - kNanoDigits)
                             : prefixes == 0 ? ""
                                             : fmt::format("{}i", "KMGTPE"[prefixes - 1]);
  return std::get<Quantity>(parse(fmt::format("{}{}", number, suffix)));
}

Quantity Quantity::plus(const Quantity& other) const {
  Quantity sum;
  sum.nanos_ = within_range(nanos_ + other.nanos_);
  sum.is_sum_ = true;
  if (!exponent_ || !other.exponent_) return sum;
  const int exponent = other.nanos_ == 0 ? *exponent_
                       : nanos_ == 0     ? *other.exponent_
                                         : std::min(*exponent_, *other.exponent_);
  if (sum.nanos_ == 0 || fits_int64(sum.nanos_ / power_of_ten(exponent + kNanoDigits)))
    sum.exponent_ = exponent;
  return sum;
}

Quantity Quantity::negated() const {
  Quantity result = *this;
  result.nanos_ = -nanos_;
  return result;
}

std::optional<std::int64_t> Quantity::as_integer() const {
  if (!exponent_ || *exponent_ < 0 || !fits_int64(nanos_ / kNanosPerUnit)) return std::nullopt;
  return static_cast<std::int64_t>(nanos_ / kNanosPerUnit);
}

double Quantity::as_approximate_float() const {
  if (nanos_ == 0) return 0;
  const int exponent = exponent_.value_or(-kNanoDigits);
  const __int128_t digits = nanos_ / power_of_ten(exponent + kNanoDigits);
  const auto power = static_cast<double>(power_of_ten(std::abs(exponent)));
  return static_cast<double>(digits) * (exponent < 0 ? 1 / power : power);  // Go's order of operations.
}

}  // namespace stowage::cel
