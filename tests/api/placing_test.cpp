#include <doctest/doctest.h>

#include "tests/api/support.h"

namespace stowage::api_test {
namespace {

// One free volume, and two pods with a claim each.
constexpr const char* kOneVolume = R"(
apiVersion: v1
kind: List
items:
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: local},
   provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, status: {phase: Available},
   spec: {storageClassName: local, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce]}}
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: first},
   spec: &claim {storageClassName: local, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: second}, spec: *claim}
- {apiVersion: v1, kind: Pod, metadata: {name: one},
   spec: {containers: [{name: c}], volumes: [{name: v, persistentVolumeClaim: {claimName: first}}]}}
- {apiVersion: v1, kind: Pod, metadata: {name: two},
   spec: {containers: [{name: c}], volumes: [{name: v, persistentVolumeClaim: {claimName: second}}]}}
)";

TEST_CASE("a placed pod is assumed until it is confirmed or forgotten") {
  Cluster cluster = two_nodes();
  cluster.put(pod("one", "4"));
  CHECK(outcome(cluster.place("uid-one")) == "one=a");
  CHECK(cluster.find_pod("uid-one")->assumed);

  SUBCASE("confirm") {
    CHECK(cluster.confirm("uid-one"));
    CHECK_FALSE(cluster.forget("uid-one"));
    CHECK(cluster.find_pod("uid-one")->node == "a");
  }
  SUBCASE("forget") {
    CHECK(cluster.forget("uid-one"));
    CHECK_FALSE(cluster.confirm("uid-one"));
    CHECK(cluster.find_pod("uid-one")->waiting);
  }
  SUBCASE("an update without a node keeps its room") {
    CHECK(cluster.put(pod("one", "3")).size() == 0);
    CHECK(cluster.find_pod("uid-one")->assumed);
    cluster.put(pod("two", "1"));
    CHECK(cluster.feasible_nodes("uid-two").size() == 2);
  }
  SUBCASE("an update with a node confirms it there") {
    cluster.put(pod("one", "4", "b"));
    CHECK_FALSE(cluster.find_pod("uid-one")->assumed);
    CHECK(cluster.pods_on("a").empty());
  }
  SUBCASE("a pod made again under its name is another pod") {
    Pod again = pod("one", "4");
    again.uid = "again";
    CHECK(outcome(cluster.place(cluster.put(again))) == "one=b");
    CHECK(cluster.forget("uid-one"));
    CHECK(cluster.find_pod("default/one")->node == "b");
  }
  CHECK(cluster.self_check().empty());
}

TEST_CASE("calls name what is wrong with a pod or a node") {
  Cluster cluster = two_nodes();
  cluster.put(pod("bound", "1", "a"));
  cluster.put(pod("one"));
  cluster.put(Pod{.name = "foreign", .scheduler_name = "other"});
  const std::string before = contents(cluster);
  CHECK(refusal([&] { cluster.place("uid-bound"); }).says("already on node a"));
  CHECK(refusal([&] { cluster.place("one"); }).says("namespace/name"));
  CHECK(refusal([&] { cluster.place(std::vector<std::string>{"uid-one", "default/one"}); }).says("twice"));
  CHECK(refusal([&] { cluster.place({.explain = "default/none"}); }).code == Error::Code::not_found);
  CHECK(refusal([&] { cluster.assume("uid-one", "z"); }).code == Error::Code::not_found);
  CHECK(refusal([&] { cluster.displace("z"); }).code == Error::Code::not_found);
  CHECK(refusal([&] { cluster.feasible_nodes("default/foreign"); }).code == Error::Code::unanswerable);
  CHECK(refusal([&] { cluster.count_copies("default/foreign", 1); }).code == Error::Code::unanswerable);
  CHECK(contents(cluster) == before);
}

TEST_CASE("forgetting a pod gives back its volume, in every copy of the cluster") {
  Cluster cluster = two_nodes();
  const Placements rows = cluster.place(cluster.put(kOneVolume));
  REQUIRE(outcome(rows) == "one=a two=unschedulable");
  CHECK(rows[0].reservations.at(0).claim == "first");
  CHECK(rows[0].reservations.at(0).volume == "disk");

  Transaction first = cluster.trial();
  Transaction second = cluster.trial();
  for (Transaction* trial : {&first, &second}) {
    trial->forget("default/one");
    CHECK(outcome(trial->place("default/two")) == "two=a");
    trial->rollback();
  }
  CHECK(cluster.feasible_nodes("default/two").empty());
  cluster.remove_pod("default/one");
  CHECK(outcome(cluster.place()) == "two=a");
}

