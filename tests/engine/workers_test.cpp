#include "parallel/workers.h"

#include <doctest/doctest.h>

#include <atomic>
#include <stdexcept>
#include <string>
#include <vector>

namespace stowage::testing {

TEST_SUITE("concurrent") {
  TEST_CASE("shards cover a range exactly once at any thread count") {
    for (const int threads : {0, 1, 2, 7}) {
      for (const std::size_t count : {0, 1, 9, 10, 11, 1000}) {
        std::vector<int> visits(count);
        parallel::Workers(threads).for_each_shard(count, 10, [&](std::size_t begin, std::size_t end) {
          for (std::size_t i = begin; i < end; ++i) ++visits[i];
        });
        CHECK(visits == std::vector<int>(count, 1));
      }
    }
  }

  TEST_CASE("the earliest error is thrown, and cancels the rest") {
    for (const int threads : {1, 2, 7}) {
      std::atomic<std::size_t> started = 0;
      const auto shard = [&](std::size_t begin, std::size_t /*end*/) {
        ++started;
        if (begin >= 5) throw std::runtime_error("shard " + std::to_string(begin));
      };
      CHECK_THROWS_WITH(parallel::Workers(threads).for_each_shard(10'000, 1, shard), "shard 5");
      // A thread may fail once in its own stretch, and once in the first.
      CHECK(started <= 5 + 2 * static_cast<std::size_t>(threads));
    }
  }
}

}  // namespace stowage::testing
