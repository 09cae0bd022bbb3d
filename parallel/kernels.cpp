#include "parallel/kernels.h"

#include <bit>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "parallel/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "parallel/simd-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace stowage::parallel::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<Word, kWordPadding> kWords;
constexpr Tag<std::uint8_t> kBytes;

void bits_and(const Word* a, const Word* b, Word* out, std::size_t words) {
  for (std::size_t i = 0; i < words; i += hn::Lanes(kWords)) {
    hn::StoreU(hn::And(hn::LoadU(kWords, a + i), hn::LoadU(kWords, b + i)), kWords, out + i);
  }
}

void bits_and_not(const Word* a, const Word* b, Word* out, std::size_t words) {
  for (std::size_t i = 0; i < words; i += hn::Lanes(kWords)) {
    hn::StoreU(hn::AndNot(hn::LoadU(kWords, b + i), hn::LoadU(kWords, a + i)), kWords, out + i);
  }
}

void bits_or(const Word* a, const Word* b, Word* out, std::size_t words) {
  for (std::size_t i = 0; i < words; i += hn::Lanes(kWords)) {
    hn::StoreU(hn::Or(hn::LoadU(kWords, a + i), hn::LoadU(kWords, b + i)), kWords, out + i);
  }
}

std::size_t count_common_bits(const Word* a, const Word* b, std::size_t words) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < words; i += kWordPadding) {
    for (std::size_t j = i; j < i + kWordPadding; ++j) count += __builtin_popcountll(a[j] & b[j]);
  }
  return count;
}

Halves split_bits(const Word* set, const Word* by, Word* inside, Word* outside, std::size_t words) {
  const auto none = hn::Zero(kWords);
  auto any_inside = none;
  auto any_outside = none;
  for (std::size_t i = 0; i < words; i += hn::Lanes(kWords)) {
    const auto all = hn::LoadU(kWords, set + i);
    const auto in = hn::And(all, hn::LoadU(kWords, by + i));
    const auto out = hn::Xor(all, in);
    hn::StoreU(in, kWords, inside + i);
    hn::StoreU(out, kWords, outside + i);
    any_inside = hn::Or(any_inside, in);
    any_outside = hn::Or(any_outside, out);
  }
  return {!hn::AllTrue(kWords, hn::Eq(any_inside, none)), !hn::AllTrue(kWords, hn::Eq(any_outside, none))};
}

// The bytes of one block that are at least `floor`.
HWY_INLINE Word at_least(const std::uint8_t* block, std::uint8_t floor) {
  const auto floors = hn::Set(kBytes, floor);
  Word bits = 0;
  for (std::size_t i = 0; i < kWordBits; i += hn::Lanes(kBytes)) {
    const auto bytes = hn::LoadU(kBytes, block + i);
    bits |= lane_bits(kBytes, hn::Eq(hn::Max(bytes, floors), bytes)) << i;
  }
  return bits;
}

// Highway 1.0.3 has no MaxOfLanes for bytes, and compilers vectorise this loop.
HWY_INLINE std::uint8_t largest_of(const std::uint8_t* bytes, std::size_t count) {
  std::uint8_t largest = 0;
  for (std::size_t i = 0; i < count; ++i) largest = bytes[i] > largest ? bytes[i] : largest;
  return largest;
}

// Copies a block, with zeros outside the mask.
HWY_INLINE void copy_masked(const std::uint8_t* block, Word mask, std::uint8_t* out) {
  for (std::size_t i = 0; i < kWordBits; i += hn::Lanes(kBytes)) {
    const Word bits = mask >> i;
    const auto kept = hn::LoadMaskBits(kBytes, reinterpret_cast<const std::uint8_t*>(&bits));
    hn::StoreU(hn::IfThenElseZero(kept, hn::LoadU(kBytes, block + i)), kBytes, out + i);
  }
}

HWY_INLINE std::uint8_t largest_among(const std::uint8_t* block, Word mask) {
  std::uint8_t kept[kWordBits];
  copy_masked(block, mask, kept);
  return largest_of(kept, kWordBits);
}

Maximum first_maximum(const ByteColumn& column, const Word* mask, std::uint8_t floor, std::uint8_t ceiling) {
  if (floor > ceiling) return {};
  // Most often the first block with one of the column's best has it under the mask.
  for (std::size_t base = 0; base < column.words; base += kWordBits) {
    const Word blocks = at_least(column.maxima + base, ceiling);
    if (blocks == 0) continue;
    const std::size_t block = base + __builtin_ctzll(blocks);
    const Word hits = at_least(column.bytes + block * kWordBits, ceiling) & mask[block];
    if (hits != 0) return {block * kWordBits + __builtin_ctzll(hits), ceiling, hits};
    break;
  }
  Maximum best;
  for (std::size_t base = 0; base < column.words; base += kWordBits) {
    for (Word blocks = at_least(column.maxima + base, floor); blocks != 0; blocks &= blocks - 1) {
      const std::size_t block = base + __builtin_ctzll(blocks);
      const std::uint8_t* bytes = column.bytes + block * kWordBits;
      const Word hits = at_least(bytes, floor) & mask[block];
      if (hits == 0) continue;
      const std::uint8_t largest = largest_among(bytes, hits);
      const Word equals = at_least(bytes, largest) & hits;
      best = {block * kWordBits + __builtin_ctzll(equals), largest, equals};
      if (largest == ceiling) return best;
      floor = largest + 1;
      blocks &= at_least(column.maxima + base, floor) | (blocks & -blocks);
    }
  }
  return best;
}

