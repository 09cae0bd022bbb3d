#include "kube/input/json_kernels.h"

#include <bit>

#include "kube/input/limits.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kube/input/json_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stowage::kube::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// One bit for each of 64 bytes.
struct JsonBlock {
  std::uint64_t quotes = 0;
  std::uint64_t backslashes = 0;
  std::uint64_t opening = 0;
  std::uint64_t closing = 0;
  std::uint64_t line_breaks = 0;
};

template <class Tag, class Vector>
HWY_INLINE std::uint64_t bits_equal_to(Tag tag, Vector bytes, std::uint8_t wanted) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(tag, hn::Eq(bytes, hn::Set(tag, wanted)), reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

HWY_INLINE JsonBlock classify(const char* text) {
  const hn::CappedTag<std::uint8_t, 64> tag;
  JsonBlock block;
#pragma GCC unroll 4
  for (std::size_t at = 0; at < 64; at += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(text) + at);
    const auto folded = hn::Or(bytes, hn::Set(tag, 0x20));  // Makes braces of square brackets.
    block.quotes |= bits_equal_to(tag, bytes, '"') << at;
    block.backslashes |= bits_equal_to(tag, bytes, '\\') << at;
    block.line_breaks |= bits_equal_to(tag, bytes, '\n') << at;
    block.opening |= bits_equal_to(tag, folded, '{') << at;
    block.closing |= bits_equal_to(tag, folded, '}') << at;
  }
  return block;
}

// The bytes that a backslash escapes. `carry` is 1 if the last block ended with such a backslash.
HWY_INLINE std::uint64_t escaped_bytes(std::uint64_t backslashes, std::uint64_t& carry) {
  std::uint64_t escaped = carry;
  carry = 0;
  for (std::uint64_t rest = backslashes & ~escaped; rest != 0;) {
    const std::uint64_t bit = rest & (0 - rest);
    escaped |= bit << 1;
    carry = bit >> 63;
    rest &= ~(bit | bit << 1);
  }
  return escaped;
}

HWY_INLINE std::uint64_t prefix_xor(std::uint64_t bits) {
#pragma GCC unroll 6
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

JsonExtent measure_json_container(const char* text, std::size_t size) {
  JsonExtent extent;
  std::uint64_t escape_carry = 0;
  std::uint64_t string_carry = 0;  // All ones inside a string.
  int depth = 0;
  for (std::size_t at = 0; at < size; at += 64) {
    const JsonBlock block = classify(text + at);
    const std::uint64_t valid = size - at >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << (size - at)) - 1;
    const std::uint64_t quoted =
        prefix_xor(block.quotes & ~escaped_bytes(block.backslashes, escape_carry)) ^ string_carry;
    string_carry = 0 - (quoted >> 63);
    const std::uint64_t opening = block.opening & valid & ~quoted;
    const std::uint64_t closing = block.closing & valid & ~quoted;
    const std::uint64_t broken = block.line_breaks & valid & quoted;

    const int opened = __builtin_popcountll(opening);
    const int closed = __builtin_popcountll(closing);
    if (depth > closed && depth + opened <= kMaxNesting && broken == 0) {
      depth += opened - closed;
    } else {
      for (std::uint64_t rest = opening | closing | broken; rest != 0; rest &= rest - 1) {
        const std::uint64_t bit = rest & (0 - rest);
        depth += static_cast<int>((opening & bit) != 0) - static_cast<int>((closing & bit) != 0);
        if (depth > 0 && depth <= kMaxNesting && (broken & bit) == 0) continue;
        using End = JsonExtent::End;
        extent.end = depth == 0            ? End::closed
                     : depth > kMaxNesting ? End::too_deep
                                           : End::line_break_in_string;
        extent.size = at + static_cast<std::size_t>(std::countr_zero(bit)) + 1;
        extent.line_breaks += __builtin_popcountll(block.line_breaks & (bit - 1));
        return extent;
      }
    }
    extent.line_breaks += __builtin_popcountll(block.line_breaks & valid);
  }
  extent.size = size;
  return extent;
}

}  // namespace stowage::kube::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stowage::kube {

HWY_EXPORT(measure_json_container);

JsonExtent measure_container(const char* text, std::size_t size) {
  return HWY_DYNAMIC_DISPATCH(measure_json_container)(text, size);
}

}  // namespace stowage::kube
#endif
