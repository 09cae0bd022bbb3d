#pragma once

#include <cstddef>
#include <cstdint>

// Vector loops over bit sets and byte columns, dispatched to the best instruction set at run time.
//
// Bit i of a set goes with byte i of a column, so one word covers one block of 64 bytes. Every count of
// words is a multiple of kWordPadding.
namespace stowage::parallel {

using Word = std::uint64_t;
inline constexpr std::size_t kWordBits = 64;
inline constexpr std::size_t kWordPadding = 8;

// out = a & b, a & ~b, a | b. `out` may be `a`.
void bits_and(const Word* a, const Word* b, Word* out, std::size_t words);
void bits_and_not(const Word* a, const Word* b, Word* out, std::size_t words);
void bits_or(const Word* a, const Word* b, Word* out, std::size_t words);
// Whether every bit of `a` is in `b`.
bool bits_within(const Word* a, const Word* b, std::size_t words);
std::size_t count_bits(const Word* bits, std::size_t words);
std::size_t count_common_bits(const Word* a, const Word* b, std::size_t words);

// Writes the bits of `set` that are in `by` to `inside`, and the others to `outside`, which may be `set`.
struct Halves {
  bool any_inside;
  bool any_outside;
};
Halves split_bits(const Word* set, const Word* by, Word* inside, Word* outside, std::size_t words);

// A column of bytes and the maximum of each of its blocks. `maxima` is padded with zeros to whole blocks.
struct ByteColumn {
  const std::uint8_t* bytes;
  const std::uint8_t* maxima;
  std::size_t words;
};

struct Maximum {
  std::size_t position = 0;
  std::uint8_t value = 0;  // 0 if nothing was found.
  Word equals = 0;         // The bytes of its block that tie with it under the mask, itself included.
};
// The first of the largest bytes under `mask`, if that is at least `floor`, which is at least 1.
// `ceiling` is the largest byte of the whole column.
Maximum first_maximum(const ByteColumn& column, const Word* mask, std::uint8_t floor, std::uint8_t ceiling);

// The first byte under `mask` that is at least `floor`, from one block on. It is taken to equal `floor`.
Maximum first_at_least(const ByteColumn& column, const Word* mask, std::uint8_t floor, std::size_t block);

// out = the bits of `mask` whose byte equals `value`.
void bytes_equal_to(const ByteColumn& column, const Word* mask, std::uint8_t value, Word* out);

// Writes the maxima of the blocks that these positions lie in. Returns the largest of all the maxima.
std::uint8_t summarise_around(const std::uint8_t* bytes, std::uint8_t* maxima, std::size_t words,
                              const std::uint32_t* positions, std::size_t count);

// bytes = a + b + 1 under `mask`, which must not overflow, and 0 elsewhere. Writes each block's maximum.
void add_and_summarise(const std::uint8_t* a, const std::uint8_t* b, const Word* mask, std::uint8_t* bytes,
                       std::uint8_t* maxima, std::size_t words);

}  // namespace stowage::parallel
