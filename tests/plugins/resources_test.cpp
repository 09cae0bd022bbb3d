#include <doctest/doctest.h>

#include "tests/plugins/rows.h"

namespace stowage::testing {
namespace {

constexpr const char* kGpu = "example.com/gpu";

model::Configuration with_fit(model::NodeResourcesFitArgs args) {
  model::Configuration configuration = default_configuration();
  configuration.profiles[0].args.fit = std::move(args);
  return configuration;
}

TestPod resized(const char* asked, const char* held) {
  TestPod pod = resident().cpu(asked);
  pod.pod.status.containers = {{"main-0", resources({{"cpu", held}})}};
  return pod;
}

TEST_CASE("NodeResourcesFit filters") {
  const char* cpu = "Insufficient cpu";
  const TestNode node = TestNode("a").allocatable(kGpu, "2").allocatable("ephemeral-storage", "1G");
  TestPod refused_growth = resized("4", "1");
  refused_growth.pod.status.resize_infeasible = true;
  check_reasons({
      {"an exact fit", node, incoming().cpu("1"), "", {resident().cpu("3")}},
      {"one millicore short", node, incoming().cpu("1001m"), cpu, {resident().cpu("3")}},
      {"one byte short", node, incoming().memory("17179869185"), "Insufficient memory"},
      {"none of an overfull resource", node, incoming().memory("1Gi"), "", {resident().cpu("5")}},
      {"the last slot", TestNode("a").pods("2"), incoming(), "", {resident()}},
      {"no slot", TestNode("a").pods("1"), incoming(), "Too many pods", {resident()}},
      {"every shortage", TestNode(node).pods("0"),
       incoming().cpu("5").memory("17Gi").request("ephemeral-storage", "2G").request(kGpu, "3"),
       "Too many pods, Insufficient cpu, Insufficient memory, Insufficient ephemeral-storage, "
       "Insufficient example.com/gpu"},
      {"a resource that the node lacks", node, incoming().request("hugepages-2Mi", "2Mi"),
       "Insufficient hugepages-2Mi"},
      {"a name that is not tracked", node, incoming().request("widgets", "1"), ""},
      {"containers add up", node, incoming().cpu("2").container({{"cpu", "2001m"}}), cpu},
      {"init containers do not", node, incoming().cpu("4").init_container({{"cpu", "4"}}), ""},
      {"a sidecar before one does", node, incoming().sidecar({{"cpu", "1"}}).init_container({{"cpu", "4"}}),
       cpu},
      {"a sidecar after one does not", node,
       incoming().init_container({{"cpu", "4"}}).sidecar({{"cpu", "1"}}), ""},
      {"overhead", node, incoming().cpu("4").overhead({{"cpu", "1m"}}), cpu},
      {"a pod-level request", node, incoming().cpu("1").pod_level({{"cpu", "5"}}), cpu},
      {"rounding follows summing", TestNode("a").memory("1"),
       incoming().memory("500m").container({{"memory", "500m"}}), ""},
      {"a finished pod",
       node,
       incoming().cpu("4"),
       "",
       {resident().cpu("4").phase(model::PodPhase::Succeeded)}},
      {"a terminating pod", node, incoming().cpu("4"), cpu, {resident().cpu("4").terminating()}},
      {"a shrunk pod holds its old size", node, incoming().cpu("2"), cpu, {resized("1", "3")}},
      {"growth that was refused", node, incoming().cpu("3"), "", {refused_growth}},
  });
}

TEST_CASE("NodeResourcesFit ignores extended resources only") {
  const TestNode node("a");
  check_reasons(
      {
          {"by name", node, incoming().request(kGpu, "1"), ""},
          {"by group", node, incoming().request("vendor.example/fpga", "1"), ""},
          {"not listed", node, incoming().request("example.com/nic", "1"), "Insufficient example.com/nic"},
          {"not extended", node, incoming().cpu("5"), "Insufficient cpu"},
      },
      with_fit({.ignored_resources = {kGpu, "cpu"}, .ignored_resource_groups = {"vendor.example"}}));
}

TEST_CASE("NodeResourcesFit scores the least allocated") {
  check_scores(
      "NodeResourcesFit", {TestNode("a").cpu("1").memory("1000Mi"), TestNode("b").cpu("3").memory("3000Mi")},
      {
          {"each step truncates", incoming().cpu("1").memory("500Mi"), "a=25 b=74"},
          {"no request counts as 100m and 200Mi", incoming(), "a=85 b=94"},
          {"a request of zero does not", incoming().cpu("0").memory("0"), "a=100 b=100"},
          {"residents get the defaults too", incoming().cpu("0").memory("0"), "a=85 b=100", {resident()}},
          {"the pod level is not scored", incoming().pod_level({{"cpu", "1"}}), "a=85 b=94"},
          {"overfull gives 0", incoming().cpu("0").memory("0"), "a=40 b=100", {resident().cpu("2")}},
      });
}

TEST_CASE("NodeResourcesFit scores the most allocated, by weight") {
  check_scores("NodeResourcesFit",
               {TestNode("a").allocatable(kGpu, "1"), TestNode("b").allocatable(kGpu, "4")},
               {
                   {"both count", incoming().cpu("2").request(kGpu, "1"), "a=87 b=31"},
                   {"an unwanted scalar is left out",
                    incoming().cpu("2"),
                    "a=50 b=50",
                    {resident().cpu("0").request(kGpu, "1")}},
                   {"overfull gives 100", incoming().cpu("0"), "a=100 b=0", {resident().cpu("5")}},
               },
               with_fit({.strategy = model::NodeResourcesFitArgs::Strategy::MostAllocated,
                         .resources = {{"cpu", 1}, {kGpu, 3}}}));
}

TEST_CASE("NodeResourcesFit scores along a shape") {
  check_scores(
      "NodeResourcesFit", {TestNode("a").cpu("1").memory("1000"), TestNode("b").cpu("10").memory("10k")},
      {
          {"a score of 0 is left out", incoming().cpu("500m").memory("0"), "a=100 b=0"},
          {"the mean is rounded", incoming().cpu("500m").memory("300"), "a=75 b=0"},
          // 100 + (30 - 100) * (51 - 50) / 30 is 98, and (98 + 25) / 2 rounds up.
          {"a falling slope truncates toward zero", incoming().cpu("510m").memory("200"), "a=62 b=0"},
          {"past the last point", incoming().cpu("1").memory("1000"), "a=30 b=0"},
      },
      with_fit({.strategy = model::NodeResourcesFitArgs::Strategy::RequestedToCapacityRatio,
                .shape = {{10, 0}, {50, 10}, {80, 3}}}));
}

TEST_CASE("NodeResourcesBalancedAllocation") {
  const char* plugin = "NodeResourcesBalancedAllocation";
  const std::vector<TestNode> nodes = {TestNode("a").allocatable(kGpu, "1"),
                                       TestNode("b").cpu("8").allocatable(kGpu, "4")};
  check_scores(plugin, nodes,
               {
                   {"equal shares", incoming().cpu("2").memory("8Gi"), "a=100 b=87"},
                   {"no default for memory", incoming().cpu("4"), "a=50 b=75"},
                   {"no request skips it", incoming(), ""},
                   {"the pod level counts", incoming().pod_level({{"cpu", "4"}}), "a=50 b=75"},
                   {"a share is at most 1", incoming().memory("8Gi"), "a=75 b=75", {resident().cpu("9")}},
               });

  model::Configuration three = default_configuration();
  three.profiles[0].args.balanced_resources.emplace_back(kGpu);
  check_scores(plugin, nodes,
               {
                   {"three shares", incoming().cpu("2").memory("4Gi").request(kGpu, "1"), "a=68 b=100"},
                   {"an unwanted scalar is left out", incoming().cpu("2").memory("4Gi"), "a=87 b=100"},
               },
               three);
}

TEST_CASE("a score that wraps is an error only if its node is among those scored") {
  for (const bool use_cache : {true, false}) {
    CAPTURE(use_cache);
    Fixture fixture(default_configuration(), {.use_cache = use_cache});
    // 100 times this is negative in 64 bits.
    fixture.add(TestNode("a")).add(TestNode("b")).add(TestNode("huge").memory("100P").label("size", "huge"));
    fixture.add(TestPod("resident").label("app", "shunned").on("huge"));
    const TestPod pod = TestPod("pod").cpu("4").memory("1Gi");
    const TestTerm shunned("size", selector("app", "shunned"));
    for (int again = 0; again < 2; ++again) {
      CHECK(fixture.trial(pod).message.find("returns an invalid score") != std::string::npos);
      CHECK(fixture.trial(TestPod(pod).anti_affinity(shunned)).node == "a");
    }
  }
}

}  // namespace
}  // namespace stowage::testing
