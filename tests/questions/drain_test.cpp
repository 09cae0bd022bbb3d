#include <doctest/doctest.h>

#include "tests/questions/manifests.h"

namespace stowage::questions_test {
namespace {

const WhatIfQuestion kDrainA = {.drained = {.names = {"a"}}};

// Two pods on a and one on b, with room for `spare` more on c.
std::string three_replicas(int spare, std::string_view status_on_a = "", std::string_view status_on_b = "") {
  const Shape on_a = {.status = std::string(status_on_a)};
  return node("a", 2) + node("b", 1) + node("c", spare) + workload("ReplicaSet", "replicas: 3") +
         pod("web-0", "a", on_a) + pod("web-1", "a", on_a) +
         pod("web-2", "b", {.status = std::string(status_on_b)});
}

// As in "waits", "for good" or "".
std::string held_up(const WhatIf& answer) {
  if (answer.blocked_by.empty()) return "";
  return answer.blocked_by.front().for_good ? "for good" : "waits";
}

TEST_CASE("a budget is worked out from its spec, and percentages round up") {
  struct Row {
    std::string spec;
    std::string expected;
  };
  for (const Row& row : std::vector<Row>{{"minAvailable: 1", ""},
                                         {"minAvailable: 2", "waits"},
                                         {"minAvailable: 3", "for good"},
                                         {"minAvailable: 66%", "waits"},
                                         {"minAvailable: 67%", "for good"},
                                         {"maxUnavailable: 34%", ""},
                                         {"maxUnavailable: 1%", "waits"},
                                         {"maxUnavailable: 0", "for good"},
                                         {"", "for good"}}) {
    CAPTURE(row.spec);
    const WhatIf answer = Loaded(three_replicas(2) + budget("web", row.spec)).what_if(kDrainA);
    CHECK(held_up(answer) == row.expected);
    const bool ends = row.expected != "for good";
    CHECK(answer.pods.count(Status::placed) == (ends ? 2 : 0));
    CHECK(answer.stranded.size() == (ends ? 0 : 2));
    CHECK(workloads(answer) == (ends ? "web complete 3/3" : "web stuck 1/3"));
  }
}

TEST_CASE("a budget holds the drain for good once a replacement gets no node") {
  const WhatIf answer = Loaded(three_replicas(0) + budget("web", "maxUnavailable: 1")).what_if(kDrainA);
  CHECK(held_up(answer) == "for good");
  CHECK(answer.displaced == 1);
  CHECK(answer.pods.count(Status::unschedulable) == 1);
  CHECK(answer.pods.workloads()[0].message.find("Insufficient cpu") != std::string::npos);
}

TEST_CASE("a budget's status is believed until its spec or its workload changes") {
  const std::string status = "currentHealthy: 2, desiredHealthy: 2, disruptionsAllowed: 0, expectedPods: 3";
  const std::string state = three_replicas(2) + budget("web", "minAvailable: 2", status);
  CHECK(held_up(Loaded(state).what_if(kDrainA)) == "for good");
  CHECK(held_up(Loaded(state, budget("web", "minAvailable: 2")).what_if(kDrainA)) == "for good");
  CHECK(held_up(Loaded(state, budget("web", "minAvailable: 1")).what_if(kDrainA)).empty());
}

TEST_CASE("a pod under two budgets is never evicted") {
  const std::string everything = object(
      "apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: all}, spec: {selector: {}, "
      "minAvailable: 0}");
  const WhatIf answer =
      Loaded(three_replicas(2) + budget("web", "minAvailable: 0") + everything).what_if(kDrainA);
  REQUIRE(answer.blocked_by.size() == 2);
  CHECK(answer.blocked_by[0].for_good);
  CHECK(answer.blocked_by[1].for_good);
  CHECK(answer.pods.size() == 0);
}

TEST_CASE("pods that are not ready leave by their own rules") {
  const std::string unready = "phase: Running, conditions: [{type: Ready, status: 'False'}]";
  const auto drain = [](const std::string& state) { return held_up(Loaded(state).what_if(kDrainA)); };
  CHECK(drain(three_replicas(2, unready) + budget("web", "minAvailable: 1")).empty());
  CHECK(drain(three_replicas(2, unready) + budget("web", "minAvailable: 2")) == "for good");
  CHECK(drain(three_replicas(2, unready) +
              budget("web", "minAvailable: 2, unhealthyPodEvictionPolicy: AlwaysAllow"))
            .empty());
  CHECK(drain(three_replicas(2, "phase: Pending") + budget("web", "minAvailable: 3")).empty());
  CHECK(drain(three_replicas(2, "", unready) + budget("web", "maxUnavailable: 1")) == "for good");
}

TEST_CASE("a Job has no scale, so a budget that needs one allows nothing") {
  const std::string state = node("a", 4) + node("b", 4) + job("") + pod("web-0", "a", {}, "Job");
  CHECK(held_up(Loaded(state + budget("web", "maxUnavailable: 1")).what_if(kDrainA)) == "for good");
  CHECK(held_up(Loaded(state + budget("web", "minAvailable: 0")).what_if(kDrainA)).empty());
}

TEST_CASE("a pod that lands on the drained node again makes its workload stuck") {
  const WhatIf answer =
      Loaded(node("a", 1) + pod("web-0", "a", {.spec = "tolerations: [{operator: Exists}]"}))
          .what_if(kDrainA);
  CHECK(answer.pods[0].node == "a");
  CHECK(workloads(answer) == "web stuck 0/1");
}

TEST_CASE("the drain of an unreachable node never ends") {
  const std::string unreachable = "taints: [{key: node.kubernetes.io/unreachable, effect: NoSchedule}]";
  const WhatIf answer =
      Loaded(node("a", 1, "", unreachable) + node("b", 1) + pod("web-0", "a")).what_if(kDrainA);
  CHECK(answer.pods[0].node == "b");
  CHECK(answer.stranded.size() == 1);
}

TEST_CASE("a replacement is made from the template, and goes through admission") {
  const std::string state =
      node("a", 4) + node("b", 2) + pod("web-0", "a") + pod("other", "a", {.app = "other"});
  CHECK(Loaded(state + workload("ReplicaSet", "", {.container = cpus(3)})).what_if(kDrainA).pods[0].status ==
        Status::unschedulable);

  const std::string quota =
      object("apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {cpu: 2}}");
  CHECK(Loaded(state + workload("ReplicaSet", "") + quota).what_if(kDrainA).pods.all_placed());
  const WhatIf refused = Loaded(state + workload("ReplicaSet", "", {.container = cpus(3)}) + quota,
                                pod("new", "", {.app = "new", .container = cpus(0)}, ""))
                             .what_if(kDrainA);
  CHECK(outcome(refused.pods) == "other=b web-0=rejected new=b");
  CHECK(refused.displaced_from == std::vector<std::string>{"a", "a"});
}

TEST_CASE("a dump without PriorityClasses does not get a replacement refused, but a deleted class does") {
  const std::string state = node("a", 4) + node("b", 4) +
                            workload("ReplicaSet", "", {.spec = "priorityClassName: high"}) +
                            pod("web-0", "a", {.spec = "priorityClassName: high, priority: 9"});
  CHECK(outcome(Loaded(state).what_if(kDrainA).pods) == "web-0=b");
  const std::string other =
      object("apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: low}, value: 1");
  CHECK(outcome(Loaded(state + other).what_if(kDrainA).pods) == "web-0=rejected");
}

TEST_CASE("a pod that ran with a claim is unknown if the state has no claims at all") {
  const Shape stateful = {.spec = "volumes: [{name: d, persistentVolumeClaim: {claimName: data}}]"};
  const WhatIf answer = Loaded(node("a", 4) + node("b", 4) + pod("web-0", "a", stateful)).what_if(kDrainA);
  CHECK(outcome(answer.pods) == "web-0=unknown");
  CHECK(workloads(answer) == "web unknown 0/1");
}

TEST_CASE("an OrderedReady StatefulSet makes a pod only once the lower ones are ready") {
  const auto drain = [](int room, std::string_view policy) {
    return Loaded(node("a", 3) + node("b", room) +
                  workload("StatefulSet", fmt::format("replicas: 3, {}", policy)) +
                  pod("web-2", "a", {}, "StatefulSet") + pod("web-1", "a", {}, "StatefulSet") +
                  pod("web-0", "a", {}, "StatefulSet"))
        .what_if(kDrainA);
  };
  CHECK(outcome(drain(3, "").pods) == "web-2=b web-1=b web-0=b");
  CHECK(outcome(drain(1, "").pods) == "web-1=unschedulable web-0=b");
  CHECK(drain(1, "").displaced == 3);
  CHECK(workloads(drain(1, "")) == "web stuck 1/3");
  CHECK(drain(1, "podManagementPolicy: Parallel").pods.count(Status::unschedulable) == 2);
}

TEST_CASE("displaced and lost pods are listed node by node, and placed in input order") {
  const WhatIf answer = Loaded(node("a", 4) + node("b", 4) + node("c", 1) + pod("web-0", "b") +
                               pod("web-1", "a") + pod("bare-0", "b", {}, "") + pod("bare-1", "a", {}, ""))
                            .what_if({.drained = {.names = {"a", "b"}}});
  CHECK(outcome(answer.pods) == "web-1=unschedulable web-0=c");
  CHECK(answer.lost == std::vector<std::string>{"default/bare-1", "default/bare-0"});
}

TEST_CASE("a Job's pods are lost if their end fails the Job") {
  struct Row {
    std::string spec;
    std::size_t lost_by_drain;
    std::size_t lost_by_deletion;
    std::size_t lost_by_failure;
  };
  const std::string on_disruption = "onPodConditions: [{type: DisruptionTarget}]";
  for (const Row& row : std::vector<Row>{
           {"", 0, 0, 0},
           {"backoffLimit: 2", 0, 0, 0},
           {"backoffLimit: 1", 2, 2, 2},
           {"podReplacementPolicy: Failed", 0, 0, 2},
           {"backoffLimit: 0, podFailurePolicy: {rules: [{action: Ignore, " + on_disruption + "}]}", 0, 0, 2},
           {"podFailurePolicy: {rules: [{action: FailJob, " + on_disruption + "}]}", 2, 2, 2},
           {"podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: NotIn, values: [143]}}]}",
            2, 0, 2},
           {"podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [42]}}]}", 0, 0,
            2},
           {"backoffLimitPerIndex: 0", 2, 2, 2},
           {"backoffLimitPerIndex: 1", 0, 0, 0}}) {
    CAPTURE(row.spec);
    const Loaded loaded(node("a", 4) + node("b", 4) + job("parallelism: 2, " + row.spec) +
                        pod("web-0", "a", {}, "Job") + pod("web-1", "a", {}, "Job"));
    const WhatIf drained = loaded.what_if(kDrainA);
    CHECK(drained.lost.size() == row.lost_by_drain);
    CHECK(drained.pods.size() == 2 - row.lost_by_drain);
    CHECK(drained.pods.workloads()[0].status == WorkloadStatus::complete);
    CHECK(loaded.what_if({.deleted = {.names = {"a"}}}).lost.size() == row.lost_by_deletion);
    CHECK(loaded.what_if({.failed = {.names = {"a"}}}).lost.size() == row.lost_by_failure);
  }
}

TEST_CASE("pods of other controllers are copied, lost or left with their node") {
  const Shape daemon = {.app = "agent",
                        .metadata = "annotations: {cluster-autoscaler.kubernetes.io/daemonset-pod: 'true'}"};
  const WhatIf answer =
      Loaded(node("a", 8) + node("b", 8) + pod("member", "a", {.app = "db"}, "Database") +
             pod("step", "a", {.app = "etl", .spec = "restartPolicy: Never"}, "Workflow") +
             pod("executor", "a", {.app = "driver"}, "Pod") + pod("agent", "a", daemon, "NodeAgent"))
          .what_if(kDrainA);
  CHECK(outcome(answer.pods) == "member=b");
  CHECK(answer.lost == std::vector<std::string>{"default/step", "default/executor"});
}

TEST_CASE("a StatefulSet replaces a terminating pod once its node is deleted") {
  const Shape leaving = {.metadata = "deletionTimestamp: '2025-01-01T00:00:00Z'"};
  const std::string state = node("a", 4) + node("b", 4) + workload("StatefulSet", "replicas: 1") +
                            pod("web-0", "a", leaving, "StatefulSet") +
                            pod("web-1", "a", leaving, "StatefulSet");
  CHECK(outcome(Loaded(state).what_if({.deleted = {.names = {"a"}}}).pods) == "web-0=b");
}

TEST_CASE("a replacement comes before the applied pods of its priority") {
  const Loaded loaded(node("a", 1) + node("b", 1) + pod("web-0", "a"), pod("new", "", {.app = "new"}, ""));
  CHECK(outcome(loaded.what_if(kDrainA).pods) == "web-0=b new=unschedulable");
}

TEST_CASE("a drain and a release happen together") {
  const std::string state = node("a", 4) + node("b", 2) + workload("ReplicaSet", "replicas: 2") +
                            workload("StatefulSet", "", {.app = "db", .container = cpus(2)}) +
                            pod("web-0", "a") + pod("web-1", "a") +
                            pod("db-0", "a", {.app = "db", .container = cpus(2)}, "StatefulSet");
  const Options with_controllers = {.apply = {.controllers = true}};
  CHECK_FALSE(Loaded(state, {}, with_controllers).what_if(kDrainA).pods.all_placed());

  const std::string smaller =
      workload("ReplicaSet", "replicas: 1") + workload("StatefulSet", "", {.app = "db"});
  const WhatIf answer = Loaded(state, smaller, with_controllers).what_if(kDrainA);
  CHECK(outcome(answer.pods) == "web-0=b db-0=b");
  CHECK(workloads(answer) == "web complete 1/1, db complete 1/1");

  const WhatIf failed = Loaded(state, smaller, with_controllers).what_if({.failed = {.names = {"a"}}});
  CHECK(workloads(failed) == "web complete 1/1, db complete 0/1");
}

TEST_CASE("the answer says when preemption might change it") {
  const auto drain = [](std::string_view other_pod) {
    return Loaded(node("a", 1) + node("b", 1) + pod("web-0", "a") +
                  pod("other", "b", {.app = "other", .spec = std::string(other_pod)}))
        .what_if(kDrainA);
  };
  CHECK(drain("priority: -1").preemption_might_help);
  CHECK_FALSE(drain("priority: 0").preemption_might_help);
}

}  // namespace
}  // namespace stowage::questions_test
