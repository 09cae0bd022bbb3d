#include <doctest/doctest.h>

#include "tests/releases/run.h"

// The values are worked out from component-helpers/resource/helpers.go and the API server's defaulting.
namespace stowage::release_test {
namespace {

// The whole cpus that the pods of a state take on the node a.
std::size_t cpus_taken(std::string_view release, const std::string& state) {
  Cluster cluster(options_for(release));
  cluster.put(node("a") + state + pod("probe"));
  return 16 - cluster.count_copies("default/probe", 16);
}

std::string container(const std::string& name, const std::string& cpu, const std::string& more = "") {
  return "{name: " + name + ", resources: {requests: {cpu: " + cpu + "}}, " + more + "}";
}

TEST_CASE("each early release of in-place resize reads another part of the status") {
  const std::string status =
      "containerStatuses: [" + container("main", "2", "allocatedResources: {cpu: 3}") + "], ";
  const std::string shrinking = pod("r", {.cpu = "1", .spec = "nodeName: a", .status = status});
  CHECK(cpus_taken("1.31", shrinking) == 1);
  CHECK(cpus_taken("1.31 InPlacePodVerticalScaling=true", shrinking) == 3);
  CHECK(cpus_taken("1.32 InPlacePodVerticalScaling=true", shrinking) == 2);
  CHECK(cpus_taken("1.33", shrinking) == 3);

  const std::string refused =
      pod("r", {.cpu = "8", .spec = "nodeName: a", .status = status + "resize: Infeasible"});
  CHECK(cpus_taken("1.31 InPlacePodVerticalScaling=true", refused) == 3);
  CHECK(cpus_taken("1.32 InPlacePodVerticalScaling=true", refused) == 2);
  CHECK(cpus_taken("1.33", refused) == 8);

  const std::string sidecar = pod(
      "r", {.spec = "nodeName: a, initContainers: [" + container("side", "1", "restartPolicy: Always") + "]",
            .status = "initContainerStatuses: [" + container("side", "4") + "]"});
  CHECK(cpus_taken("1.32 InPlacePodVerticalScaling=true", sidecar) == 2);
  CHECK(cpus_taken("1.33", sidecar) == 5);
}

TEST_CASE("1.37 sums the spec and the statuses before it compares them") {
  struct Row {
    const char* name;
    std::string spec, status;
    std::size_t before, after;
  };
  const std::string two = "containers: [" + container("x", "1") + ", " + container("z", "4") + "]";
  const Row rows[] = {
      {"one grows as the other shrinks", two,
       "containerStatuses: [" + container("x", "4") + ", " + container("z", "1") + "]", 8, 5},
      {"an init container's status counts", two + ", initContainers: [" + container("i", "1") + "]",
       "initContainerStatuses: [{name: i, allocatedResources: {cpu: 6}}]", 5, 6},
      {"under Infeasible a container without status counts nothing", two,
       "conditions: [{type: PodResizePending, reason: Infeasible}], containerStatuses: [" +
           container("x", "2") + "]",
       6, 2},
      {"the pod's own status stands for the sums", two,
       "allocatedResources: {cpu: 7}, resources: {requests: {cpu: 6}}", 5, 7},
      {"but only if it has both lists", two, "resources: {requests: {cpu: 6}}", 5, 5},
      {"a pod-level status adds keys", two + ", resources: {requests: {memory: 1Gi}}",
       "resources: {requests: {cpu: 9}}", 5, 9},
  };
  for (const Row& row : rows) {
    CAPTURE(row.name);
    const std::string resident =
        pod("r", {.cpu = "", .spec = "nodeName: a, " + row.spec, .status = row.status, .metadata = "uid: r"});
    CHECK(cpus_taken("1.36", resident) == row.before);
    CHECK(cpus_taken("1.37", resident) == row.after);
  }
}

TEST_CASE("1.37 defaults pod-level requests after LimitRanger") {
  const std::string state =
      object("v1", "LimitRange", "l", "spec: {limits: [{type: Container, defaultRequest: {cpu: 1}}]}") +
      pod("r", {.cpu = "", .spec = "nodeName: a, containers: [{name: x}], resources: {limits: {cpu: 4}}"});
  CHECK(cpus_taken("1.36", state) == 4);
  CHECK(cpus_taken("1.37", state) == 1);
  CHECK(cpus_taken("1.37 PodLevelResourcesFixDefaulting=false", state) == 4);
}

TEST_CASE("1.37 raises a missing pod-level limit to the request") {
  const std::string state = node("a") + object("v1", "ResourceQuota", "q", "spec: {hard: {limits.cpu: 2}}");
  const std::string applied = pod(
      "p",
      {.cpu = "",
       .spec = "containers: [{name: x, resources: {limits: {cpu: 2}}}], resources: {requests: {cpu: 3}}"});
  CHECK(Run("1.36", state, applied).outcome() == "p=a");
  CHECK(Run("1.37", state, applied).outcome() == "p=rejected");
}

TEST_CASE("1.32 scores a pod by its pod-level requests, and has no pod-level huge pages") {
  const std::string nodes = node("a") + node("b");
  const std::string applied = pod("p", {.spec = "resources: {requests: {cpu: 8, memory: 8Gi}}"});
  CHECK(score(options_for("1.32 PodLevelResources=true"), nodes, applied, "NodeResourcesFit", "a") == 50);
  // 1 cpu leaves 93%, and the default of 200Mi leaves 98%.
  CHECK(score(options_for("1.33 PodLevelResources=true"), nodes, applied, "NodeResourcesFit", "a") == 95);

  const std::string huge = pod("p", {.spec = "resources: {limits: {cpu: 1, hugepages-2Mi: 2Mi}}"});
  CHECK(Run("1.32 PodLevelResources=true", nodes, huge).warns_of("huge pages"));
  CHECK(Run("1.33 PodLevelResources=true", nodes, huge).outcome() == "p=unschedulable");
}

}  // namespace
}  // namespace stowage::release_test
