#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "api/session/access.h"
#include "controllers/apply/controller_manager.h"
#include "controllers/cluster/pod_roles.h"
#include "tests/api/applying/staging.h"
#include "tests/support/seeds.h"

namespace stowage::applying_test {
namespace {

using testing::Random;

// An app with the bounds that its strategy puts on a rollout.
struct RandomApp {
  App app;
  int max_surge = 0;
  int max_unavailable = 1;
};

RandomApp random_app(Random& random, int number) {
  RandomApp made = {{.kind = random.pick({"Deployment", "Deployment", "StatefulSet", "DaemonSet"}),
                     .name = fmt::format("app{}", number),
                     .replicas = random.between(1, 5),
                     .cpus = random.between(1, 2)}};
  App& app = made.app;
  if (app.kind == "StatefulSet") {
    app.spec = random.pick({"podManagementPolicy: Parallel", "podManagementPolicy: OrderedReady"});
  } else {
    made.max_surge = random.between(0, 2);
    made.max_unavailable = made.max_surge == 0       ? random.between(1, 2)
                           : app.kind == "DaemonSet" ? 0
                                                     : random.between(0, 1);
    app.spec = rolling(std::to_string(made.max_surge), std::to_string(made.max_unavailable),
                       app.kind == "DaemonSet" ? "updateStrategy" : "strategy");
  }
  if (random.percent(15))
    app.container = fmt::format("ports: [{{containerPort: 80, hostPort: {}}}]", 80 + number);
  if (random.percent(10) && app.kind != "DaemonSet") app.pod = "nodeName: n1";
  return made;
}

struct RandomCluster {
  explicit RandomCluster(Random& random) : most_pods(random.percent(30) ? random.between(8, 20) : 1000) {
    for (int node = 1, count = random.between(2, 5); node <= count; ++node)
      state += nodes({random.between(4, 14)}, "", node);
    state += quota(fmt::format("pods: {}", most_pods));
    for (int number = random.between(1, 4); number > 0; --number) apps.push_back(random_app(random, number));
  }

  std::string release() const {
    std::string text;
    for (const RandomApp& each : apps) text += each.app.yaml();
    return text;
  }

  int most_pods;
  std::string state;
  std::vector<RandomApp> apps;
};

struct PodCounts {
  int pods = 0;
  int ready = 0;
};

std::map<std::string, PodCounts> count_by_app(const engine::Cluster& cluster) {
  std::map<std::string, PodCounts> counts;
  for (const engine::PodRecord* record : cluster.pods()) {
    PodCounts& count = counts[find(record->pod->labels, "app")->str()];
    ++count.pods;
    count.ready += controllers::is_ready(*record) ? 1 : 0;
  }
  return counts;
}

void check_nodes(engine::Cluster& cluster) {
  cluster.renumber();
  for (const engine::NodeRecord* node : cluster.nodes()) {
    model::Quantity cpu;
    std::map<int, int> ports;
    for (const engine::PodRecord* record : node->pods) {
      const model::Container& container = record->pod->spec->containers.front();
      cpu += *find(container.resources.requests, "cpu");
      for (const model::ContainerPort& port : container.ports) CHECK(++ports[port.host_port] == 1);
    }
    CHECK(cpu <= *find(node->node->allocatable, "cpu"));
  }
}

// Rolls out with a look at the cluster before and after each call of the scheduler. Returns how many there
// were.
int roll_out_watched(const std::string& state, const RandomCluster& wanted) {
  Cluster session({.threads = 1, .apply = {.controllers = true}});
  const std::string release = wanted.release();
  const Batch batch =
      session.load(std::vector{Input::from_bytes(state), Input::from_bytes(release, Input::Role::apply)});
  const api::Call call(session, api::Intent::change);
  std::map<std::string, PodCounts> before = count_by_app(call.cluster());
  const auto check_step = [&] {
    check_nodes(call.cluster());
    CHECK(std::cmp_less_equal(call.cluster().pod_count(), wanted.most_pods));
    std::map<std::string, PodCounts> now = count_by_app(call.cluster());
    for (const auto& [app, max_surge, max_unavailable] : wanted.apps) {
      const int count =
          app.kind == "DaemonSet" ? static_cast<int>(call.cluster().node_count()) : app.replicas;
      CHECK(now[app.name].pods <= std::max(before[app.name].pods, count + max_surge));
      CHECK(now[app.name].ready >= std::min(before[app.name].ready, count - max_unavailable));
    }
  };
  int steps = 0;
  controllers::ControllerManager manager(call.replica(), api::Access::data(batch).plan.get(),
                                         [&](auto pods, bool last) {
                                           ++steps;
                                           check_step();
                                           std::vector<engine::Decision> decisions =
                                               call.replica().place(pods, {.retry = last, .messages = last});
                                           check_step();
                                           return decisions;
                                         });
  manager.enqueue(api::Access::waiting(batch, call.replica()));
  manager.finish();
  return steps;
}

std::vector<std::string> whereabouts(const std::vector<PodInfo>& pods) {
  std::vector<std::string> lines(pods.size());
  std::ranges::transform(pods, lines.begin(), [](const PodInfo& pod) { return pod.name + '@' + pod.node; });
  return lines;
}

bool is_through(const Staging& cluster) {
  return cluster.rows().all_placed() &&
         std::ranges::none_of(cluster.rows().workloads(),
                              [](const WorkloadResult& row) { return row.status == WorkloadStatus::stuck; });
}

// Applying a release again moves no pod. It passes if it passed before, and only then.
void check_idempotent(const Staging& cluster, const std::string& release) {
  Staging again = cluster;
  again.apply(release);
  CHECK(whereabouts(again.pods()) == whereabouts(cluster.pods()));
  CHECK(is_through(again) == is_through(cluster));
  if (!is_through(cluster)) return;
  CHECK(again.rows().size() == 0);
  for (const WorkloadResult& row : again.rows().workloads()) CHECK(row.status == WorkloadStatus::unchanged);
}

TEST_CASE("on random clusters, what runs is left alone, and no step of a rollout passes a bound") {
  int steps = 0;
  for (const std::uint64_t seed : testing::seeds(25)) {
    CAPTURE(seed);
    Random random(seed);
    RandomCluster wanted(random);
    Staging cluster(wanted.state);
    check_idempotent(cluster.apply(wanted.release()), wanted.release());
    for (int round = 0; round < 2; ++round) {
      for (RandomApp& each : wanted.apps) {
        if (random.percent(70)) each.app.version = random.between(1, 3);
        if (random.percent(25)) each.app.cpus = random.between(1, 3);
        if (random.percent(25)) each.app.replicas = random.between(0, 6);
      }
      steps += roll_out_watched(cluster.state(), wanted);
      check_idempotent(cluster.apply(wanted.release()), wanted.release());
    }
  }
  CHECK(steps > 0);
}

}  // namespace
}  // namespace stowage::applying_test
