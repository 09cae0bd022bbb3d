#include <doctest/doctest.h>

#include "tests/releases/run.h"

// The values are worked out from the GangScheduling plugin and the pod group scheduling cycle.
namespace stowage::release_test {
namespace {

constexpr std::string_view kGangs35 = "1.35 GenericWorkload=true,GangScheduling=true";
constexpr std::string_view kGangs36 = "1.36 GenericWorkload=true,GangScheduling=true";
constexpr std::string_view kGangs37 = "1.37 GenericWorkload=true";
constexpr std::string_view kTopology =
    "1.36 GenericWorkload=true,GangScheduling=true,TopologyAwareWorkloadScheduling=true";
const std::string kTooFew = "waiting for minCount pods from a gang to appear in scheduling queue";

std::string pod_group(int minimum, const std::string& more = "") {
  const std::string policy = minimum == 0 ? "basic: {}" : "gang: {minCount: " + std::to_string(minimum) + "}";
  return object("scheduling.k8s.io/v1alpha2", "PodGroup", "g",
                "spec: {schedulingPolicy: {" + policy + "}, " + more + "}");
}

// One for each letter.
std::string members(std::string_view names, const std::string& cpu, const std::string& more = "",
                    const std::string& reference = "schedulingGroup: {podGroupName: g}") {
  std::string pods;
  for (const char name : names)
    pods += pod(std::string(1, name), {.cpu = cpu, .spec = reference + ", " + more});
  return pods;
}

TEST_CASE("members wait outside the queue for their group and its minimum") {
  CHECK(Run(kGangs36, node("a"), members("p", "1")).message("p") ==
        R"(waiting for pods's pod group "g" to appear in scheduling queue)");
  CHECK(Run(kGangs36, node("a") + pod_group(3), members("pq", "1")).message("q") == kTooFew);
  CHECK(Run(kGangs36, node("a") + pod_group(3) + members("r", "1", "nodeName: a"), members("pq", "1"))
            .outcome() == "p=a q=a");
  CHECK(Run("1.36", node("a") + pod_group(3), members("pq", "1")).outcome() == "p=a q=a");
}

TEST_CASE("1.36 tries all members in one go, and binds those that fit if they make the minimum") {
  const std::string applied =
      members("p", "6") + pod("x", {.cpu = "6"}) + members("q", "12") + members("r", "6");
  CHECK(Run(kGangs36, node("a") + pod_group(2), applied).outcome() ==
        "p=a x=unschedulable q=unschedulable r=a");
  CHECK(Run(kGangs36, node("a") + pod_group(0), applied).outcome() ==
        "p=a x=unschedulable q=unschedulable r=a");

  const Run failed(kGangs36, node("a") + pod_group(3), applied, {.retry = false});
  CHECK(failed.outcome() == "p=unschedulable x=a q=unschedulable r=unschedulable");
  CHECK(failed.message("p") == "pod group is unschedulable");
  CHECK(failed.message("q").starts_with("0/1 nodes are available: 1 Insufficient cpu."));
}

TEST_CASE("1.37 stops once the minimum is out of reach") {
  const Run run(kGangs37, node("a") + pod_group(4), members("pqrs", "10"));
  CHECK(run.message("p") == "minCount (4) cannot be satisfied: 1 scheduled, 2 remaining");
  CHECK(run.message("s") == run.message("p"));
  CHECK(Run(kGangs37, node("a") + pod_group(1, "priority: 5"), members("p", "1")).outcome() ==
        "p=unschedulable");
}

TEST_CASE("in 1.35 a Workload declares the groups, and each replica key makes a gang") {
  const std::string state =
      node("a") + object("scheduling.k8s.io/v1alpha1", "Workload", "w",
                         "spec: {podGroups: [{name: g, policy: {gang: {minCount: 2}}}]}");
  const auto in = [](std::string_view names, const std::string& reference) {
    return members(names, "5", "", "workloadRef: {" + reference + "}");
  };
  const Run run(kGangs35, state,
                in("pq", "name: w, podGroup: g, podGroupReplicaKey: one") +
                    in("rs", "name: w, podGroup: g, podGroupReplicaKey: two") +
                    in("t", "name: w, podGroup: g") + in("u", "name: w, podGroup: h") +
                    in("v", "name: other, podGroup: g"));
  CHECK(run.outcome().starts_with("p=a q=a r=unschedulable s=unschedulable"));
  CHECK(run.message("t") == kTooFew);
  CHECK(run.message("u") == R"(pod group "h" doesn't exist for a workload "w")");
  CHECK(run.message("v") == R"(waiting for pods's workload "other" to appear in scheduling queue)");
}

TEST_CASE("a member preempts on its own in 1.36; what a group would evict is unknown") {
  const std::string full = node("a") + pod("low", {.cpu = "16", .spec = "nodeName: a"});
  CHECK(Run(kGangs36, full + pod_group(2) + members("pq", "8", "priority: 5"), "").outcome() == "p=a q=a");
  CHECK(Run(kGangs36, full + pod_group(2) + members("pq", "9", "priority: 5"), "").outcome() ==
        "p=unknown q=unknown");
  CHECK(Run(kGangs37, full + pod_group(2, "priority: 5") + members("pq", "8", "priority: 5"), "").outcome() ==
        "p=unknown q=unknown");

  const std::string victims =
      node("a") + members("rs", "8", "nodeName: a") + pod("p", {.spec = "priority: 5"});
  CHECK(Run(kGangs37, victims + pod_group(2, "disruptionMode: {single: {}}"), "").outcome() == "p=a");
  CHECK(Run(kGangs37, victims + pod_group(2, "disruptionMode: {all: {}}"), "").outcome() == "p=unknown");
}

TEST_CASE("of the domains that take the minimum, the one with most members and least room wins") {
  const std::string racks = node("a", {.labels = "rack: one"}) + node("b", {.labels = "rack: two"}) +
                            node("c") + pod("r", {.cpu = "8", .spec = "nodeName: b"}) +
                            pod_group(2, "schedulingConstraints: {topology: [{key: rack}]}");
  CHECK(Run(kTopology, racks, members("pq", "4")).outcome() == "p=b q=b");
  // Rack one scores 100 + (75 + 3) / 2, and rack two 66 + (100 + 3) / 2.
  CHECK(Run(kTopology, racks, members("pqs", "4")).outcome() == "p=a q=a s=a");
  CHECK(Run(kTopology, racks + members("s", "1", "nodeName: a"), members("p", "4")).outcome() == "p=a");
  CHECK(Run(kTopology, racks, members("pq", "9")).outcome() == "p=unschedulable q=unschedulable");
}

}  // namespace
}  // namespace stowage::release_test
