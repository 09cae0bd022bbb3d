#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <set>

#include "stowage/plans.h"
#include "tests/questions/manifests.h"
#include "tests/support/seeds.h"

// Plans, carried out with plain calls that share none of the planner's code.
namespace stowage::questions_test {
namespace {

using Action = Consolidation::Step::Action;

std::string priced(std::string_view name, int cpus, int price, std::string_view more = "") {
  return node(name, cpus, fmt::format("stowage.io/price: '{}', {}", price, more));
}

// Nodes that are half full, with some pods that must stay and some budgets.
struct LooseCluster {
  explicit LooseCluster(std::uint64_t seed) : random(seed) {
    std::vector<int> room;
    for (int i = random.between(4, 9); i > 0; --i) {
      const std::string name = fmt::format("n{}", room.size());
      room.push_back(random.between(4, 10));
      nodes[name] = {.name = name,
                     .labels = {{"kubernetes.io/hostname", name},
                                {"zone", fmt::format("z{}", i % 3)},
                                {"stowage.io/price", std::to_string(random.between(1, 9))}},
                     .allocatable = {{"cpu", std::to_string(room.back())}, {"memory", "64Gi"}}};
    }
    for (int count = random.between(3, 8); count > 0; --count) add_app(fmt::format("app{}", count), room);
  }

  void add_app(const std::string& app, std::vector<int>& room) {
    const int size = random.between(1, 3);
    const std::string apart =
        "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
        "[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: " +
        app + "}}}]}}";
    const int pin = random.between(0, 15);
    const Shape shape = {
        .app = app,
        .container = cpus(size),
        .spec = random.pick<std::string>({"", "", "nodeSelector: {zone: z0}", apart}),
        .metadata = pin == 0   ? "annotations: {karpenter.sh/do-not-disrupt: 'true'}"
                    : pin == 1 ? "annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'}"
                               : ""};
    int replicas = 0;
    for (int tries = random.between(1, 4); tries > 0; --tries) {
      const int at = random.between(0, static_cast<int>(room.size()) - 1);
      if (room[at] < size) continue;
      room[at] -= size;
      const std::string name = fmt::format("{}-{}", app, replicas++);
      waiting["default/" + name] = pod(name, "", shape);
      pods += pod(name, fmt::format("n{}", at), shape, pin == 2 ? "" : "ReplicaSet");
      if (pin <= 3) pinned.insert("default/" + name);
    }
    if (pin == 3 || random.percent(40))
      pods += budget(app, fmt::format("minAvailable: {}", replicas - (pin == 3 || replicas == 0 ? 0 : 1)));
  }

  Cluster load(const Options& options = {}) const {
    Cluster cluster(options);
    for (const auto& [name, one] : nodes) cluster.put(one);
    cluster.put(pods);
    return cluster;
  }

  // Returns the cost of the nodes that are left.
  double carry_out(const Consolidation& plan, std::uint64_t ties) const {
    Cluster cluster = load({.seed = ties});
    std::map<std::string, Node> left = nodes;
    for (const Consolidation::Step& step : plan.steps) {
      for (const std::string& name : step.names) {
        CAPTURE(name);
        if (step.action == Action::evict) {
          // One at a time, so a budget that allows any eviction allows this one.
          CHECK_FALSE(pinned.contains(name));
          REQUIRE(cluster.remove_pod(name));
          CHECK(
              cluster.place(cluster.put(waiting.at(name)), {.preemption = Preemption::report}).all_placed());
        } else if (step.action == Action::remove) {
          CHECK(cluster.pods_on(name).empty());
          cluster.remove("Node", "", name);
          left.erase(name);
        } else {
          left.at(name).unschedulable = step.action == Action::cordon;
          cluster.put(left.at(name));
        }
      }
    }
    double cost = 0;
    for (const auto& [name, one] : left) {
      CHECK_FALSE(one.unschedulable);
      cost += std::stod(one.labels.at("stowage.io/price"));
    }
    return cost;
  }