TEST_CASE("a batch holds only those of its pods that still wait") {
  Cluster cluster = two_nodes();
  for (const char* name : {"gone", "moved", "changed"}) cluster.put(pod(name, "1", "a"));
  const Batch batch = cluster.displace("a");
  cluster.remove_pod("uid-gone");
  cluster.put(pod("stranger"));  // It gets the id of the one that went.
  cluster.assume("uid-moved", "b");
  cluster.put(pod("changed", "4"));
  CHECK(outcome(cluster.place(batch)) == "changed=a");
  CHECK(two_nodes().place(batch).size() == 0);
  CHECK(cluster.place(Batch()).all_placed());
}

TEST_CASE("a batch does not take a namesake for its pod") {
  Cluster cluster = two_nodes();
  const Batch batch = cluster.put(Pod{.name = "one"});
  cluster.remove_pod("default/one");
  cluster.put(pod("one"));
  CHECK(cluster.place(batch).size() == 0);
}

TEST_CASE("displace() leaves the pods that a drain leaves") {
  Cluster cluster = two_nodes();
  cluster.put(pod("app", "1", "a"));
  cluster.put(Pod{.name = "static", .annotations = {{"kubernetes.io/config.mirror", "x"}}, .node_name = "a"});
  cluster.put(R"(
apiVersion: v1
kind: Pod
metadata: {name: agent, ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: d, uid: d, controller: true}]}
spec: {nodeName: a, containers: [{name: c}]})");
  CHECK(cluster.displace("a").size() == 1);
  CHECK(cluster.pods_on("a").size() == 2);
  CHECK(cluster.find_pod("uid-app")->waiting);
}

TEST_CASE("copies of a running daemon pod count only on its own node") {
  Cluster cluster = two_nodes();
  cluster.put(R"(
apiVersion: v1
kind: Pod
metadata: {name: agent, uid: agent, ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: d, uid: d, controller: true}]}
spec:
  nodeName: b
  containers: [{name: c, resources: {requests: {cpu: 1}}}]
  affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
    {matchFields: [{key: metadata.name, operator: In, values: [b]}]}]}}})");
  CHECK(cluster.count_copies("default/agent", 100) == 3);
}

TEST_CASE("each kind of preemption") {
  Cluster cluster = two_nodes();
  cluster.put(pod("low", "4", "a", 1));
  cluster.put(pod("high", "4", "b", 9));
  const Batch batch = cluster.put(pod("urgent", "4", {}, 5));
  const auto check = [&](Preemption preemption, std::string_view expected, std::size_t pods,
                         std::string_view nominee) {
    const Placements rows = cluster.place(batch, {.preemption = preemption});
    CHECK(outcome(rows) == expected);
    CHECK(rows[0].victims.at(0).uid == "uid-low");
    CHECK(cluster.pod_count() == pods);
    CHECK(cluster.find_pod("uid-urgent")->nominated_node == nominee);
  };
  check(Preemption::report, "urgent=unschedulable", 3, "");
  check(Preemption::nominate, "urgent=unschedulable", 3, "a");
  cluster.put(pod("urgent", "4", {}, 5));
  CHECK(cluster.find_pod("uid-urgent")->nominated_node == "a");
  cluster.nominate("uid-urgent", "");
  check(Preemption::evict, "urgent=a", 2, "");
}

TEST_CASE("questions change nothing") {
  Cluster cluster = two_nodes();
  cluster.put(pod("low", "4", "a"));
  cluster.put(pod("one", "1", {}, 5));
  const std::string before = contents(cluster);

  CHECK(cluster.feasible_nodes("uid-one") == std::vector<std::string>{"b"});
  CHECK(cluster.count_copies("uid-one", 100) == 4);
  CHECK(cluster.count_copies("uid-one", 3) == 3);
  CHECK(cluster.count_copies("uid-low", 100) == 1);
  const Explanation explanation = cluster.explain("uid-one");
  CHECK(explanation.node == "b");
  CHECK(explanation.nodes.at(0).failures.at(0).reasons.at(0) == "Insufficient cpu");
  CHECK(explanation.nodes.at(1).feasible);
  CHECK(contents(cluster) == before);
  CHECK(cluster.place({.explain = "uid-low"}).explanation()->message == "not tried: it is already on node a");
}

