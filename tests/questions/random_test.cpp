#include <doctest/doctest.h>

#include <algorithm>
#include <map>

#include "api/session/call.h"
#include "controllers/disruption/disruption.h"
#include "tests/questions/manifests.h"
#include "tests/support/seeds.h"

// The questions on random clusters, against plain calls that share none of their code.
namespace stowage::questions_test {
namespace {

constexpr int kRandomNodes = 9;

struct RandomApp {
  Shape shape;
  std::string kind;
  int replicas = 0;
  int least_available = 0;
};

Shape random_shape(testing::Random& random, const std::string& app, int size) {
  const std::string selector = "labelSelector: {matchLabels: {app: " + app + "}}";
  return {
      .app = app,
      .container = cpus(size),
      .spec = random.pick<std::string>(
          {"", "", "nodeSelector: {zone: z0}",
           "topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, " +
               selector + "}]",
           "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
           "[{topologyKey: kubernetes.io/hostname, " +
               selector + "}]}}"})};
}

// Pods stand wherever there is room, as rules that are ignored during execution allow.
struct RandomCluster {
  explicit RandomCluster(std::uint64_t seed) : random(seed) {
    std::vector<int> room;
    for (int i = 0; i < kRandomNodes; ++i) {
      room.push_back(random.between(4, 10));
      nodes_and_pods += node(name_of(i), room.back(), fmt::format("zone: z{}", i % 3));
    }
    for (int count = random.between(3, 7); count > 0; --count) {
      const int size = random.between(1, 3);
      RandomApp app = {random_shape(random, fmt::format("app{}", count), size),
                       random.pick<std::string>({"ReplicaSet", "StatefulSet"})};
      for (int tries = random.between(1, 7); tries > 0; --tries) {
        const int at = random.between(0, kRandomNodes - 1);
        if (room[at] < size) continue;
        room[at] -= size;
        Shape shape = app.shape;
        if (random.percent(10)) shape.status = "phase: Running, conditions: [{type: Ready, status: 'False'}]";
        nodes_and_pods += pod(fmt::format("{}-{}", shape.app, app.replicas++), name_of(at), shape, app.kind);
      }
      app.least_available = std::max(app.replicas - random.between(0, 3), 0);
      apps.push_back(app);
    }
  }

  static std::string name_of(int node) { return fmt::format("n{}", node); }
  std::vector<std::string> some_nodes() {
    std::vector<std::string> names;
    for (int i = 0; i < kRandomNodes; ++i) {
      if (random.percent(30)) names.push_back(name_of(i));
    }
    return names;
  }
  std::string controllers_and_budgets() const {
    std::string text;
    for (const RandomApp& app : apps) {
      text += workload(app.kind, fmt::format("replicas: {}", app.replicas), app.shape);
      text +=
          budget(app.shape.app, app.replicas % 2 == 0
                                    ? fmt::format("minAvailable: {}", app.least_available)
                                    : fmt::format("maxUnavailable: {}", app.replicas - app.least_available));
    }
    return text;
  }

