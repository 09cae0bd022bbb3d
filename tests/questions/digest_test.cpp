#include <doctest/doctest.h>

#include <algorithm>

#include "tests/questions/manifests.h"

namespace stowage::questions_test {
namespace {

TEST_CASE("a digest ranks the feasible nodes and counts the ties") {
  const Explanation explanation =
      Loaded(node("a", 2) + node("b", 8) + node("c", 8) + pod("web", "")).cluster.explain("default/web");
  const Digest result = digest(explanation);
  CHECK(result.best == std::vector<std::size_t>{1, 2, 0});
  CHECK(result.tied == 2);
  CHECK(result.misses.empty());
}

TEST_CASE("the funnel charges each node to its first rule, and the nearest miss lacks least") {
  const Loaded loaded(node("a", 4) + node("b", 4) +
                      node("c", 1, "", "taints: [{key: k, effect: NoSchedule}]") +
                      pod("large", "a", {.container = cpus(4)}) + pod("small", "b") +
                      pod("medium", "b", {.container = cpus(2)}) + pod("web", "", {.container = cpus(3)}));
  const Explanation explanation = loaded.cluster.explain("default/web");
  Digest result = digest(explanation);
  std::erase_if(result.funnel, [](const Digest::Stage& stage) { return stage.removed == 0; });
  REQUIRE(result.funnel.size() == 2);
  CHECK(result.funnel[0].plugin == "TaintToleration");
  CHECK(result.funnel[0].left == 2);
  CHECK(result.funnel[1].reasons[0].text == "Insufficient cpu");
  CHECK(result.funnel[1].left == 0);

  REQUIRE(result.misses.size() == 3);
  CHECK(result.misses[0].node == 1);
  const Digest::Lack& lack = result.misses[0].lacks.at(0);
  CHECK(lack.what == "cpu");
  CHECK(lack.free == "1");
  CHECK(lack.missing == "2");
  REQUIRE(lack.holders.size() == 2);
  CHECK(lack.holders[0].pod == "default/medium");
  CHECK(lack.holders[0].amount == "2");
  CHECK(digest(explanation, 3, "c").misses.at(0).node == 2);
}

TEST_CASE("a miss names who holds a port, and who repels the pod from the same domain") {
  const std::string port = "ports: [{containerPort: 80, hostPort: 80}]";
  const Shape guard = {.app = "guard",
                       .spec =
                           "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                           "[{topologyKey: zone, labelSelector: {matchLabels: {app: web}}}]}}"};
  const Loaded loaded(node("a", 4, "zone: z") + node("b", 4, "zone: z") + pod("guard", "b", guard) +
                      pod("ingress", "a", {.app = "ingress", .container = port}) +
                      pod("web", "", {.container = port}));
  const std::vector<Digest::Lack> lacks =
      digest(loaded.cluster.explain("default/web"), 1, "a").misses.at(0).lacks;
  REQUIRE(lacks.size() == 2);
  CHECK(lacks[0].what == "host port 80/TCP");
  CHECK(lacks[0].holders.at(0).pod == "default/ingress");
  CHECK(lacks[1].what == "anti-affinity on zone");
  CHECK(lacks[1].holders.at(0).pod == "default/guard");
}

TEST_CASE("an explanation that the caller made has a digest, without misses") {
  Explanation made;
  made.nodes = {{.name = "a", .failures = {{.plugin = "NodePorts", .reasons = {"taken"}}}},
                {.name = "b", .feasible = true}};
  const Digest result = digest(made);
  CHECK(result.best == std::vector<std::size_t>{1});
  REQUIRE(result.funnel.size() == 1);
  CHECK(result.funnel[0].removed == 1);
  CHECK(result.misses.empty());
}

}  // namespace
}  // namespace stowage::questions_test