void bytes_equal_to(const ByteColumn& column, const Word* mask, std::uint8_t value, Word* out) {
  const auto values = hn::Set(kBytes, value);
  for (std::size_t block = 0; block < column.words; ++block) {
    Word bits = 0;
    if (mask[block] != 0 && column.maxima[block] >= value) {
      for (std::size_t i = 0; i < kWordBits; i += hn::Lanes(kBytes)) {
        bits |= lane_bits(kBytes, hn::Eq(hn::LoadU(kBytes, column.bytes + block * kWordBits + i), values))
                << i;
      }
    }
    out[block] = bits & mask[block];
  }
}

std::uint8_t summarise_around(const std::uint8_t* bytes, std::uint8_t* maxima, std::size_t words,
                              const std::uint32_t* positions, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t block = positions[i] / kWordBits;
    maxima[block] = largest_of(bytes + block * kWordBits, kWordBits);
  }
  return largest_of(maxima, (words + kWordBits - 1) / kWordBits * kWordBits);
}

void add_weighted(std::uint8_t* sums, const std::uint8_t* scores, std::uint8_t weight, std::size_t words) {
  for (std::size_t i = 0; i < words * kWordBits; i += hn::Lanes(kBytes)) {
    auto sum = hn::LoadU(kBytes, sums + i);
    for (int n = 0; n < weight; ++n) sum = hn::Add(sum, hn::LoadU(kBytes, scores + i));
    hn::StoreU(sum, kBytes, sums + i);
  }
}

void mask_and_summarise(std::uint8_t* bytes, const Word* mask, std::uint8_t* maxima, std::size_t words) {
  for (std::size_t block = 0; block < words; ++block, bytes += kWordBits) {
    copy_masked(bytes, mask[block], bytes);
    maxima[block] = largest_of(bytes, kWordBits);
  }
}

}  // namespace stowage::parallel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stowage::parallel {

HWY_EXPORT(bits_and);
HWY_EXPORT(bits_and_not);
HWY_EXPORT(bits_or);
HWY_EXPORT(count_common_bits);
HWY_EXPORT(split_bits);
HWY_EXPORT(first_maximum);
HWY_EXPORT(bytes_equal_to);
HWY_EXPORT(summarise_around);
HWY_EXPORT(add_weighted);
HWY_EXPORT(mask_and_summarise);

void bits_and(const Word* a, const Word* b, Word* out, std::size_t words) {
  HWY_DYNAMIC_DISPATCH(bits_and)(a, b, out, words);
}
void bits_and_not(const Word* a, const Word* b, Word* out, std::size_t words) {
  HWY_DYNAMIC_DISPATCH(bits_and_not)(a, b, out, words);
}
void bits_or(const Word* a, const Word* b, Word* out, std::size_t words) {
  HWY_DYNAMIC_DISPATCH(bits_or)(a, b, out, words);
}
std::size_t count_bits(const Word* bits, std::size_t words) { return count_common_bits(bits, bits, words); }
std::size_t count_common_bits(const Word* a, const Word* b, std::size_t words) {
  return HWY_DYNAMIC_DISPATCH(count_common_bits)(a, b, words);
}
Halves split_bits(const Word* set, const Word* by, Word* inside, Word* outside, std::size_t words) {
  return HWY_DYNAMIC_DISPATCH(split_bits)(set, by, inside, outside, words);
}
Maximum first_maximum(const ByteColumn& column, const Word* mask, std::uint8_t floor, std::uint8_t ceiling) {
  return HWY_DYNAMIC_DISPATCH(first_maximum)(column, mask, floor, ceiling);
}
void bytes_equal_to(const ByteColumn& column, const Word* mask, std::uint8_t value, Word* out) {
  HWY_DYNAMIC_DISPATCH(bytes_equal_to)(column, mask, value, out);
}
std::uint8_t summarise_around(const std::uint8_t* bytes, std::uint8_t* maxima, std::size_t words,
                              const std::uint32_t* positions, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(summarise_around)(bytes, maxima, words, positions, count);
}
void add_weighted(std::uint8_t* sums, const std::uint8_t* scores, std::uint8_t weight, std::size_t words) {
  HWY_DYNAMIC_DISPATCH(add_weighted)(sums, scores, weight, words);
}
void mask_and_summarise(std::uint8_t* bytes, const Word* mask, std::uint8_t* maxima, std::size_t words) {
  HWY_DYNAMIC_DISPATCH(mask_and_summarise)(bytes, mask, maxima, words);
}

}  // namespace stowage::parallel
#endif
