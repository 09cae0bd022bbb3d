#include "parallel/kernels.h"

#include <algorithm>
#include <vector>

#include "tests/engine/instruction_sets.h"
#include "tests/support/seeds.h"

namespace stowage::testing {
namespace {

using parallel::kWordBits;
using parallel::Word;
using Bits = std::vector<Word>;
using Bytes = std::vector<std::uint8_t>;

bool has_bit(const Bits& bits, std::size_t i) { return (bits[i / kWordBits] >> i % kWordBits & 1) != 0; }

template <class Test>
Bits bits_where(std::size_t words, Test test) {
  Bits bits(words);
  for (std::size_t i = 0; i < words * kWordBits; ++i) bits[i / kWordBits] |= Word{test(i)} << i % kWordBits;
  return bits;
}

Bits random_bits(Random& random, std::size_t words) {
  const int per_mille = random.pick({0, 2, 100, 500, 1000});
  return bits_where(words, [&](std::size_t) { return random.between(0, 999) < per_mille; });
}

Bytes random_bytes(Random& random, std::size_t words, int low, int high) {
  Bytes bytes(words * kWordBits);
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random.between(low, high));
  return bytes;
}

Bytes block_maxima(const Bytes& bytes) {
  Bytes maxima((bytes.size() / kWordBits + kWordBits - 1) / kWordBits * kWordBits);
  for (std::size_t i = 0; i < bytes.size(); ++i)
    maxima[i / kWordBits] = std::max(maxima[i / kWordBits], bytes[i]);
  return maxima;
}

}  // namespace

TEST_CASE("the kernels for bit sets equal their scalar forms") {
  for (const std::uint64_t seed : seeds(20)) {
    CAPTURE(seed);
    Random random(seed);
    const std::size_t words = random.pick({8, 16, 72});
    const Bits a = random_bits(random, words);
    const Bits b = random_bits(random, words);
    const Bits both = bits_where(words, [&](std::size_t i) { return has_bit(a, i) && has_bit(b, i); });
    const Bits only_a = bits_where(words, [&](std::size_t i) { return has_bit(a, i) && !has_bit(b, i); });
    const Bits either = bits_where(words, [&](std::size_t i) { return has_bit(a, i) || has_bit(b, i); });
    std::size_t common = 0;
    for (std::size_t i = 0; i < words * kWordBits; ++i) common += has_bit(both, i) ? 1 : 0;

    on_every_instruction_set([&] {
      Bits out(words);
      parallel::bits_and(a.data(), b.data(), out.data(), words);
      CHECK(out == both);
      parallel::bits_and_not(a.data(), b.data(), out.data(), words);
      CHECK(out == only_a);
      parallel::bits_or(a.data(), b.data(), out.data(), words);
      CHECK(out == either);
      CHECK(parallel::count_common_bits(a.data(), b.data(), words) == common);
      CHECK(parallel::count_bits(both.data(), words) == common);
      CHECK(parallel::bits_within(both.data(), a.data(), words));
      CHECK(parallel::bits_within(a.data(), b.data(), words) == (both == a));

      Bits rest = a;
      const parallel::Halves halves =
          parallel::split_bits(rest.data(), b.data(), out.data(), rest.data(), words);
      CHECK(out == both);
      CHECK(rest == only_a);
      CHECK(halves.any_inside == (both != Bits(words)));
      CHECK(halves.any_outside == (only_a != Bits(words)));
    });
  }
}

TEST_CASE("the kernels that search a column equal their scalar forms") {
  for (const std::uint64_t seed : seeds(60)) {
    CAPTURE(seed);
    Random random(seed);
    const std::size_t words = random.pick({8, 64, 72});
    const int high = random.pick({1, 3, 127, 128, 255});
    Bytes bytes = random_bytes(random, words, 0, random.between(0, high));
    for (int n = 0; n < 9; ++n) bytes[random.between(0, words * kWordBits - 1)] = random.between(1, high);
    const Bytes maxima = block_maxima(bytes);
    const parallel::ByteColumn column{bytes.data(), maxima.data(), words};
    const Bits mask = random_bits(random, words);
    const auto floor = static_cast<std::uint8_t>(random.pick({1, 1, random.between(1, high)}));
    parallel::Maximum expected;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      if (has_bit(mask, i) && bytes[i] >= floor && bytes[i] > expected.value) expected = {i, bytes[i]};
    }
    const Bits ties =
        bits_where(words, [&](std::size_t i) { return has_bit(mask, i) && bytes[i] == expected.value; });
    const Bits equal =
        bits_where(words, [&](std::size_t i) { return has_bit(mask, i) && bytes[i] == floor; });
    const std::size_t from_block = random.between(0, words - 1);
    std::size_t next = from_block * kWordBits;
    while (next < bytes.size() && !(has_bit(mask, next) && bytes[next] >= floor)) ++next;

    on_every_instruction_set([&] {
      const parallel::Maximum later = parallel::first_at_least(column, mask.data(), floor, from_block);
      CHECK((later.value == 0 ? bytes.size() : later.position) == next);
      const std::uint8_t ceiling = *std::max_element(bytes.begin(), bytes.end());
      const parallel::Maximum found = parallel::first_maximum(column, mask.data(), floor, ceiling);
      CHECK(found.value == expected.value);
      CHECK(found.position == expected.position);
      CHECK(found.equals == (expected.value == 0 ? 0 : ties[expected.position / kWordBits]));
      Bits out(words, ~Word{0});
      parallel::bytes_equal_to(column, mask.data(), floor, out.data());
      CHECK(out == equal);
    });
  }
}

TEST_CASE("the kernels that write a column equal their scalar forms") {
  for (const std::uint64_t seed : seeds(10)) {
    CAPTURE(seed);
    Random random(seed);
    const std::size_t words = random.pick({8, 72});
    const Bytes start = random_bytes(random, words, 0, 154);
    const Bytes scores = random_bytes(random, words, 0, 100);
    const Bits mask = random_bits(random, words);
    Bytes expected(start.size());
    for (std::size_t i = 0; i < start.size(); ++i)
      expected[i] = has_bit(mask, i) ? start[i] + scores[i] + 1 : 0;
    const auto position = static_cast<std::uint32_t>(random.between(0, words * kWordBits - 1));

    on_every_instruction_set([&] {
      Bytes bytes(start.size(), 7);
      Bytes maxima(block_maxima(start).size());
      parallel::add_and_summarise(start.data(), scores.data(), mask.data(), bytes.data(), maxima.data(),
                                  words);
      CHECK(bytes == expected);
      CHECK(maxima == block_maxima(expected));
      for (const std::uint8_t value : {255, 0}) {
        bytes[position] = value;
        CHECK(parallel::summarise_around(bytes.data(), maxima.data(), words, &position, 1) ==
              *std::max_element(bytes.begin(), bytes.end()));
        CHECK(maxima == block_maxima(bytes));
      }
    });
  }
}

}  // namespace stowage::testing
