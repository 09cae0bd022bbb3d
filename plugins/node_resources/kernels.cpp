#include "plugins/node_resources/kernels.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "plugins/node_resources/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "parallel/simd-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace stowage::plugins::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using parallel::kWordBits;
using parallel::Word;
using parallel::HWY_NAMESPACE::lane_bits;

constexpr parallel::HWY_NAMESPACE::Tag<float> kFloats;
constexpr hn::RebindToUnsigned<decltype(kFloats)> kBits;
constexpr hn::Rebind<std::uint8_t, decltype(kFloats)> kScores;
using Floats = hn::Vec<decltype(kFloats)>;

// A percentage of up to 100 comes out of five roundings, each by at most 2^-24 of it: 0.00003 in all.
constexpr float kMargin = 0.0001F;

HWY_INLINE Floats percent_after(const Utilisation& resource, std::size_t node) {
  return hn::MulAdd(hn::LoadU(kFloats, resource.percent_per_unit + node), hn::Set(kFloats, resource.request),
                    hn::LoadU(kFloats, resource.percent + node));
}

HWY_INLINE Floats capped(Floats value, float cap) { return hn::Min(value, hn::Set(kFloats, cap)); }

// A little less than the distance to the nearest whole number.
HWY_INLINE Floats clearance(Floats value, Floats floor) {
  const Floats fraction = hn::Sub(value, floor);
  return hn::NegMulAdd(fraction, fraction, fraction);
}

// Stores the scores, rounded to the nearest, and returns the lanes that are clear.
HWY_INLINE Word store_scores(Floats scores, Floats least_clearance, std::uint8_t* out) {
  // Adding 2^23 leaves the whole number in the lowest bits, which is quicker than converting.
  const auto bits = hn::BitCast(kBits, hn::Add(scores, hn::Set(kFloats, 0x1.8p23F)));
  hn::StoreU(hn::TruncateTo(kScores, bits), kScores, out);
  return lane_bits(kFloats, hn::Gt(least_clearance, hn::Set(kFloats, kMargin)));
}

void keep_with_room(const float* free, const float* least, std::int64_t request, const NodeWords& words) {
  // Rounding keeps the order, so only equal floats can mislead, and small ones are exact.
  const bool is_exact = request < std::int64_t{1} << 24;
  const Floats wanted = hn::Set(kFloats, static_cast<float>(request));
  for (std::size_t word = 0; word < words.words; ++word, free += kWordBits) {
    if (words.nodes[word] == 0 || least[word] > static_cast<float>(request)) continue;
    Word short_of_it = 0;
    Word equal = 0;
    for (std::size_t i = 0; i < kWordBits; i += hn::Lanes(kFloats)) {
      short_of_it |= lane_bits(kFloats, hn::Lt(hn::LoadU(kFloats, free + i), wanted)) << i;
      equal |= lane_bits(kFloats, hn::Eq(hn::LoadU(kFloats, free + i), wanted)) << i;
    }
    words.nodes[word] &= ~short_of_it;
    if (!is_exact) words.unsure[word] |= equal;
  }
}

// `Count` is the number of resources, or 0 if that is not known when compiling.
template <std::size_t Count>
HWY_INLINE void allocation_scores_of(std::span<const Utilisation> given, bool most, const NodeWords& words,
                                     std::uint8_t* scores) {
  const std::size_t count = Count != 0 ? Count : given.size();
  Utilisation resources[kMostKernelResources];  // A copy, which stores of bytes cannot alias.
  float weights = 0;
  for (std::size_t r = 0; r < count; ++r) weights += (resources[r] = given[r]).weight;
  // Between whole numbers, what is left rounds down to 99 less what is used, rounded down.
  const float cap = most ? 100.5F : 99.5F;
  const Floats scale = hn::Set(kFloats, (most ? 1.0F : -1.0F) / weights);
  const Floats offset = hn::Set(kFloats, (most ? 0.0F : 99.0F) + 0.5F / weights - 0.5F);
  for (std::size_t word = 0; word < words.words; ++word) {
    if (words.nodes[word] == 0) continue;
    Word clear_bits = 0;
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < kWordBits; i += hn::Lanes(kFloats)) {
      const std::size_t node = word * kWordBits + i;
      Floats sum = hn::Zero(kFloats);
      Floats clear = sum;
      for (std::size_t r = 0; r < count; ++r) {
        const Floats used = capped(percent_after(resources[r], node), cap);
        const Floats floor = hn::Floor(used);
        clear = r == 0 ? clearance(used, floor) : hn::Min(clear, clearance(used, floor));
        sum = hn::MulAdd(floor, hn::Set(kFloats, resources[r].weight), sum);
      }
      clear_bits |= store_scores(hn::MulAdd(sum, scale, offset), clear, scores + node) << i;
    }
    words.unsure[word] |= ~clear_bits;
  }
}

void allocation_scores(std::span<const Utilisation> resources, bool most, const NodeWords& words,
                       std::uint8_t* scores) {
  if (resources.size() == 2) {
    allocation_scores_of<2>(resources, most, words, scores);
  } else {
    allocation_scores_of<0>(resources, most, words, scores);
  }
}

void balance_scores(Utilisation a, Utilisation b, const NodeWords& words, std::uint8_t* scores) {
  for (std::size_t word = 0; word < words.words; ++word) {
    if (words.nodes[word] == 0) continue;
    Word clear_bits = 0;
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < kWordBits; i += hn::Lanes(kFloats)) {
      const std::size_t node = word * kWordBits + i;
      const Floats gap =
          hn::AbsDiff(capped(percent_after(a, node), 100), capped(percent_after(b, node), 100));
      const Floats score = hn::NegMulAdd(gap, hn::Set(kFloats, 0.5F), hn::Set(kFloats, 100.0F));
      const Floats floor = hn::Floor(score);
      clear_bits |= store_scores(floor, clearance(score, floor), scores + node) << i;
    }
    words.unsure[word] |= ~clear_bits;
  }
}

}  // namespace stowage::plugins::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stowage::plugins {

HWY_EXPORT(keep_with_room);
HWY_EXPORT(allocation_scores);
HWY_EXPORT(balance_scores);

void keep_with_room(const float* free, const float* least, std::int64_t request, const NodeWords& words) {
  HWY_DYNAMIC_DISPATCH(keep_with_room)(free, least, request, words);
}
void allocation_scores(std::span<const Utilisation> resources, bool most, const NodeWords& words,
                       std::uint8_t* scores) {
  HWY_DYNAMIC_DISPATCH(allocation_scores)(resources, most, words, scores);
}
void balance_scores(const Utilisation& a, const Utilisation& b, const NodeWords& words,
                    std::uint8_t* scores) {
  HWY_DYNAMIC_DISPATCH(balance_scores)(a, b, words, scores);
}

}  // namespace stowage::plugins
#endif
