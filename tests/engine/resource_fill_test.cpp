// The resource plugins' vector and written-out forms, against their plain code for one node.
#include <string>
#include <vector>

#include "plugins/registry.h"
#include "tests/engine/instruction_sets.h"
#include "tests/support/builders.h"
#include "tests/support/seeds.h"

namespace stowage::testing {
namespace {

constexpr const char* kGpu = "example.com/gpu";
constexpr const char* kRareDevice = "example.com/rare";

// Round amounts put many nodes right on a boundary, and one byte more or less puts them next to it.
std::string near_round(Random& random, std::int64_t unit, int most) {
  return std::to_string(
      std::max<std::int64_t>(0, unit * random.between(0, most) + random.pick({0, 0, 0, 1, -1, 4099})));
}

void add_random_nodes(Random& random, engine::Cluster& cluster) {
  for (int i = 0; i < 300; ++i) {
    const std::string name = "node-" + std::to_string(i);
    TestNode node(name);
    node.cpu(near_round(random, 4000, 6) + "m").pods(random.pick({"0", "1", "110", "110"}));
    node.memory(near_round(random, std::int64_t{25} << random.pick({28, 28, 28, 44}), 4));
    node.allocatable(kGpu, random.pick({"0", "4", "8"}));
    if (random.percent(3)) node.allocatable(kRareDevice, "2");
    cluster.put_node(node.build());
    TestPod resident(name);
    if (random.percent(80))
      resident.cpu(near_round(random, 1000, 8) + "m").memory(near_round(random, 1 << 28, 40));
    if (random.percent(70))
      cluster.put_pod(resident.request(kGpu, random.pick({"0", "2"})).on(Symbol(name)).build());
  }
  cluster.settle();
}

model::PluginArgs random_resource_args(Random& random) {
  using Strategy = model::NodeResourcesFitArgs::Strategy;
  model::PluginArgs args;
  args.fit.strategy = random.pick({Strategy::LeastAllocated, Strategy::LeastAllocated,
                                   Strategy::MostAllocated, Strategy::RequestedToCapacityRatio});
  args.fit.shape = {{10, 0}, {60, 10}, {100, 3}};
  if (random.percent(40))
    args.fit.resources = {{"cpu", random.between(1, 100)}, {kGpu, 7}, {"memory", random.between(1, 100)}};
  if (random.percent(20)) args.balanced_resources = {"memory", kGpu};
  return args;
}

// A node's plain score, or -1 if it fails.
using Answers = std::vector<std::int64_t>;

Answers plain_answers(const engine::Rule& rule, const engine::Cluster& cluster) {
  Answers answers;
  for (const engine::NodeRecord* record : cluster.nodes()) {
    answers.push_back(
        rule.check(engine::NodeView(*record)).passed() ? rule.score_node(engine::NodeView(*record)) : -1);
  }
  return answers;
}

Answers listed_answers(const engine::Rule& rule, const engine::Cluster& cluster) {
  const std::vector<engine::NodeIndex> nodes = cluster.live().list();
  std::vector<std::uint8_t> passed(nodes.size(), 1);
  Answers answers(nodes.size());
  rule.filter(cluster, nodes, passed.data());
  rule.score({cluster, cluster.live(), nodes.size()}, nodes, answers.data());
  for (std::size_t i = 0; i < nodes.size(); ++i) answers[i] = passed[i] != 0 ? answers[i] : -1;
  return answers;
}

Answers filled_answers(const engine::Rule& rule, const engine::Cluster& cluster) {
  engine::NodeSet nodes = cluster.live();
  std::vector<std::uint8_t> scores(nodes.words() * engine::kWordBits);
  rule.fill(cluster, {0, nodes.words(), nodes.data(), rule.filters, scores.data()});
  Answers answers(cluster.nodes().size(), -1);
  nodes.for_each([&](engine::NodeIndex node) { answers[raw(node)] = scores[raw(node)]; });
  return answers;
}

}  // namespace

TEST_CASE("the resource plugins' fast forms equal their plain ones") {
  const engine::Registry registry = plugins::built_in();
  for (const std::uint64_t seed : seeds(12)) {
    CAPTURE(seed);
    Random random(seed);
    engine::Cluster cluster;
    add_random_nodes(random, cluster);
    for (int round = 0; round < 8; ++round) {
      const model::PluginArgs args = random_resource_args(random);
      TestPod pod("incoming");
      pod.cpu(near_round(random, 1000, 4) + "m").memory(near_round(random, 1 << 28, 25));
      if (random.percent(40)) pod.request(random.pick({kGpu, kGpu, kRareDevice}), "2");
      const engine::PodRecord& record = cluster.pod(cluster.put_pod(pod.build()));
      for (const std::string name : {"NodeResourcesFit", "NodeResourcesBalancedAllocation"}) {
        CAPTURE(name);
        const auto plugin = registry.find(name)->make(args);
        const auto rule = plugin->prepare(record, cluster);
        const Answers expected = plain_answers(*rule, cluster);
        CHECK(listed_answers(*rule, cluster) == expected);
        if (!rule->before_fill(cluster)) continue;
        on_every_instruction_set([&] { CHECK(filled_answers(*rule, cluster) == expected); });
      }
    }
  }
}

}  // namespace stowage::testing
