#include "engine/cache/column_cache.h"

#include <doctest/doctest.h>

#include <stdexcept>
#include <string>
#include <thread>

namespace stowage::testing {
namespace {

using engine::ColumnCache;
using engine::Version;

// Remembers the version that it was brought to, and from which.
struct Stamp final : engine::Column {
  std::size_t memory_bytes() const override { return 100; }
  Version version = 0;
  std::optional<Version> since;
};

ColumnCache::Lease<Stamp> read_stamp(ColumnCache& cache, const std::string& key, Version version) {
  return cache.read<Stamp>(cache.slot(key), version, [&](Stamp& column, std::optional<Version> since) {
    column.version = version;
    column.since = since;
  });
}

}  // namespace

TEST_CASE("a column is filled once, then hit, then caught up") {
  ColumnCache cache(1000);
  std::optional<ColumnCache::Alone> alone;
  SUBCASE("under locks") {}
  SUBCASE("by one thread alone") { alone.emplace(cache); }
  CHECK(read_stamp(cache, "a", 5)->since == std::nullopt);
  CHECK(read_stamp(cache, "a", 5)->version == 5);
  CHECK(read_stamp(cache, "a", 8)->since == 5);
  const engine::CacheStats stats = cache.stats();
  CHECK(stats.misses == 1);
  CHECK(stats.hits == 1);
  CHECK(stats.catch_ups == 1);
  CHECK(stats.bytes == 100);
}

TEST_CASE("a column of an older version is never stored") {
  ColumnCache cache(1000);
  read_stamp(cache, "a", 8);
  CHECK(read_stamp(cache, "a", 5)->version == 5);
  CHECK(read_stamp(cache, "a", 9)->since == 8);
}

TEST_CASE("an update that throws leaves nothing to catch up from") {
  ColumnCache cache(1000);
  read_stamp(cache, "a", 1);
  const auto fail = [](Stamp&, std::optional<Version>) { throw std::runtime_error("half done"); };
  CHECK_THROWS(cache.read<Stamp>(cache.slot("a"), 2, fail));
  CHECK(read_stamp(cache, "a", 2)->since == std::nullopt);
}

TEST_CASE("past the budget the least recently used columns go") {
  ColumnCache cache(450);
  for (const char* key : {"a", "b", "c", "d", "a", "e"}) {
    read_stamp(cache, key, 1);
    cache.trim();
  }
  std::string resident;
  for (const char* key : {"a", "b", "c", "d", "e"}) resident += cache.slot(key).is_resident() ? key : "";
  CHECK(resident == "ade");
  CHECK(cache.stats().evictions == 2);
  CHECK(cache.stats().bytes == 300);
}

TEST_CASE("among many columns, one stays only if it is asked for twice") {
  ColumnCache cache(1 << 20);
  for (int i = 0; i < 1000; ++i) {
    read_stamp(cache, std::to_string(i), 1);
    cache.trim();
  }
  CHECK_FALSE(cache.slot("999").is_resident());
  read_stamp(cache, "999", 1);
  cache.trim();
  CHECK(cache.slot("999").is_resident());
}

TEST_CASE("a disabled cache fills at every read") {
  ColumnCache cache(1000, false);
  read_stamp(cache, "a", 1);
  CHECK(read_stamp(cache, "a", 2)->since == std::nullopt);
  CHECK(cache.stats().misses == 2);
  CHECK(cache.stats().bytes == 0);
}

TEST_SUITE("concurrent") {
  TEST_CASE("readers at different versions each get their own") {
    ColumnCache cache(1 << 20);
    std::atomic<int> wrong = 0;
    {
      std::vector<std::jthread> readers;
      readers.reserve(4);
      for (Version stride = 1; stride <= 4; ++stride) {
        readers.emplace_back([&, stride] {
          for (Version i = 0; i < 2000; ++i) {
            const Version version = i / 8 * stride;
            if (read_stamp(cache, std::to_string(i % 3), version)->version != version) ++wrong;
          }
        });
      }
    }
    CHECK(wrong == 0);
    CHECK(cache.stats().bytes == 300);
  }
}

}  // namespace stowage::testing
