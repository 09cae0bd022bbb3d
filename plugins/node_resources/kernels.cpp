#include "plugins/node_resources/kernels.h"

#include "plugins/node_resources/resource_floats.h"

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
using Floats = hn::Vec<decltype(kFloats)>;
using Bits = hn::Vec<decltype(kBits)>;

// Percentages here carry ResourceFloats::kBias. One comes out of at most five roundings, which add up to just
// over two steps of its last place, and a balance to less than three.
HWY_INLINE Floats percent_after(const Utilisation& resource, std::size_t node, float cap) {
  const Floats percent =
      hn::MulAdd(hn::LoadU(kFloats, resource.percent_per_unit + node), hn::Set(kFloats, resource.request),
                 hn::LoadU(kFloats, resource.percent + node));
  return hn::Min(percent, hn::Set(kFloats, ResourceFloats::kBias + cap));
}

// 0 if the exact value may lie on the other side of a whole number.
HWY_INLINE Bits clearance(Floats percent) {
  return hn::And(hn::BitCast(kBits, percent), hn::Set(kBits, 0x10000 - 2 * ResourceFloats::kMargin));
}

HWY_INLINE Floats whole_part(Floats percent) {
  return hn::And(percent, hn::BitCast(kFloats, hn::Set(kBits, 0xffff'0000)));
}

// `scorer.at(node, clear)` gives 128 more than the scores from that node on, and their least clearance.
template <class Scorer>
HWY_INLINE void score_words(const Scorer scorer, const NodeWords words, std::uint8_t* scores) {
  for (std::size_t word = 0; word < words.words; ++word) {
    if (words.nodes[word] == 0) continue;
    const std::size_t first = word * kWordBits;
    HWY_ALIGN std::uint32_t whole[kWordBits];
    Bits least = hn::Set(kBits, 1);
    Bits clear = least;
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < kWordBits; i += hn::Lanes(kFloats)) {
      hn::Store(hn::BitCast(kBits, scorer.at(first + i, clear)), kBits, whole + i);
      least = hn::Min(least, clear);
    }
    for (std::size_t i = 0; i < kWordBits; ++i) scores[first + i] = static_cast<std::uint8_t>(whole[i] >> 16);
    if (hn::AllFalse(kBits, hn::Eq(least, hn::Zero(kBits)))) continue;
    for (std::size_t i = 0; i < kWordBits; i += hn::Lanes(kFloats)) {
      scorer.at(first + i, clear);
      words.unsure[word] |= lane_bits(kBits, hn::Eq(clear, hn::Zero(kBits))) << i;
    }
  }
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
class AllocationScorer {
 public:
  AllocationScorer(std::span<const Utilisation> resources, bool most)
      : count_(resources.size()), cap_(most ? 100.5F : 99.5F) {
    float weights = 0;
    for (const Utilisation& resource : resources) weights += resource.weight;
    for (std::size_t r = 0; r < count(); ++r) {
      resources_[r] = resources[r];
      resources_[r].weight /= most ? weights : -weights;
    }
    // Between whole numbers, what is left rounds down to 99 less what is used, rounded down. A mean of whole
    // numbers is a multiple of 1 / weights, so half of that keeps it clear of every boundary.
    offset_ = (most ? 0.0F : 128 + 99 + 128) + 0.5F / weights;
  }

  HWY_INLINE Floats at(std::size_t node, Bits& clear) const {
    Floats sum = hn::Set(kFloats, offset_);
    for (std::size_t r = 0; r < count(); ++r) {
      const Floats used = percent_after(resources_[r], node, cap_);
      clear = r == 0 ? clearance(used) : hn::Min(clear, clearance(used));
      sum = hn::MulAdd(whole_part(used), hn::Set(kFloats, resources_[r].weight), sum);
    }
    return sum;
  }

 private:
  HWY_INLINE std::size_t count() const { return Count != 0 ? Count : count_; }

  Utilisation resources_[Count != 0 ? Count : kMostKernelResources] = {};
  std::size_t count_;
  float cap_;
  float offset_;
};

void allocation_scores(std::span<const Utilisation> resources, bool most, const NodeWords& words,
                       std::uint8_t* scores) {
  if (resources.size() == 2) {
    score_words(AllocationScorer<2>(resources, most), words, scores);
  } else {
    score_words(AllocationScorer<0>(resources, most), words, scores);
  }
}

struct RatioScorer {
  HWY_INLINE Floats at(std::size_t node, Bits& clear) const {
    constexpr hn::RebindToSigned<decltype(kFloats)> kIndices;
    Floats sum = hn::Zero(kFloats);
    Floats weights = sum;
    clear = hn::Set(kBits, 1);
    for (const Utilisation& resource : resources) {
      const Floats used = percent_after(resource, node, 100.5F);
      clear = hn::Min(clear, clearance(used));
      const Floats percent = hn::Max(hn::Sub(used, hn::Set(kFloats, 128)), hn::Zero(kFloats));
      const Floats score = hn::GatherIndex(kFloats, shape.data(), hn::ConvertTo(kIndices, percent));
      const Floats weight =
          hn::IfThenElseZero(hn::Gt(score, hn::Zero(kFloats)), hn::Set(kFloats, resource.weight));
      sum = hn::MulAdd(score, weight, sum);
      weights = hn::Add(weights, weight);
    }
    // Rounded half up, the mean is the whole part of (sum + weights / 2) / weights. That numerator is a
    // multiple of 0.5, so adding 0.25 to it keeps the quotient clear of every boundary.
    const Floats raised = hn::MulAdd(weights, hn::Set(kFloats, 0.5F), hn::Add(sum, hn::Set(kFloats, 0.25F)));
    return hn::Add(hn::Div(raised, hn::Max(weights, hn::Set(kFloats, 1))), hn::Set(kFloats, 128));
  }

  std::span<const Utilisation> resources;
  const ScoreByPercent& shape;
};

void ratio_scores(std::span<const Utilisation> resources, const ScoreByPercent& shape, const NodeWords& words,
                  std::uint8_t* scores) {
  score_words(RatioScorer{resources, shape}, words, scores);
}

struct BalanceScorer {
  HWY_INLINE Floats at(std::size_t node, Bits& clear) const {
    const Floats gap = hn::AbsDiff(percent_after(a, node, 100), percent_after(b, node, 100));
    const Floats score =
        hn::NegMulAdd(gap, hn::Set(kFloats, 0.5F), hn::Set(kFloats, ResourceFloats::kBias + 100));
    clear = clearance(score);
    return score;
  }

  Utilisation a;
  Utilisation b;
};

void balance_scores(const Utilisation& a, const Utilisation& b, const NodeWords& words,
                    std::uint8_t* scores) {
  score_words(BalanceScorer{a, b}, words, scores);
}

// 50 + (50 + after - before) / 2 is the mean of `after` and 149 - before, rounded up.
void balance_change_scores(const std::uint8_t* before, const NodeWords& words, std::uint8_t* scores) {
  constexpr parallel::HWY_NAMESPACE::Tag<std::uint8_t> kBytes;
  for (std::size_t word = 0; word < words.words; ++word) {
    if (words.nodes[word] == 0) continue;
    for (std::size_t i = word * kWordBits; i < (word + 1) * kWordBits; i += hn::Lanes(kBytes)) {
      const auto rest = hn::Sub(hn::Set(kBytes, 149), hn::LoadU(kBytes, before + i));
      hn::StoreU(hn::AverageRound(hn::LoadU(kBytes, scores + i), rest), kBytes, scores + i);
    }
  }
}

}  // namespace stowage::plugins::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stowage::plugins {

HWY_EXPORT(keep_with_room);
HWY_EXPORT(allocation_scores);
HWY_EXPORT(ratio_scores);
HWY_EXPORT(balance_scores);
HWY_EXPORT(balance_change_scores);

void keep_with_room(const float* free, const float* least, std::int64_t request, const NodeWords& words) {
  HWY_DYNAMIC_DISPATCH(keep_with_room)(free, least, request, words);
}
void allocation_scores(std::span<const Utilisation> resources, bool most, const NodeWords& words,
                       std::uint8_t* scores) {
  HWY_DYNAMIC_DISPATCH(allocation_scores)(resources, most, words, scores);
}
void ratio_scores(std::span<const Utilisation> resources, const ScoreByPercent& shape, const NodeWords& words,
                  std::uint8_t* scores) {
  HWY_DYNAMIC_DISPATCH(ratio_scores)(resources, shape, words, scores);
}
void balance_scores(const Utilisation& a, const Utilisation& b, const NodeWords& words,
                    std::uint8_t* scores) {
  HWY_DYNAMIC_DISPATCH(balance_scores)(a, b, words, scores);
}
void balance_change_scores(const std::uint8_t* before, const NodeWords& words, std::uint8_t* scores) {
  HWY_DYNAMIC_DISPATCH(balance_change_scores)(before, words, scores);
}

}  // namespace stowage::plugins
#endif
