#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

namespace stowage::testing {

// The seeds 1 to `count`, or what $STOWAGE_SEEDS names: one seed (17) or a range (1-5000).
// Prints them; a test also CAPTUREs each, so that a failure names its own.
std::vector<std::uint64_t> seeds(std::uint64_t count);

// Draws the same values with every standard library, which the standard distributions do not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  // Both ends included.
  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool percent(int chance) { return between(0, 99) < chance; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[engine_() % choices.size()];
  }
  template <class T>
  const T& pick(const std::vector<T>& choices) {
    return choices[engine_() % choices.size()];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace stowage::testing