  testing::Random random;
  std::map<std::string, Node> nodes;
  std::string pods;
  std::map<std::string, std::string> waiting;  // What each pod's controller would make.
  std::set<std::string> pinned;
};

TEST_CASE("no consolidation breaks a budget, moves a pod that must stay, or claims a cost below its bound") {
  std::size_t evictions = 0;
  for (const std::uint64_t seed : testing::seeds(12)) {
    CAPTURE(seed);
    const LooseCluster loose(seed);
    ConsolidateQuestion question = {.may_steer = seed % 3 != 0};
    if (seed % 4 == 0) question.max_evictions = 2;
    const Consolidation plan = plan_consolidate(loose.load(), question);
    CHECK(plan.cost.bound <= plan.cost.after);
    CHECK(plan.held == plan.trials);
    CHECK(std::cmp_less_equal(plan.evictions, question.max_evictions.value_or(INT64_MAX)));
    CHECK(plan.freed.size() + plan.kept.size() == loose.nodes.size());
    for (const std::uint64_t ties : {1, 2})
      CHECK(loose.carry_out(plan, ties) == doctest::Approx(plan.cost.after));
    evictions += plan.evictions;
  }
  CHECK(evictions > 0);
}

TEST_CASE("each wave of a drain plan can be drained, and a node with a pod that must stay is in none") {
  for (const std::uint64_t seed : testing::seeds(4)) {
    CAPTURE(seed);
    const LooseCluster loose(seed);
    const Cluster cluster = loose.load();
    const DrainPlan plan = plan_drain(cluster, {.nodes = {.selectors = {"zone"}}});
    std::size_t nodes = plan.blocked.size();
    for (const DrainPlan::Wave& wave : plan.waves) {
      nodes += wave.nodes.size();
      for (const std::string& name : wave.nodes) {
        for (const PodInfo& one : cluster.pods_on(name))
          CHECK_FALSE(loose.pinned.contains("default/" + one.name));
      }
    }
    CHECK(nodes == loose.nodes.size());
    if (plan.waves.empty()) continue;
    const WhatIf first = what_if(cluster, {.drained = {plan.waves.front().nodes}});
    CHECK((first.pods.all_placed() && first.stranded.empty() && first.lost.empty()));
  }
}

TEST_CASE("a plan does not depend on the number of threads" * doctest::test_suite("concurrent")) {
  const LooseCluster loose(5);
  const auto steps_with = [&](int threads) {
    std::vector<std::vector<std::string>> steps;
    for (const auto& step : plan_consolidate(loose.load({.threads = threads})).steps)
      steps.push_back(step.names);
    return steps;
  };
  CHECK_FALSE(steps_with(1).empty());
  CHECK(steps_with(1) == steps_with(3));
}

TEST_CASE("among equal savings, the node with fewer pods goes") {
  const Loaded loaded(priced("a", 8, 1) + priced("b", 8, 1) + pod("web-0", "a") + pod("web-1", "a") +
                      pod("web-2", "b"));
  const Consolidation plan = plan_consolidate(loaded.cluster);
  CHECK(plan.freed == std::vector<std::string>{"b"});
  CHECK(plan.evictions == 1);
}

TEST_CASE("a consolidation leaves room for what is applied") {
  const Loaded loaded(
      priced("a", 4, 1) + priced("b", 4, 1) + priced("c", 4, 1) + pod("db-0", "a", {.app = "db"}),
      deployment(5));
  const Consolidation plan = plan_consolidate(loaded.cluster, {.options = {.question = loaded.options}});
  CHECK(plan.freed.size() == 1);
  CHECK(plan.unplaced.empty());
}

TEST_CASE("provisioning counts daemon pods, and names a pod that no template takes") {
  const std::string catalogue = priced("small", 4, 3) + priced("large", 9, 5);
  const Loaded loaded(workload("DaemonSet", "", {.app = "agent"}),
                      deployment(8) + pod("huge", "", {.app = "huge", .container = cpus(20)}, ""));
  const Provision plan =
      plan_provision(loaded.cluster, {.question = loaded.options, .catalogue = Input::from_bytes(catalogue)});
  REQUIRE(plan.nodes.size() == 1);
  CHECK(plan.nodes[0].name == "large");
  CHECK(plan.cost.after == 5);
  CHECK(plan.cost.bound <= 5);
  REQUIRE(plan.unplaced.size() == 1);
  CHECK(plan.unplaced[0].name == "default/huge");
}

TEST_CASE("a large node among small ones keeps room for a large pod that comes last") {
  const std::string catalogue = priced("small", 8, 8) + priced("large", 32, 40);
  const Loaded loaded(node("a", 0), deployment(200) + deployment(1, {.app = "zoo", .container = cpus(7)}));
  const Provision plan =
      plan_provision(loaded.cluster, {.question = loaded.options, .catalogue = Input::from_bytes(catalogue)});
  CHECK(plan.held == plan.trials);
  CHECK(plan.cost.after <= 23 * 8 + 40);
}

TEST_CASE("a template that is free is bought only as often as it is needed") {
  const std::string catalogue = priced("free", 4, 0) + priced("dear", 4, 1);
  const Loaded loaded(node("a", 0), deployment(5));
  const Provision plan =
      plan_provision(loaded.cluster, {.question = loaded.options, .catalogue = Input::from_bytes(catalogue)});
  REQUIRE(plan.nodes.size() == 1);
  CHECK(plan.nodes[0].count == 2);
  CHECK(plan.cost.bound == 0);
}

TEST_CASE("spare nodes are like those that can be drained, and a forced drain names what is lost") {
  const Loaded loaded(node("a", 1) + node("b", 4) + pod("bare", "a", {}, "") +
                      pod("web-0", "b", {.container = cpus(4)}));
  DrainQuestion question = {.nodes = {.names = {"a", "b"}}, .surge = 1};
  CHECK(plan_drain(loaded.cluster, question).surge_like == std::vector<std::string>{"b"});
  question.force = true;
  CHECK(plan_drain(loaded.cluster, question).lost == std::vector<std::string>{"default/bare"});
}

TEST_CASE("spare nodes are taken from each zone, under either of its labels") {
  for (const char* key : {"topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone"}) {
    CAPTURE(key);
    const auto in_zone = [&](std::string_view name, std::string_view zone) {
      return node(name, 4, fmt::format("{}: {}", key, zone));
    };
    const Loaded loaded(in_zone("a1", "a") + in_zone("a2", "a") + in_zone("b1", "b") + in_zone("b2", "b"));
    const DrainPlan plan = plan_drain(loaded.cluster, {.nodes = {.selectors = {key}}, .surge = 2});
    CHECK(plan.surge_like == std::vector<std::string>{"a1", "b1"});
  }
}

TEST_CASE("spare nodes let a full cluster be drained") {
  const Shape whole = {.container = cpus(4)};
  const Loaded loaded(node("a", 4) + node("b", 4) + pod("web-0", "a", whole) + pod("web-1", "b", whole));
  const WhatIfQuestion::Nodes both = {.names = {"a", "b"}};
  CHECK(plan_drain(loaded.cluster, {.nodes = both}).blocked.size() == 2);
  CHECK(plan_drain(loaded.cluster, {.nodes = both, .surge = 1}).waves.size() == 2);
  CHECK(plan_drain(loaded.cluster, {.nodes = both, .surge = 2}).waves.size() == 1);
}

TEST_CASE("a question as JSON changes neither a cluster nor a transaction") {
  Loaded loaded(node("a", 4) + node("b", 4) + pod("web-0", "a") + pod("web-1", ""));
  Transaction open = loaded.cluster.trial();
  for (const Session* session : std::initializer_list<const Session*>{&open, &loaded.cluster}) {
    CHECK(ask(*session, R"({"question": "what-if", "delete": "a", "fixes": true})").find(R"("node":"b")") !=
          std::string::npos);
    CHECK(
        ask(*session,
            R"({"question": "place", "fixes": true, "apply": {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"},
      "spec": {"containers": [{"name": "c", "resources": {"requests": {"cpu": 5}}}]}}})")
            .find("cpu request to 3") != std::string::npos);
    CHECK_THROWS_WITH_AS(ask(*session, R"({"question": "what-if", "drian": "a"})"),
                         doctest::Contains("drian"), Error);
    CHECK_THROWS_AS(ask(*session, R"({"question": "what-if", "drain": "c"})"), Error);
    CHECK(session->node_count() == 2);
    CHECK(session->pod_count() == 2);
    CHECK(session->find_pod("default/web-1")->waiting);
    CHECK(session->self_check().empty());
  }
}

}  // namespace
}  // namespace stowage::questions_test
