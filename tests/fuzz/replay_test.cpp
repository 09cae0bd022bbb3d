#include <doctest/doctest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "kube/input/document.h"
#include "kube/input/folders.h"
#include "tests/fuzz/targets.h"
#include "tests/support/seeds.h"

namespace stowage::fuzz {
namespace {

std::vector<std::string> read_seeds(std::string_view target) {
  const std::string folder = STOWAGE_SOURCE_DIR "/tests/fuzz/seeds/" + std::string(target);
  std::vector<std::string> seeds;
  for (const kube::InputFile& file : kube::list_files(folder, {}))
    seeds.push_back(kube::read_file(file.path));
  return seeds;
}

void mutate(std::string& text, const std::vector<std::string>& seeds, testing::Random& random) {
  const auto position = [&](const std::string& in) { return random.between(0, static_cast<int>(in.size())); };
  const int at = position(text);
  const int size = random.pick({1, 1, 2, 8, 40});
  switch (random.between(0, 4)) {
    case 0:
      text.erase(at, size);
      break;
    case 1:
      text.replace(at, 1, 1, static_cast<char>(random.between(0, 255)));
      break;
    case 2: {
      const std::string& other = random.pick(seeds);
      text.insert(at, other.substr(position(other), size));
      break;
    }
    case 3:
      text.insert(at, random.pick({"\"", "\\", "{", "}", "[", "]", ",", ":", "\n", "- ", "\n---\n", "&a ",
                                   "*a", "<<: ", "{{", "}}", "9", "e", "."}));
      break;
    default: {  // Another value, which keeps the syntax and so reaches the decoders.
      const std::size_t value = std::min(text.find(": ", at), text.size());
      text.replace(value, text.find_first_of(",}\n", value) - value,
                   random.pick({": null", ": -1", ": 0", ": 1e99", ": 99999999999", ": true", ": \"\"",
                                ": []", ": {}", ": [null]", ": x"}));
    }
  }
}

TEST_CASE("every fuzz target takes its seeds, and survives seeded changes to them") {
  for (const Target& target : kTargets) {
    CAPTURE(std::string(target.name));
    const std::vector<std::string> seeds = read_seeds(target.name);
    for (const std::string& text : seeds) {
      CAPTURE(text);
      CHECK_NOTHROW(target.run(text));
    }
    for (const std::uint64_t seed : testing::seeds(400)) {
      CAPTURE(seed);
      testing::Random random(seed);
      std::string text = random.pick(seeds);
      for (int changes = random.between(1, 3); changes > 0; --changes) mutate(text, seeds, random);
      CAPTURE(text);
      CHECK_NOTHROW(run(target, text));
    }
  }
}

}  // namespace
}  // namespace stowage::fuzz
