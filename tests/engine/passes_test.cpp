#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "tests/support/fixture.h"

namespace stowage::testing {

TEST_CASE("a failure is reported as of the last of many passes") {
  Fixture fixture;
  fixture.add(TestNode("a").zone("z").cpu("4"));
  const auto link = [](int position) { return Symbol("link-" + std::to_string(position)); };
  // Each needs the one after it, so a pass places only one, and the first two find the node full.
  std::vector<TestPod> pods;
  pods.reserve(6);
  for (int i = 0; i < 6; ++i) {
    const TestTerm next(kZoneKey, selector("link", link(i == 5 ? i : i + 1)));
    pods.push_back(TestPod(link(i).view()).label("link", link(i)).cpu("1").affinity(next));
  }
  const std::vector<Outcome> outcomes = fixture.place_all(pods);
  for (int i = 2; i < 6; ++i) CHECK(outcomes[i].node == "a");
  for (int i = 0; i < 2; ++i)
    CHECK(outcomes[i].message.starts_with("0/1 nodes are available: 1 Insufficient cpu."));
}

}  // namespace stowage::testing
