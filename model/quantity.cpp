#include "model/quantity.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "model/labels.h"

namespace stowage::model {
namespace {

constexpr std::int64_t kMostUnits = std::numeric_limits<std::int64_t>::max();
constexpr __int128_t kMostMilli = __int128_t{kMostUnits} * 1000;
constexpr std::string_view kBinaryPrefixes = "KMGTPE";

struct Multiplier {
  std::int64_t power_of_ten = 0;
  int power_of_two = 0;
};

std::optional<Multiplier> parse_suffix(std::string_view suffix) {
  if (suffix.empty()) return Multiplier{};
  if (suffix.size() == 1) {
    const std::size_t at = std::string_view("num\0kMGTPE", 10).find(suffix[0]);
    if (at == std::string_view::npos || suffix[0] == '\0') return std::nullopt;
    return Multiplier{.power_of_ten = 3 * static_cast<std::int64_t>(at) - 9};
  }
  if (suffix.size() == 2 && suffix[1] == 'i') {
    const std::size_t at = kBinaryPrefixes.find(suffix[0]);
    if (at == std::string_view::npos) return std::nullopt;
    return Multiplier{.power_of_two = 10 * static_cast<int>(at + 1)};
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  suffix.remove_prefix(suffix[1] == '+' && !suffix.substr(2).starts_with('-') ? 2 : 1);
  std::int32_t exponent = 0;
  const auto [end, error] = std::from_chars(suffix.data(), suffix.data() + suffix.size(), exponent);
  if (error != std::errc{} || end != suffix.data() + suffix.size()) return std::nullopt;
  return Multiplier{.power_of_ten = exponent};
}

std::string_view take_digits(std::string_view& text) {
  std::size_t size = 0;
  while (size < text.size() && text[size] >= '0' && text[size] <= '9') ++size;
  const std::string_view digits = text.substr(0, size);
  text.remove_prefix(size);
  return digits;
}

// whole.fraction * multiplier in thousandths, rounded up, for any number of digits.
__int128_t scale_to_milli(std::string_view whole, std::string_view fraction, Multiplier multiplier) {
  const auto count = static_cast<std::int64_t>(whole.size() + fraction.size());
  const auto digit = [&](std::int64_t position) -> unsigned {
    const auto at = static_cast<std::size_t>(position);
    if (position < 0 || position >= count) return 0;
    return (at < whole.size() ? whole[at] : fraction[at - whole.size()]) - '0';
  };
  const std::int64_t point = static_cast<std::int64_t>(whole.size()) + multiplier.power_of_ten + 3;

  __int128_t milli = 0;
  for (std::int64_t i = 0; i < point && (i < count || milli != 0); ++i) {
    milli = milli * 10 + digit(i);
    if (milli > kMostMilli >> multiplier.power_of_two) return kMostMilli;
  }
  // Long multiplication of what lies behind the point, from its last digit.
  std::uint64_t carry = 0;
  bool inexact = false;
  for (std::int64_t i = count - 1; i >= point && (i >= 0 || carry != 0); --i) {
    const std::uint64_t product = (std::uint64_t{digit(i)} << multiplier.power_of_two) + carry;
    inexact |= product % 10 != 0;
    carry = product / 10;
  }
  return std::min((milli << multiplier.power_of_two) + carry + (inexact ? 1 : 0), kMostMilli);
}

std::int64_t saturate(__int128_t value) {
  return static_cast<std::int64_t>(std::clamp<__int128_t>(value, -kMostUnits, kMostUnits));
}

}  // namespace

std::optional<Quantity> Quantity::parse(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  while (!text.empty() && kSpace.find(text.front()) != std::string_view::npos) text.remove_prefix(1);
  while (!text.empty() && kSpace.find(text.back()) != std::string_view::npos) text.remove_suffix(1);
  if (text.empty()) return std::nullopt;
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::string_view whole = take_digits(text);
  std::string_view fraction;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    fraction = take_digits(text);
  }
  const std::optional<Multiplier> multiplier = parse_suffix(text);
  if (!multiplier) return std::nullopt;
  const __int128_t milli = scale_to_milli(whole, fraction, *multiplier);
  return Quantity(negative ? -milli : milli);
}

std::int64_t Quantity::milli() const { return saturate(milli_); }

std::int64_t Quantity::units() const {
  // A 128-bit division costs ten times as much, and is rarely needed.
  if (milli_ >= 0 && milli_ < kMostUnits - 999) return (static_cast<std::int64_t>(milli_) + 999) / 1000;
  return saturate((milli_ + (milli_ < 0 ? -999 : 999)) / 1000);
}

std::string Quantity::str() const {
  if (milli_ % 1000 != 0) return std::to_string(milli()) + "m";
  std::int64_t amount = units();
  std::size_t prefixes = 0;
  for (; amount != 0 && amount % 1024 == 0; amount /= 1024) ++prefixes;
  if (prefixes == 0) return std::to_string(amount);
  return std::to_string(amount) + kBinaryPrefixes[prefixes - 1] + 'i';
}

const Quantity* find(const ResourceList& list, const Symbol& name) {
  for (const Resource& resource : list) {
    if (resource.name == name) return &resource.amount;
  }
  return nullptr;
}

Quantity& entry(ResourceList& list, const Symbol& name) {
  for (Resource& resource : list) {
    if (resource.name == name) return resource.amount;
  }
  return list.emplace_back(Resource{name, {}}).amount;
}

bool is_huge_pages(std::string_view resource) { return resource.starts_with("hugepages-"); }

bool is_extended_resource(std::string_view resource) {
  return resource.find('/') != std::string_view::npos &&
         resource.find("kubernetes.io/") == std::string_view::npos && !resource.starts_with("requests.") &&
         is_qualified_name(resource);
}

bool is_scalar_resource(std::string_view resource) {
  return is_huge_pages(resource) || resource.starts_with("attachable-volumes-") ||
         resource.find("kubernetes.io/") != std::string_view::npos || is_extended_resource(resource);
}

std::string format_amount(const Symbol& resource, Quantity amount) {
  if (amount.is_zero() || amount.exact_milli() % 1000 != 0) return amount.str();
  std::int64_t units = amount.units();
  std::size_t prefixes = 0;
  for (; units % 1000 == 0; units /= 1000) ++prefixes;
  std::string decimal = std::to_string(units);
  if (prefixes > 0) decimal += "kMGTPE"[prefixes - 1];

  const std::string_view name = resource.view();
  const bool is_bytes = name.ends_with("memory") || name.ends_with("storage") ||
                        name.find("hugepages-") != std::string_view::npos;
  const std::string binary = amount.str();
  return is_bytes && binary.ends_with('i') && binary.size() <= decimal.size() ? binary : decimal;
}

}  // namespace stowage::model
