#include "engine/cluster/domain_sums.h"

#include <doctest/doctest.h>

#include <limits>
#include <map>
#include <string>

#include "engine/cluster/cluster.h"
#include "engine/cluster/cohorts.h"
#include "tests/support/builders.h"
#include "tests/support/seeds.h"

namespace stowage::testing {
namespace {

using engine::Domain;
using engine::NodeIndex;
using engine::NodeSet;

void check_against(const engine::DomainSums& sums, const std::vector<int>& expected, const NodeSet& nodes,
                   Random& random) {
  const auto expected_at = [&](NodeIndex node) {
    const Domain domain = sums.topology().domain_of(node);
    return domain == engine::kNoDomain ? 0 : expected[domain];
  };
  const auto kept_where = [&](auto test) {
    NodeSet kept = nodes;
    kept.for_each([&](NodeIndex node) { kept.assign(node, test(expected_at(node))); });
    return kept;
  };
  const int limit = random.pick({0, 1, 2, 5, 255, 256, 300});
  NodeSet found = nodes;
  sums.keep_at_most(limit, found);
  CHECK(found == kept_where([&](int sum) { return sum <= limit; }));
  found = nodes;
  sums.keep_occupied(found);
  CHECK(found == kept_where([](int sum) { return sum > 0; }));

  const Domain except = random.percent(50) ? engine::kNoDomain : random.between(0, expected.size() - 1);
  int least = std::numeric_limits<int>::max();
  for (Domain domain = 0; domain < expected.size(); ++domain) {
    if (domain != except && expected[domain] > 0) least = std::min(least, expected[domain]);
  }
  CHECK(sums.least_occupied(except) == least);

  engine::Cohorts cohorts;
  cohorts.start(nodes, nodes.count());
  sums.split(cohorts);
  cohorts.finish();
  std::size_t covered = cohorts.representatives().size() - cohorts.groups().size();
  for (const NodeSet* group : cohorts.groups()) {
    const int sum = expected_at(group->first());
    CHECK(group->count_common(kept_where([&](int other) { return other == sum; })) == group->count());
    covered += group->count();
  }
  CHECK(covered == nodes.count());
}

}  // namespace

TEST_CASE("sums by domain stay right in each of their forms") {
  for (const std::uint64_t seed : seeds(16)) {
    CAPTURE(seed);
    Random random(seed);
    constexpr int kNodes = 600;
    const int nodes_per_domain = std::array{1, 2, 6, 200}[seed % 4];
    const int unlabelled_percent = random.pick({0, 10});
    engine::Cluster cluster;
    for (int i = 0; i < kNodes; ++i) {
      TestNode node("node-" + std::to_string(i));
      if (!random.percent(unlabelled_percent)) node.zone(Symbol(std::to_string(i / nodes_per_domain)));
      cluster.put_node(node.build());
    }
    cluster.renumber();
    const engine::Topology topology(cluster.nodes(), kZoneKey, engine::Topology::Form::plain);
    engine::DomainSums sums(topology);
    std::vector<int> expected(topology.domain_count());
    NodeSet nodes = cluster.live();
    nodes.for_each([&](NodeIndex node) { nodes.assign(node, random.percent(90)); });

    for (int step = 0; step < 1500; ++step) {
      // One domain grows past the last level, and in the last third the sums fall again.
      const Domain domain = random.percent(35) ? 0 : random.between(0, expected.size() - 1);
      if (topology.nodes_in(domain).empty()) continue;
      const int delta = expected[domain] > 0 && random.percent(step < 1000 ? 5 : 90) ? -1 : 1;
      sums.add(domain, delta);
      expected[domain] += delta;
      REQUIRE(sums.of(domain) == expected[domain]);
      if (step % (step < 120 ? 20 : 150) == 0) check_against(sums, expected, nodes, random);
    }
  }
}

}  // namespace stowage::testing
