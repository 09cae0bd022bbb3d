#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "kube/input/error.h"
#include "tests/fuzz/targets.h"

namespace stowage::fuzz {

bool run(const Target& target, std::string_view bytes) {
  try {
    target.run(bytes);
    return true;
  } catch (const kube::InputError& error) {
    const std::string_view text = error.what();
    expect(!error.problem().empty(), "an error says what is wrong");
    expect(std::none_of(text.begin(), text.end(), [](char c) { return c >= 0 && c < ' '; }),
           "an error has no control characters");
    return false;
  }
}

}  // namespace stowage::fuzz

// One program serves every target, to be linked once. $STOWAGE_FUZZ_TARGET chooses.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const stowage::fuzz::Target target = [] {
    const char* name = std::getenv("STOWAGE_FUZZ_TARGET");
    for (const stowage::fuzz::Target& known : stowage::fuzz::kTargets) {
      if (name != nullptr && known.name == name) return known;
    }
    throw std::invalid_argument("STOWAGE_FUZZ_TARGET must name a target");
  }();
  stowage::fuzz::run(target, {reinterpret_cast<const char*>(data), size});
  return 0;
}
