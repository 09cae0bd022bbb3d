#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace stowage::cel {

// Kubernetes' resource.Quantity as a selector sees it. The amounts of placement, in model/, are rounded to
// thousandths and forget their spelling; a selector can see billionths, and how the number was written.
//
// Amounts above 10^27 throw NotModelled.
class Quantity {
 public:
  explicit Quantity(std::int64_t units) : nanos_(__int128_t{units} * 1'000'000'000), exponent_(0) {}
  // The quantity, or Kubernetes' words for why the text is none.
  static std::variant<Quantity, std::string> parse(std::string_view text);

  // What it is once the API server has written it in canonical spelling, and the scheduler has read that.
  Quantity as_stored() const;
  Quantity plus(const Quantity& other) const;
  Quantity negated() const;

  __int128_t nanos() const { return nanos_; }
  std::optional<std::int64_t> as_integer() const;
  double as_approximate_float() const;
  // Upstream's `add` and `sub` return another Go type, which `==` does not accept on its right.
  bool is_sum() const { return is_sum_; }

 private:
  Quantity() = default;

  __int128_t nanos_ = 0;
  // Upstream holds a short number as an int64 times 10^exponent, and any other as a big decimal, which has
  // no exponent here. Only the first kind can count as an integer, and only if its exponent is not negative.
  std::optional<int> exponent_;
  bool is_binary_ = false;
  bool is_sum_ = false;
};

}  // namespace stowage::cel
