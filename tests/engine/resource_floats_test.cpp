#include "plugins/node_resources/resource_floats.h"

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "engine/cluster/cluster.h"
#include "tests/support/builders.h"

namespace stowage::testing {

TEST_SUITE("concurrent") {
  TEST_CASE("the floats of a large cluster measure every node, at any thread count") {
    // More than two tiles, and the last word is not full.
    constexpr int kNodes = 20'001;
    engine::Cluster cluster;
    for (int i = 0; i < kNodes; ++i) {
      cluster.put_node(TestNode("node-" + std::to_string(i)).cpu(std::to_string(30'000 - i) + "m").build());
    }
    cluster.renumber();
    std::vector<float> expected;
    expected.reserve(kNodes);
    for (const engine::NodeRecord* node : cluster.nodes())
      expected.push_back(static_cast<float>(node->usage.cpu_milli.allocatable));

    for (const int threads : {1, 3}) {
      plugins::ResourceFloatsIndex index;
      const plugins::ResourceFloats& cpu = index.read(cluster, Symbol("cpu"), parallel::Workers(threads));
      CHECK(std::vector(cpu.free.begin(), cpu.free.begin() + kNodes) == expected);
      CHECK(cpu.least_anywhere == 10'000);
    }
  }
}

}  // namespace stowage::testing
