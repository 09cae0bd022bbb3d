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
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < words; i += hn::Lanes(kWords)) {
    hn::StoreU(hn::And(hn::LoadU(kWords, a + i), hn::LoadU(kWords, b + i)), kWords, out + i);
  }
}

void bits_and_not(const Word* a, const Word* b, Word* out, std::size_t words) {
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < words; i += hn::Lanes(kWords)) {
    hn::StoreU(hn::AndNot(hn::LoadU(kWords, b + i), hn::LoadU(kWords, a + i)), kWords, out + i);
  }
}

void bits_or(const Word* a, const Word* b, Word* out, std::size_t words) {
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < words; i += hn::Lanes(kWords)) {
    hn::StoreU(hn::Or(hn::LoadU(kWords, a + i), hn::LoadU(kWords, b + i)), kWords, out + i);
  }
}

bool bits_within(const Word* a, const Word* b, std::size_t words) {
  auto outside = hn::Zero(kWords);
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < words; i += hn::Lanes(kWords)) {
    outside = hn::Or(outside, hn::AndNot(hn::LoadU(kWords, b + i), hn::LoadU(kWords, a + i)));
  }
  return hn::AllTrue(kWords, hn::Eq(outside, hn::Zero(kWords)));
}

std::size_t count_bits(const Word* bits, std::size_t words) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < words; i += kWordPadding) {
    for (std::size_t j = 0; j < kWordPadding; ++j) count += __builtin_popcountll(bits[i + j]);
  }
  return count;
}

std::size_t count_common_bits(const Word* a, const Word* b, std::size_t words) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < words; i += kWordPadding) {
    for (std::size_t j = 0; j < kWordPadding; ++j) count += __builtin_popcountll(a[i + j] & b[i + j]);
  }
  return count;
}

Halves split_bits(const Word* set, const Word* by, Word* inside, Word* outside, std::size_t words) {
  const auto none = hn::Zero(kWords);
  auto any_inside = none;
  auto any_outside = none;
  HWY_UNROLL(4)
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

HWY_INLINE hn::Vec<decltype(kBytes)> under_mask(hn::Vec<decltype(kBytes)> bytes, Word mask) {
  return hn::IfThenElseZero(hn::LoadMaskBits(kBytes, reinterpret_cast<const std::uint8_t*>(&mask)), bytes);
}

HWY_INLINE std::uint8_t largest_among(const std::uint8_t* block, Word mask) {
  std::uint8_t kept[kWordBits];
  for (std::size_t i = 0; i < kWordBits; i += hn::Lanes(kBytes)) {
    hn::StoreU(under_mask(hn::LoadU(kBytes, block + i), mask >> i), kBytes, kept + i);
  }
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

Maximum first_at_least(const ByteColumn& column, const Word* mask, std::uint8_t floor, std::size_t block) {
  for (; block < column.words; ++block) {
    if (column.maxima[block] < floor) continue;
    const Word hits = at_least(column.bytes + block * kWordBits, floor) & mask[block];
    if (hits != 0) return {block * kWordBits + __builtin_ctzll(hits), floor, hits};
  }
  return {};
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

void add_and_summarise(const std::uint8_t* a, const std::uint8_t* b, const Word* mask, std::uint8_t* bytes,
                       std::uint8_t* maxima, std::size_t words) {
  for (std::size_t block = 0; block < words; ++block, a += kWordBits, b += kWordBits, bytes += kWordBits) {
    for (std::size_t i = 0; i < kWordBits; i += hn::Lanes(kBytes)) {
      const auto sum =
          hn::Add(hn::Add(hn::LoadU(kBytes, a + i), hn::LoadU(kBytes, b + i)), hn::Set(kBytes, 1));
      hn::StoreU(under_mask(sum, mask[block] >> i), kBytes, bytes + i);
    }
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
HWY_EXPORT(bits_within);
HWY_EXPORT(count_bits);
HWY_EXPORT(count_common_bits);
HWY_EXPORT(split_bits);
HWY_EXPORT(first_maximum);
HWY_EXPORT(first_at_least);
HWY_EXPORT(bytes_equal_to);
HWY_EXPORT(summarise_around);
HWY_EXPORT(add_and_summarise);

void bits_and(const Word* a, const Word* b, Word* out, std::size_t words) {
  HWY_DYNAMIC_DISPATCH(bits_and)(a, b, out, words);
}
void bits_and_not(const Word* a, const Word* b, Word* out, std::size_t words) {
  HWY_DYNAMIC_DISPATCH(bits_and_not)(a, b, out, words);
}
void bits_or(const Word* a, const Word* b, Word* out, std::size_t words) {
  HWY_DYNAMIC_DISPATCH(bits_or)(a, b, out, words);
}
bool bits_within(const Word* a, const Word* b, std::size_t words) {
  return HWY_DYNAMIC_DISPATCH(bits_within)(a, b, words);
}
std::size_t count_bits(const Word* bits, std::size_t words) {
  return HWY_DYNAMIC_DISPATCH(count_bits)(bits, words);
}
std::size_t count_common_bits(const Word* a, const Word* b, std::size_t words) {
  return HWY_DYNAMIC_DISPATCH(count_common_bits)(a, b, words);
}
Halves split_bits(const Word* set, const Word* by, Word* inside, Word* outside, std::size_t words) {
  return HWY_DYNAMIC_DISPATCH(split_bits)(set, by, inside, outside, words);
}
Maximum first_maximum(const ByteColumn& column, const Word* mask, std::uint8_t floor, std::uint8_t ceiling) {
  return HWY_DYNAMIC_DISPATCH(first_maximum)(column, mask, floor, ceiling);
}
Maximum first_at_least(const ByteColumn& column, const Word* mask, std::uint8_t floor, std::size_t block) {
  return HWY_DYNAMIC_DISPATCH(first_at_least)(column, mask, floor, block);
}
void bytes_equal_to(const ByteColumn& column, const Word* mask, std::uint8_t value, Word* out) {
  HWY_DYNAMIC_DISPATCH(bytes_equal_to)(column, mask, value, out);
}
std::uint8_t summarise_around(const std::uint8_t* bytes, std::uint8_t* maxima, std::size_t words,
                              const std::uint32_t* positions, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(summarise_around)(bytes, maxima, words, positions, count);
}
void add_and_summarise(const std::uint8_t* a, const std::uint8_t* b, const Word* mask, std::uint8_t* bytes,
                       std::uint8_t* maxima, std::size_t words) {
  HWY_DYNAMIC_DISPATCH(add_and_summarise)(a, b, mask, bytes, maxima, words);
}

}  // namespace stowage::parallel
#endif
