#include <doctest/doctest.h>

#include "tests/questions/manifests.h"

namespace stowage::questions_test {
namespace {

std::string two_zones() { return node("a", 4, "zone: a") + node("b", 7, "zone: b"); }

TEST_CASE("capacity counts whole sets, and leaves the cluster as it was") {
  const Loaded loaded(two_zones(), deployment(3));
  const Capacity answer = loaded.capacity({.group_by = "zone"});
  CHECK(answer.sets == 3);
  CHECK(answer.pods_per_set == 3);
  CHECK(answer.ended_by == Status::unschedulable);
  CHECK(answer.message.starts_with("0/2 nodes are available: 2 Insufficient cpu."));
  REQUIRE(answer.groups.size() == 2);
  CHECK(answer.groups[0].pods + answer.groups[1].pods == 9);
  CHECK(loaded.cluster.pod_count() == 3);
  CHECK(loaded.capacity().sets == 3);
  CHECK(loaded.cluster.self_check().empty());
}

TEST_CASE("capacity stops at its limit, and can leave nodes out") {
  const Loaded loaded(two_zones(), deployment(1));
  CHECK(loaded.capacity({.limit = 5}).sets == 5);
  CHECK(loaded.capacity({.limit = 5}).ended_by == Status::placed);
  CHECK(loaded.capacity({.excluded_nodes = {"b"}}).sets == 4);
  CHECK_THROWS_AS(loaded.capacity({.excluded_nodes = {"c"}}), Error);
  CHECK_THROWS_AS(loaded.capacity({.group_by = "rack"}), Error);
  CHECK_THROWS_AS(Loaded(two_zones()).capacity(), Error);
}

TEST_CASE("copies keep their labels, so they count against each other") {
  CHECK(Loaded(two_zones(), deployment(1, {.spec = spread_over("zone")})).capacity().sets == 9);
}

TEST_CASE("a quota is reported, and does not lower the capacity") {
  const auto with_quota = [](int pods) {
    const std::string quota = fmt::format(
        "apiVersion: v1, kind: ResourceQuota, metadata: {{name: q}}, spec: {{hard: {{pods: {}}}}}", pods);
    return Loaded(two_zones() + object(quota), deployment(2)).capacity();
  };
  CHECK(with_quota(1).sets == 5);
  CHECK(with_quota(1).quota_allows == 0);
  CHECK(with_quota(5).quota_allows == 2);
  CHECK_FALSE(with_quota(10).quota_allows.has_value());
}

TEST_CASE("a pod that is rejected or unknown ends the count as such") {
  const Capacity rejected =
      Loaded(two_zones(), deployment(1, {.spec = "priorityClassName: absent"})).capacity();
  CHECK(rejected.sets == 0);
  CHECK(rejected.ended_by == Status::rejected);
  const Shape claims = {.spec = "resourceClaims: [{name: gpu, resourceClaimName: gpu}]"};
  const std::string gated_claim = R"(
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: gpu, uid: u}
spec: {devices: {constraints: [{distinctAttribute: example.com/bus}]}}
)";
  CHECK(Loaded(two_zones() + gated_claim, deployment(1, claims)).capacity().ended_by == Status::unknown);
}

TEST_CASE("a pending pod takes room only if it is nominated or asked for") {
  const std::string pending = pod("pending", "", {.app = "pending", .container = cpus(2)});
  Loaded loaded(two_zones() + pending, deployment(1));
  CHECK(loaded.capacity().sets == 11);
  loaded.options.with_pending = true;
  CHECK(loaded.capacity().sets == 9);
  loaded.options.with_pending = false;
  loaded.cluster.nominate("default/pending", "a");
  CHECK(loaded.capacity().sets == 9);
}

TEST_CASE("copies evict only if asked, and never each other") {
  const std::string high =
      object("apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 9");
  const Shape urgent = {.spec = "priorityClassName: high"};
  Loaded loaded(node("a", 4) + high + pod("low", "a", {.app = "low", .container = cpus(3)}),
                deployment(1, urgent));
  CHECK(loaded.capacity().sets == 1);
  loaded.options.preempt = true;
  CHECK(loaded.capacity().sets == 4);
  Loaded mixed(node("a", 4) + high, deployment(1, urgent) + deployment(1, {.app = "low"}));
  mixed.options.preempt = true;
  CHECK(mixed.capacity().sets == 2);
}

TEST_CASE("each copy of a StatefulSet needs a volume of its own") {
  std::string state =
      two_zones() + object(
                        "apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: local}, "
                        "provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer");
  for (int i = 0; i < 3; ++i) {
    state += object(fmt::format(
        "apiVersion: v1, kind: PersistentVolume, metadata: {{name: pv-{}}}, spec: {{storageClassName: "
        "local, accessModes: [ReadWriteOnce], capacity: {{storage: 1Gi}}, hostPath: {{path: /d}}}}, "
        "status: {{phase: Available}}",
        i));
  }
  const Loaded loaded(
      state, workload("StatefulSet",
                      "replicas: 1, volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: "
                      "local, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]"));
  CHECK(loaded.capacity().sets == 3);
}

TEST_CASE("each copy of a gang finds a topology domain of its own") {
  const Shape member = {.app = "train, kueue.x-k8s.io/pod-group-name: train",
                        .metadata =
                            "annotations: {kueue.x-k8s.io/pod-group-total-count: '2', "
                            "kueue.x-k8s.io/podset-required-topology: zone}"};
  const Loaded loaded(node("a", 3, "zone: a") + node("b", 5, "zone: b"),
                      pod("rank-0", "", member, "") + pod("rank-1", "", member, ""));
  CHECK(loaded.capacity().sets == 3);
}

TEST_CASE("a question that is stopped has no answer") {
  Loaded loaded(two_zones(), deployment(1));
  std::stop_source stop;
  loaded.options.control = {.stop = stop.get_token(), .progress = [&](std::size_t sets, std::size_t) {
                              if (sets == 2) stop.request_stop();
                            }};
  CHECK_THROWS_AS(loaded.capacity(), Error);
  CHECK(loaded.cluster.pod_count() == 1);
}

TEST_CASE("free room is usable only where a typical pod fits") {
  const Loaded loaded(node("a", 3) + node("b", 5) + node("c", 4, "", "unschedulable: true") +
                      pod("web-0", "a", {.container = cpus(2)}) + pod("web-1", "b", {.container = cpus(2)}));
  const Usage answer = usage(loaded.cluster);
  REQUIRE(answer.nodes.size() == 3);
  CHECK(answer.nodes[0].cpu_milli.requested == 2000);
  CHECK(answer.nodes[0].cpu_milli.usable == 0);
  CHECK(answer.nodes[1].cpu_milli.usable == 3000);
  CHECK(answer.nodes[2].cpu_milli.usable == 0);
}

}  // namespace
}  // namespace stowage::questions_test