TEST_CASE("a gang is placed whole or not at all") {
  Cluster cluster = two_nodes();
  for (const char* name : {"one", "two", "three"}) {
    Pod member = pod(name, "3");
    member.labels = {{"kueue.x-k8s.io/pod-group-name", "train"}};
    member.annotations = {{"kueue.x-k8s.io/pod-group-total-count", "3"}};
    cluster.put(member);
  }
  CHECK(cluster.place().count(Status::unschedulable) == 3);
  cluster.put(node("c"));
  CHECK(cluster.explain("uid-two").node == "b");
  CHECK(outcome(cluster.place()) == "one=a two=b three=c");
}

TEST_CASE("a Control ends a call early") {
  Cluster cluster = two_nodes();
  cluster.load(Input::from_bytes(R"(
apiVersion: batch/v1
kind: Job
metadata: {name: many}
spec: {parallelism: 3000, template: {spec: {restartPolicy: Never, containers: [{name: c}]}}})",
                                 Input::Role::apply));
  std::stop_source source;
  Control control;
  SUBCASE("by its deadline") { control.deadline = std::chrono::steady_clock::now(); }
  SUBCASE("by its token, midway") {
    control.stop = source.get_token();
    control.progress = [&](std::size_t attempts, std::size_t pods) {
      CHECK(pods == 3000);
      if (attempts > 0) source.request_stop();
    };
  }
  const Placements rows = cluster.place({.control = control});
  CHECK(rows.stopped());
  CHECK(rows.count(Status::untried) > 0);
  CHECK(cluster.pods_on("a").size() + cluster.pods_on("b").size() == rows.count(Status::placed));
  CHECK(refusal([&] {
          cluster.count_copies(rows[0].pod.str(), 10, {.deadline = std::chrono::steady_clock::now()});
        }).code == Error::Code::unanswerable);
}

TEST_CASE("an exception from a progress callback leaves no pod placed") {
  Cluster cluster = two_nodes();
  for (int i = 0; i < 200; ++i) cluster.put(pod("small-" + std::to_string(i), "10m"));
  const std::string before = contents(cluster);
  const auto gives_up = [](std::size_t attempts, std::size_t) {
    if (attempts > 0) throw std::runtime_error("enough");
  };
  CHECK_THROWS_WITH(cluster.place({.control = {.progress = gives_up}}), "enough");
  CHECK(contents(cluster) == before);
  CHECK(cluster.place({.control = {.progress = [](auto, auto) {}}}).all_placed());
  CHECK(cluster.pods_on("a").size() + cluster.pods_on("b").size() == 200);
}

TEST_CASE("copies of a waiting gang member are counted one by one") {
  Cluster cluster = two_nodes();
  Pod member = pod("member");
  SUBCASE("with its minimum in an annotation") {
    member.labels = {{"kueue.x-k8s.io/pod-group-name", "train"}};
    member.annotations = {{"kueue.x-k8s.io/pod-group-total-count", "4"},
                          {"kueue.x-k8s.io/podset-required-topology", "kubernetes.io/hostname"}};
  }
  SUBCASE("with its minimum in a PodGroup") {
    member.labels = {{"scheduling.x-k8s.io/pod-group", "train"}};
    cluster.put(
        "{apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup, metadata: {name: train}, spec: "
        "{minMember: 4}}");
  }
  cluster.put(member);
  CHECK(cluster.count_copies("uid-member", 100) == 8);
  CHECK(outcome(cluster.place()) == "member=unschedulable");
}

TEST_CASE("a progress callback that calls the cluster is refused, and does not hang") {
  Cluster cluster = two_nodes();
  cluster.put(pod("one"));
  const auto calls_back = [](Session& session) {
    return refusal([&] {
      session.place({.control = {.progress = [&](auto, auto) { session.remove_pod("uid-one"); }}});
    });
  };
  CHECK(calls_back(cluster).code == Error::Code::conflict);
  Transaction trial = cluster.trial();
  CHECK(calls_back(trial).code == Error::Code::conflict);
  CHECK(outcome(cluster.place()) == "one=a");
}

TEST_CASE("options reach the engine") {
  Cluster cluster = two_nodes({.adopt = {"other"}});
  CHECK(cluster.handles("other"));
  CHECK_FALSE(cluster.handles("third"));
  CHECK(refusal([] { Cluster({.threads = -1}); }).code == Error::Code::invalid_input);
  CHECK(refusal([] {
          Cluster({.configuration = "kind: Pod", .configuration_name = "my.yaml"});
        }).says("my.yaml"));
}

}  // namespace
}  // namespace stowage::api_test
