#include <doctest/doctest.h>

#include "tests/api/applying/staging.h"

namespace stowage::applying_test {
namespace {

TEST_CASE("a Deployment on a full cluster rolls out only if an old pod may go first") {
  struct Row {
    int replicas;
    std::string strategy;
    std::string verdict;
  };
  const Row rows[] = {{3, "", "web=stuck:0/3"},
                      {4, "", "web=complete:4/4"},
                      {3, rolling("1", "0"), "web=stuck:0/3"},
                      {3, rolling("100%", "33%"), "web=stuck:0/3"},
                      {3, rolling("25%", "34%"), "web=complete:3/3"},
                      {3, rolling("0", "1%"), "web=complete:3/3"},
                      {3, "strategy: {type: Recreate}", "web=complete:3/3"}};
  for (const Row& row : rows) {
    CAPTURE(row.strategy);
    const App web = {.replicas = row.replicas, .spec = row.strategy};
    CHECK(Staging(nodes({row.replicas})).apply(web).apply(web.with(&App::version, 2)).verdicts() ==
          row.verdict);
  }
}

TEST_CASE("a stuck rollout says what it waits for, and --replace asks without the old pods") {
  const App web = {.replicas = 3, .container = "ports: [{containerPort: 80, hostPort: 80}]"};
  Staging cluster(nodes({4, 4, 4}));
  cluster.apply(web);
  CHECK(Staging(cluster).apply(web.with(&App::version, 2), {.replace = true}).verdicts() ==
        "web=complete:3/3");
  cluster.apply(web.with(&App::version, 2));
  CHECK(cluster.says("3 old pods stay until more new ones are ready, as maxUnavailable comes to 0"));
  CHECK(cluster.says("3 node(s) didn't have free ports"));
  CHECK(cluster.spread() == "n1=1 n2=1 n3=1 =1");
}

TEST_CASE("one spare place is enough, whatever the surge") {
  const App web = {.replicas = 6, .spec = rolling("100%", "0")};
  Staging cluster(nodes({3, 4}));
  CHECK(cluster.apply(web).apply(web.with(&App::version, 2)).verdicts() == "web=complete:6/6");
  CHECK(cluster.rows().size() == 6);
  CHECK(cluster.rows().all_placed());
}

TEST_CASE("an unchanged template moves no pod, even from a cordoned node") {
  Staging cluster(nodes({2}));
  cluster.apply(App{});
  cluster.add(nodes({2}, "unschedulable: true") + nodes({1}, "", 2));
  CHECK(cluster.apply(App{}).verdicts() == "web=unchanged:2/2");
  CHECK(cluster.rows().size() == 0);
  CHECK(cluster.apply(App{.replicas = 3}).spread() == "n1=2 n2=1");
  CHECK(cluster.apply(App{.replicas = 4}).verdicts() == "web=stuck:3/4");
}

TEST_CASE("pods go in upstream's order: without a node, then from the most crowded one") {
  Staging cluster(nodes({2, 1}));
  CHECK(cluster.apply(App{.replicas = 4}).spread() == "n1=2 n2=1 =1");
  CHECK(cluster.apply(App{.replicas = 3}).spread() == "n1=2 n2=1");
  CHECK(cluster.rows().size() == 0);
  CHECK(cluster.apply(App{.replicas = 2}).spread() == "n1=1 n2=1");
}

TEST_CASE("a further template clears a stuck rollout, and the first one takes its pods back") {
  Staging cluster(nodes({3}));
  CHECK(cluster.apply(App{}).apply(App{.cpus = 9, .version = 2}).verdicts() == "web=stuck:0/2");
  CHECK(Staging(cluster).apply(App{.version = 3}).verdicts() == "web=complete:2/2");
  CHECK(cluster.apply(App{}).verdicts() == "web=complete:2/2");
  CHECK(cluster.rows().size() == 0);
}

TEST_CASE("with a new template and a higher count, the old ReplicaSet grows first") {
  const App web = {.spec = rolling("1", "0")};
  Staging cluster(nodes({4}));
  CHECK(cluster.apply(web).apply(web.with(&App::version, 2).with(&App::replicas, 4)).verdicts() ==
        "web=stuck:0/4");
}

TEST_CASE("a paused Deployment scales with the template that it last rolled out") {
  Staging cluster(nodes({3}));
  CHECK(Staging(cluster).apply(App{.spec = "paused: true"}).verdicts() == "web=stuck:0/2");
  CHECK(cluster.apply(App{}).apply(App{.replicas = 3, .cpus = 9, .spec = "paused: true"}).verdicts() ==
        "web=complete:3/3");
  CHECK(cluster.apply(App{.replicas = 3, .cpus = 9}).verdicts() == "web=stuck:0/3");
}

TEST_CASE("old pods hold their quota, and a later workload waits for its turn at it") {
  const App next = {.version = 2};
  const App late = {.name = "late", .replicas = 1};
  Staging full(nodes({9}) + quota("pods: 2"));
  CHECK(full.apply(App{}).apply(next).verdicts() == "web=stuck:0/2");
  CHECK(full.says("exceeded quota: team, requested: pods=1, used: pods=2, limited: pods=2"));
  CHECK(full.rows().count(Status::rejected) == 1);
  CHECK(Staging(nodes({9}) + quota("pods: 3")).apply(App{}).apply(next.yaml() + late.yaml()).verdicts() ==
        "web=complete:2/2 late=complete:1/1");
  CHECK(Staging(nodes({9}) + quota("count/replicasets.apps: 1"))
            .apply(App{})
            .apply(next)
            .says("ReplicaSet is refused"));
}

TEST_CASE("a workload that is stuck is tried again once another has made room") {
  const App first = {.name = "first", .replicas = 1};
  Staging cluster(nodes({2}));
  CHECK(cluster.apply(App{}).apply(first.yaml() + App{.replicas = 1}.yaml()).verdicts() ==
        "first=complete:1/1 web=complete:1/1");
}

TEST_CASE("a workload whose pod is preempted makes another") {
  const App urgent = {.name = "urgent",
                      .replicas = 1,
                      .pod = "priorityClassName: high, nodeSelector: {kubernetes.io/hostname: n1}"};
  Staging cluster(nodes({2}) + object("scheduling.k8s.io/v1", "PriorityClass", "high", "value: 9"));
  cluster.apply(App{});
  CHECK(Staging(cluster).apply(App{}.yaml() + urgent.yaml()).verdicts() ==
        "web=stuck:1/2 urgent=complete:1/1");
  cluster.add(nodes({1}, "", 2));
  CHECK(cluster.apply(App{}.yaml() + urgent.yaml()).verdicts() == "web=complete:2/2 urgent=complete:1/1");
}

TEST_CASE("an autoscaler holds the count between its bounds") {
  const App web = {.replicas = -1};
  Staging cluster(nodes({4}));
  CHECK(cluster.apply(web.yaml() + autoscaler(3, 6)).verdicts() == "web=complete:3/3");
  CHECK(cluster.apply(web).verdicts() == "web=unchanged:3/3");
  CHECK(Staging(cluster).apply(web, {.hpa_max = true}).verdicts() == "web=stuck:4/6");
  CHECK(Staging(cluster).apply(App{.replicas = 0}).verdicts() == "web=complete:0/0");
  CHECK(Staging(cluster).apply(autoscaler(2, 6)).verdicts().empty());
  CHECK(cluster.apply(autoscaler(1, 2)).verdicts() == "web=complete:2/2");
  CHECK_THROWS_WITH_AS(cluster.apply(autoscaler(1, 2'000'000'000), {.hpa_max = true}),
                       doctest::Contains("limit of"), Error);
}

TEST_CASE("a template that states its node is checked by that node's kubelet") {
  const App pinned = {.replicas = 3, .pod = "nodeName: n1"};
  Staging cluster(nodes({2, 9}));
  CHECK(Staging(cluster).apply(pinned).says("the kubelet of n1 refuses it: OutOfcpu"));
  CHECK(Staging(cluster).apply(App{.pod = "nodeName: n7"}).says("there is no such node"));
  CHECK(cluster.apply(pinned.with(&App::replicas, 2)).rows().count(Status::placed) == 2);
  CHECK(cluster.apply(pinned.with(&App::replicas, 2).with(&App::version, 2)).verdicts() == "web=stuck:0/2");
}

TEST_CASE("new workloads land where they do without the controllers") {
  const std::string state = nodes({4, 6, 5});
  const std::string release =
      App{.replicas = 3}.yaml() + App{.kind = "StatefulSet", .name = "db", .replicas = 3}.yaml() +
      App{.kind = "DaemonSet", .name = "agent"}.yaml() + App{.kind = "CronJob", .name = "etl"}.yaml();
  Cluster plain;
  const std::vector<Input> inputs = {Input::from_bytes(state),
                                     Input::from_bytes(release, Input::Role::apply)};
  const Placements expected = plain.place(plain.load(inputs));
  CHECK(expected.workloads().empty());
  Staging cluster(state);
  REQUIRE(cluster.apply(release).rows().size() == expected.size());
  for (const Placement& row : cluster.rows()) CHECK(plain.find_pod(row.pod.str())->node == row.node);
}

}  // namespace
}  // namespace stowage::applying_test