  testing::Random random;
  std::string nodes_and_pods;
  std::vector<RandomApp> apps;
};

TEST_CASE("capacity is the number of pods that can be placed one after another") {
  for (const std::uint64_t seed : testing::seeds(20)) {
    CAPTURE(seed);
    RandomCluster cluster(seed);
    const Shape shape = random_shape(cluster.random, cluster.random.pick<std::string>({"app1", "new"}), 2);
    const Capacity answer = Loaded(cluster.nodes_and_pods, pod("probe", "", shape, "")).capacity();

    Loaded plain(cluster.nodes_and_pods);
    std::map<std::string, std::int64_t> placed;
    for (int count = 0;; ++count) {
      const Placements rows =
          plain.cluster.place(plain.cluster.put(pod(fmt::format("copy-{}", count), "", shape, "")));
      if (rows.all_placed()) {
        ++placed[std::string(rows[0].node)];
        continue;
      }
      CHECK(answer.sets == count);
      CHECK(answer.message == rows[0].message);
      break;
    }
    for (const Capacity::Share& share : answer.nodes) CHECK(share.pods == placed[share.name]);
  }
}

TEST_CASE("deleting nodes gives the rows that removing them and placing their pods again gives") {
  for (const std::uint64_t seed : testing::seeds(20)) {
    CAPTURE(seed);
    RandomCluster cluster(seed);
    const std::vector<std::string> nodes = cluster.some_nodes();
    Loaded loaded(cluster.nodes_and_pods);
    const WhatIf answer = loaded.what_if({.deleted = {.names = nodes}});

    for (const PodInfo& old : loaded.cluster.pods()) {
      if (std::ranges::find(nodes, old.node) == nodes.end()) continue;
      const auto app = std::ranges::find(cluster.apps, old.name.substr(0, 4),
                                         [](const RandomApp& one) { return one.shape.app; });
      loaded.cluster.remove("Pod", old.ns, old.name);
      loaded.cluster.put(pod(old.name, "", app->shape, app->kind));
    }
    for (const std::string& name : nodes) loaded.cluster.remove("Node", "", name);
    const auto by_name = [](const Placements& rows) {
      std::map<std::string, std::string> results;
      for (const Placement& row : rows) results[row.pod.str()] = fmt::format("{} {}", row.node, row.message);
      return results;
    };
    CHECK(by_name(answer.pods) == by_name(loaded.cluster.place()));
  }
}

TEST_CASE("the count that is found is enough, and one fewer is not") {
  for (const std::uint64_t seed : testing::seeds(10)) {
    CAPTURE(seed);
    RandomCluster cluster(seed);
    const Loaded loaded(cluster.nodes_and_pods, deployment(5 + static_cast<int>(seed * 7 % 26),
                                                           random_shape(cluster.random, "new", 2)));
    WhatIfQuestion question = {.like_node = "n0", .count = std::nullopt};
    const WhatIf found = loaded.what_if(question);
    CHECK(found.pods.all_placed() == found.stuck_pod.empty());
    if (found.nodes_added == 0) continue;
    question.count = found.nodes_added - 1;
    CHECK(loaded.what_if(question).pods.count(Status::placed) < found.pods.count(Status::placed));
  }
}

// Looks at the cluster between the steps of a drain.
class DrainWatcher {
 public:
  DrainWatcher(const engine::Cluster& cluster, const std::vector<RandomApp>& apps)
      : cluster_(cluster), apps_(apps) {
    healthy_ = count_healthy();
  }

  void check_step() {
    std::map<std::string, std::int64_t> cpu_milli;
    for (const engine::PodRecord* record : cluster_.pods()) {
      if (record->node == nullptr) continue;
      CHECK((cpu_milli[record->node->name.str()] += record->requests.cpu_milli) <=
            record->node->usage.cpu_milli.allocatable);
    }
    std::map<std::string, int> now = count_healthy();
    for (const RandomApp& app : apps_) {
      CHECK(now[app.shape.app] >= std::min(app.least_available, healthy_[app.shape.app]));
    }
    healthy_ = now;
  }

  bool has_pods_to_spare(const model::Pod& pod) {
    const std::string name = pod.controller->name.str();
    return healthy_[name] > std::ranges::find(apps_, name, [](const RandomApp& app) {
                              return app.shape.app;
                            })->least_available;
  }

 private:
  std::map<std::string, int> count_healthy() const {
    std::map<std::string, int> healthy;
    for (const engine::PodRecord* record : cluster_.pods()) {
      if (record->node != nullptr && !record->pod->status.unready)
        ++healthy[record->pod->controller->name.str()];
    }
    return healthy;
  }

  const engine::Cluster& cluster_;
  const std::vector<RandomApp>& apps_;
  std::map<std::string, int> healthy_;
};

TEST_CASE("no step of a drain overfills a node or breaks a budget, and it goes as far as the budgets allow") {
  for (const std::uint64_t seed : testing::seeds(60)) {
    CAPTURE(seed);
    RandomCluster random(seed);
    Loaded loaded(random.nodes_and_pods + random.controllers_and_budgets());
    controllers::DisruptedNodes nodes;
    for (const std::string& name : random.some_nodes()) nodes.drained.emplace_back(name);

    const api::Call call(loaded.cluster, api::Intent::change);
    DrainWatcher watcher(call.cluster(), random.apps);
    const controllers::DisruptionStart start(call.cluster(), nodes.drained, {}, nullptr);
    const controllers::DisruptionOutcome result = disrupt(
        call.replica(), start, nodes, [&](std::span<const engine::PodId> pods, bool /*is_last_attempt*/) {
          watcher.check_step();
          std::vector<engine::Decision> decisions = call.replica().place(pods, {});
          watcher.check_step();
          return decisions;
        });
    watcher.check_step();

    std::size_t left = 0;
    for (const model::Symbol& name : nodes.drained) left += call.cluster().find_node(name)->pods.size();
    CHECK(left == result.stranded.size());
    for (const controllers::StrandedPod& stranded : result.stranded)
      CHECK_FALSE(watcher.has_pods_to_spare(*stranded.pod));
    CHECK(call.scheduler().self_check().empty());
  }
}

}  // namespace
}  // namespace stowage::questions_test
