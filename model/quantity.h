#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/symbol.h"

namespace stowage::model {

// An exact amount in thousandths, the precision to which the API server rounds resource lists.
class Quantity {
 public:
  constexpr Quantity() = default;
  static constexpr Quantity from_milli(__int128_t milli) { return Quantity(milli); }
  static constexpr Quantity from_units(std::int64_t units) { return Quantity(__int128_t{units} * 1000); }
  // Reads Kubernetes' notation, rounding away from zero. Amounts past 2^63 - 1 units are capped there.
  // As in Kubernetes, a sign, point or suffix without digits is zero.
  static std::optional<Quantity> parse(std::string_view text);

  // Both round away from zero and saturate.
  std::int64_t milli() const;
  std::int64_t units() const;

  constexpr __int128_t exact_milli() const { return milli_; }
  constexpr bool is_zero() const { return milli_ == 0; }
  // The shortest usual notation: 250m, 4, 16Gi.
  std::string str() const;

  constexpr Quantity& operator+=(Quantity other) {
    milli_ += other.milli_;
    return *this;
  }
  friend constexpr Quantity operator+(Quantity a, Quantity b) { return a += b; }
  friend constexpr Quantity operator-(Quantity a, Quantity b) { return Quantity(a.milli_ - b.milli_); }
  friend constexpr auto operator<=>(const Quantity&, const Quantity&) = default;

 private:
  explicit constexpr Quantity(__int128_t milli) : milli_(milli) {}
  __int128_t milli_ = 0;
};

struct Resource {
  Symbol name;
  Quantity amount;
  bool operator==(const Resource&) const = default;
};

// Each name at most once, in any order.
using ResourceList = std::vector<Resource>;

const Quantity* find(const ResourceList& list, const Symbol& name);
// The amount under `name`. If the list lacks that name, a zero is added for it.
Quantity& entry(ResourceList& list, const Symbol& name);

// An amount in Kubernetes' canonical notation. Upstream remembers whether it was written in powers of
// 1000 or 1024; the model does not, so bytes take whichever is shorter.
std::string format_amount(const Symbol& resource, Quantity amount);

bool is_huge_pages(std::string_view resource);
bool is_extended_resource(std::string_view resource);
// Whether the scheduler tracks it besides cpu, memory, ephemeral-storage and pods.
bool is_scalar_resource(std::string_view resource);

}  // namespace stowage::model
