#include "tests/support/seeds.h"

#include <cstdio>
#include <cstdlib>
#include <string>

namespace stowage::testing {

std::vector<std::uint64_t> seeds(std::uint64_t count) {
  std::uint64_t first = 1;
  std::uint64_t last = count;
  if (const char* named = std::getenv("STOWAGE_SEEDS")) {
    const std::string text = named;
    const std::size_t dash = text.find('-');
    first = std::stoull(text);
    last = dash == std::string::npos ? first : std::stoull(text.substr(dash + 1));
  }
  std::printf("STOWAGE_SEEDS=%s-%s\n", std::to_string(first).c_str(), std::to_string(last).c_str());
  std::vector<std::uint64_t> list;
  for (std::uint64_t seed = first; seed <= last; ++seed) list.push_back(seed);
  return list;
}

}  // namespace stowage::testing
