#include "model/quantity.h"

#include <doctest/doctest.h>

#include <limits>

namespace stowage::model {

TEST_CASE("a quantity is read exactly and rounded away from zero") {
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
  const struct {
    std::string_view text;
    std::int64_t milli, units;
  } rows[] = {
      {"0", 0, 0},
      {"250m", 250, 1},
      {" +1.5 ", 1500, 2},
      {".5", 500, 1},
      {"5.", 5000, 5},
      {"-1500m", -1500, -2},
      {"0.0001", 1, 1},
      {"1n", 1, 1},
      {"1001u", 2, 1},
      {"2k", 2'000'000, 2000},
      {"1E3", 1'000'000, 1000},
      {"1e+3", 1'000'000, 1000},
      {"129e6", 129'000'000'000, 129'000'000},
      {"1e-2000000000", 1, 1},
      {"0e2000000000", 0, 0},
      {"1E", kMost, 1'000'000'000'000'000'000},
      {"1.5Gi", 1'610'612'736'000, 1'610'612'736},
      {"0.1Ki", 102'400, 103},
      {"0.0000001Ki", 1, 1},
      {"1.00000000000000000000000000000000000000001Ki", 1'024'001, 1025},
      {"7Ei", kMost, std::int64_t{7} << 60},
      {"9Ei", kMost, kMost},
      {"1e400", kMost, kMost},
  };
  for (const auto& row : rows) {
    CAPTURE(row.text);
    const std::optional<Quantity> amount = Quantity::parse(row.text);
    REQUIRE(amount.has_value());
    CHECK(amount->milli() == row.milli);
    CHECK(amount->units() == row.units);
  }
}

TEST_CASE("a quantity without digits is zero") {
  for (const std::string_view text : {"Mi", "m", ".", "+", "-", "-.Gi", "e3"}) {
    CAPTURE(text);
    CHECK(Quantity::parse(text) == Quantity());
  }
}

TEST_CASE("text that is no quantity is refused") {
  for (const std::string_view text :
       {"", " ", "gi", "..", "1K", "1gi", "1GB", "2 cores", "1e", "1e1.5", "--1", "1e+-1"}) {
    CAPTURE(text);
    CHECK_FALSE(Quantity::parse(text).has_value());
  }
}

TEST_CASE("a quantity prints in the usual notation") {
  for (const std::string_view text : {"0", "250m", "4", "1000", "16Gi", "1536Mi"}) {
    CHECK(Quantity::parse(text)->str() == text);
  }
}

}  // namespace stowage::model
