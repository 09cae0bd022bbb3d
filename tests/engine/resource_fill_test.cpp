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
  cluster.renumber();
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
    const engine::NodeView node(*record);
    const bool passes = rule.as_filter() == nullptr || rule.as_filter()->check(node).passed();
    answers.push_back(passes ? rule.as_ranker()->score_node(node) : -1);
  }
  return answers;
}

Answers ranked_answers(const engine::Rule& rule, const engine::Cluster& cluster) {
  constexpr std::int64_t kStart = 1000;
  constexpr std::int64_t kWeight = 3;
  Answers answers(cluster.nodes().size(), kStart);
  rule.as_ranker()->rank(cluster.nodes(), kWeight, answers.data());
  for (std::int64_t& sum : answers) sum = sum < 0 ? -1 : (sum - kStart) / kWeight;
  return answers;
}

Answers filled_answers(const engine::Rule& rule, const engine::Cluster& cluster) {
  engine::NodeSet nodes = cluster.live();
  std::vector<std::uint8_t> scores(nodes.words() * engine::kWordBits);
  std::atomic<bool> has_invalid_score = false;
  rule.as_ranker()->fill(cluster, {0, nodes.words(), nodes.data(), rule.as_filter() != nullptr, scores.data(),
                                   &has_invalid_score});
  CHECK_FALSE(has_invalid_score.load());
  Answers answers(cluster.nodes().size(), -1);
  nodes.for_each([&](engine::NodeIndex node) { answers[raw(node)] = scores[raw(node)]; });
  return answers;
}

// With `request` added, each node's memory is up to 0.0002 off a whole percentage, and its cpu is on or
// halfway between two. Both the allocation scores and the balance are then next to a boundary.
void add_nodes_near_boundaries(Random& random, engine::Cluster& cluster, std::int64_t request) {
  for (int i = 0; i < 1000; ++i) {
    const std::string name = "node-" + std::to_string(i);
    const std::int64_t percent = request + std::int64_t{random.between(0, 1 << 30)} * 16;
    const std::int64_t off = percent / 1'000'000 * random.between(-200, 200);
    cluster.put_node(TestNode(name).cpu("200").memory(std::to_string(100 * percent)).build());
    TestPod resident(name);
    resident.cpu(std::to_string(random.between(0, 199)));
    resident.memory(std::to_string(percent * random.between(2, 100) + off - request));
    cluster.put_pod(resident.on(Symbol(name)).build());
  }
  cluster.renumber();
}

void check_fast_forms(const model::PluginArgs& args, const TestPod& pod, engine::Cluster& cluster) {
  const engine::Registry registry = plugins::built_in();
  const engine::PodRecord& record = cluster.pod(cluster.put_pod(pod.build()));
  for (const std::string name : {"NodeResourcesFit", "NodeResourcesBalancedAllocation"}) {
    CAPTURE(name);
    const auto plugin = registry.find(name)->make(args);
    const auto rule = plugin->prepare(record, cluster);
    const Answers expected = plain_answers(*rule, cluster);
    CHECK(ranked_answers(*rule, cluster) == expected);
    if (!rule->as_ranker()->before_fill(cluster, parallel::Workers(1))) continue;
    on_every_instruction_set([&] { CHECK(filled_answers(*rule, cluster) == expected); });
  }
}

}  // namespace

TEST_CASE("the resource plugins' fast forms equal their plain ones") {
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
      check_fast_forms(args, pod, cluster);
    }
  }
}

TEST_CASE("the resource plugins' fast forms are exact next to a rounding boundary") {
  for (const std::uint64_t seed : seeds(6)) {
    CAPTURE(seed);
    Random random(seed);
    engine::Cluster cluster;
    const std::int64_t request = random.between(1 << 20, 1 << 30);
    add_nodes_near_boundaries(random, cluster, request);
    for (int round = 0; round < 4; ++round) {
      check_fast_forms(random_resource_args(random),
                       TestPod("incoming").cpu("1").memory(std::to_string(request)), cluster);
    }
  }
}

}  // namespace stowage::testing
