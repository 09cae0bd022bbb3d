#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "engine/cluster/records.h"

namespace stowage::planning {

// Of each resource that a search reckons with. Doubles hold the amounts of any real node exactly.
struct Amounts {
  static constexpr std::size_t kSize = 6;

  double& operator[](std::size_t resource) { return of[resource]; }
  double operator[](std::size_t resource) const { return of[resource]; }

  Amounts& operator+=(const Amounts& other) {
    for (std::size_t r = 0; r < kSize; ++r) of[r] += other[r];
    return *this;
  }
  Amounts& operator-=(const Amounts& other) {
    for (std::size_t r = 0; r < kSize; ++r) of[r] -= other[r];
    return *this;
  }
  friend Amounts operator+(Amounts a, const Amounts& b) { return a += b; }
  friend Amounts operator-(Amounts a, const Amounts& b) { return a -= b; }
  auto operator<=>(const Amounts&) const = default;

  // As in NodeResourcesFit, a resource that is not asked for may be overcommitted.
  bool fits_in(const Amounts& room) const {
    for (std::size_t r = 0; r < kSize; ++r) {
      if (of[r] > room[r] && of[r] > 0) return false;
    }
    return true;
  }
  double dot(const Amounts& other) const {
    double sum = 0;
    for (std::size_t r = 0; r < kSize; ++r) sum += of[r] * other[r];
    return sum;
  }

  std::array<double, kSize> of = {};
};

inline Amounts larger_of(Amounts a, const Amounts& b) {
  for (std::size_t r = 0; r < Amounts::kSize; ++r) a[r] = a[r] < b[r] ? b[r] : a[r];
  return a;
}
inline Amounts smaller_of(const Amounts& a, const Amounts& b) { return a + b - larger_of(a, b); }

// Which resources those are: CPU, memory, pods, and the others that most pods ask for. The engine has the
// last word on every move, so one that is left out costs a search some quality, and nothing else.
class Dimensions {
 public:
  static constexpr std::size_t kCpu = 0, kMemory = 1, kPods = 2;

  Dimensions() = default;
  // A resource is left out if one of the pods runs without its node offering it, as with a device class.
  explicit Dimensions(std::span<const engine::PodRecord* const> pods);

  Amounts of(const engine::Requests& requests) const;
  Amounts free_on(const engine::NodeRecord& node) const;

 private:
  std::vector<model::Symbol> others_;
};

}  // namespace stowage::planning
