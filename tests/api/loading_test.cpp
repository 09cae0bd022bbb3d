#include "api/session/loading.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "api/session/access.h"
#include "tests/api/support.h"

namespace stowage::api_test {
namespace {

std::string manifest(std::string_view api_version, std::string_view kind, std::string_view metadata,
                     std::string_view rest) {
  return fmt::format("---\n{{apiVersion: {}, kind: {}, metadata: {{{}}}, {}}}\n", api_version, kind, metadata,
                     rest);
}

std::string spec_with(std::string_view more) {
  return fmt::format("spec: {{containers: [{{name: c, resources: {{limits: {{cpu: 3}}}}}}], {}}}", more);
}

std::string pod_manifest(std::string_view metadata, std::string_view spec = "") {
  return manifest("v1", "Pod", metadata, spec_with(spec));
}

std::string workload_manifest(std::string_view kind, std::string_view metadata, std::string_view more) {
  return manifest("apps/v1", kind, metadata,
                  fmt::format("spec: {{selector: {{matchLabels: {{app: web}}}}, "
                              "template: {{metadata: {{labels: {{app: web}}}}, {}}}, {}}}",
                              spec_with(""), more));
}

std::string owner(std::string_view kind, std::string_view name) {
  return fmt::format(
      "ownerReferences: [{{apiVersion: apps/v1, kind: {}, name: {}, uid: o, controller: true}}]", kind, name);
}

TEST_CASE("the state's pods come first, and only applied workloads make pods") {
  Cluster cluster = two_nodes();
  const Batch batch = load_both(
      cluster, pod_manifest("name: old") + workload_manifest("StatefulSet", "name: idle", "replicas: 5"),
      workload_manifest("StatefulSet", "name: web", "replicas: 2"));
  const Placements rows = cluster.place(batch);
  CHECK(outcome(rows) == "old=a web-0=b web-1=unschedulable");
  CHECK_FALSE(rows[0].applied);
  CHECK(rows[1].applied);
  CHECK(rows[1].workload_kind == "StatefulSet");
}

TEST_CASE("a pod of the state is admitted unless it has a UID") {
  Cluster cluster = two_nodes();
  const Batch batch = load_both(cluster,
                                pod_manifest("name: raw", "priorityClassName: none") +
                                    pod_manifest("name: stored, uid: s", "priorityClassName: none"),
                                pod_manifest("name: new, uid: x", "priorityClassName: none"));
  const Placements rows = cluster.place(batch, {.explain = "default/raw"});
  CHECK(outcome(rows) == "stored=a raw=rejected new=rejected");
  CHECK(rows.explanation()->status == Status::rejected);
  CHECK(rows.explanation()->message.find("no PriorityClass with name none was found") != std::string::npos);
  CHECK(cluster.pod_count() == 1);
}

TEST_CASE("objects of one role may come in any order") {
  Cluster cluster = two_nodes();
  load_both(cluster, "",
            pod_manifest("name: one", "priorityClassName: high") +
                manifest("scheduling.k8s.io/v1", "PriorityClass", "name: high", "value: 7"));
  CHECK(cluster.find_pod("default/one")->priority == 7);
}

TEST_CASE("an applied pod replaces its namesake, whatever its UID") {
  Cluster cluster = two_nodes();
  const Batch batch = load_both(cluster, pod_manifest("name: one, uid: old", "nodeName: b"),
                                pod_manifest("name: one") + pod_manifest("name: one"));
  CHECK(outcome(cluster.place(batch)) == "one=a");
  CHECK(cluster.pod_count() == 1);
  CHECK(batch.warnings().back() == "Pod default/one is applied more than once; the last one counts");
}

TEST_CASE("an applied Deployment replaces the pods of its ReplicaSets") {
  Cluster cluster = two_nodes();
  const std::string state =
      workload_manifest("ReplicaSet", "name: web-old, uid: o, " + owner("Deployment", "web"), "") +
      pod_manifest("name: running, " + owner("ReplicaSet", "web-old"), "nodeName: a") +
      pod_manifest("name: pending, " + owner("ReplicaSet", "web-old"));
  const Placements rows =
      cluster.place(load_both(cluster, state, workload_manifest("Deployment", "name: web", "replicas: 2")));
  CHECK(rows.count(Status::placed) == 2);
  CHECK(cluster.pod_count() == 2);
  CHECK(rows[0].workload_kind == "Deployment");
  CHECK(rows[0].workload_name == "web");
  CHECK_FALSE(cluster.remove("ReplicaSet", "default", "web-old"));
}

TEST_CASE("no pod is made twice when a dump is applied") {
  const std::string controllers =
      workload_manifest("Deployment", "name: web", "replicas: 2") +
      workload_manifest("ReplicaSet", "name: web-x, " + owner("Deployment", "web"), "replicas: 2");
  Cluster cluster = two_nodes();
  SUBCASE("with its ReplicaSet") { CHECK(load_both(cluster, "", controllers).size() == 2); }
  SUBCASE("with its pods too") {
    CHECK(load_both(cluster, "", controllers + pod_manifest("name: own, " + owner("ReplicaSet", "web-x")))
              .size() == 1);
  }
  SUBCASE("twice") { CHECK(load_both(cluster, "", controllers + controllers).size() == 2); }
}

TEST_CASE("a DaemonSet sees the nodes of the cluster and of the same call") {
  Cluster cluster = two_nodes();
  const std::string more = manifest("v1", "Node", "name: c", "status: {allocatable: {cpu: 4, pods: 9}}");
  const Placements rows =
      cluster.place(load_both(cluster, more + more, workload_manifest("DaemonSet", "name: agent", "")));
  CHECK(rows.count(Status::placed) == 3);
  CHECK(rows[2].node == "c");
}

TEST_CASE("quotas count the state, give back what is replaced, and remember earlier calls") {
  Cluster cluster = two_nodes();
  const std::string state = manifest("v1", "ResourceQuota", "name: q", "spec: {hard: {pods: 2}}") +
                            pod_manifest("name: other", "nodeName: a") +
                            pod_manifest("name: web-0, " + owner("StatefulSet", "web"), "nodeName: b");
  const Batch batch = load_both(cluster, state, workload_manifest("StatefulSet", "name: web", "replicas: 2"));
  CHECK(outcome(cluster.place(batch)) == "web-0=b web-1=rejected");
  CHECK(outcome(cluster.place(load_both(cluster, "", pod_manifest("name: late")))) == "late=rejected");
}

TEST_CASE("applying a bound claim again keeps its volume") {
  Cluster cluster = two_nodes();
  const std::string size = "accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}";
  const std::string state =
      manifest("v1", "PersistentVolume", "name: disk", "spec: {capacity: {storage: 1Gi}}") +
      manifest("v1", "PersistentVolumeClaim",
               "name: data, annotations: {pv.kubernetes.io/bind-completed: 'yes'}",
               "spec: {volumeName: disk, " + size + "}, status: {phase: Bound}");
  const std::string applied =
      manifest("v1", "PersistentVolumeClaim", "name: data", "spec: {" + size + "}") +
      pod_manifest("name: db", "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]");
  CHECK(outcome(cluster.place(load_both(cluster, state, applied))) == "db=a");
}

TEST_CASE("a refused change leaves the cluster as it was") {
  Cluster cluster = two_nodes();
  cluster.put(pod("one"));
  const std::string before = contents(cluster);
  const std::string good = manifest("v1", "Node", "name: c", "spec: {}") + pod_manifest("name: two");

  const Refusal malformed =
      refusal([&] { cluster.put(good + pod_manifest("name: bad", "overhead: {cpu: lots}")); });
  CHECK(malformed.code == Error::Code::invalid_input);
  CHECK(malformed.says("Pod default/bad: spec.overhead.cpu"));
  CHECK(refusal([&] { cluster.put(good + pod_manifest("name: bad", "priorityClassName: none")); }).code ==
        Error::Code::rejected);
  CHECK(refusal([&] { cluster.put(node("c", "many")); }).code == Error::Code::invalid_input);
  CHECK(refusal([&] { cluster.put(Pod{}); }).code == Error::Code::invalid_input);

  const Refusal excess = refusal([&] {
    load_both(cluster, good,
              workload_manifest("Deployment", "name: x", "replicas: 6000000") +
                  workload_manifest("Deployment", "name: z", "replicas: 6000000"));
  });
  CHECK(excess.says("Deployment default/z"));
  CHECK(excess.says("10,000,000 pods"));
  CHECK(refusal([&] {
          load_both(cluster, workload_manifest("Deployment", "name: x", "replicas: 11000000"),
                    workload_manifest("Deployment", "name: x", "paused: false"));
        }).says("10,000,000 pods"));
  CHECK(contents(cluster) == before);
}

TEST_CASE("the limit on nodes covers those that the cluster has, and not their updates") {
  Cluster cluster = two_nodes();
  const auto add = [&](std::string_view name) {
    const std::string text = manifest("v1", "Node", fmt::format("name: {}", name), "spec: {}");
    const Input input = Input::from_bytes(text);
    const api::Call call(cluster, api::Intent::change);
    api::add_objects(call.replica(), api::read_inputs(call.setup(), {&input, 1}, {}), {.nodes = 2});
  };
  CHECK_FALSE(refusal([&] { add("a"); }).code);
  CHECK(refusal([&] { add("c"); }).says("limit of 2 nodes"));
}

TEST_CASE("every field of the plain structs counts") {
  Cluster cluster = two_nodes();
  cluster.put(Node{.name = "cordoned", .allocatable = {{"example.com/gpu", "1"}}, .unschedulable = true});
  cluster.put(Node{.name = "gpu",
                   .labels = {{"pool", "ml"}},
                   .allocatable = {{"example.com/gpu", "1"}},
                   .taints = {{"only", "ml"}}});
  cluster.put(
      Pod{.name = "intolerant", .requests = {{"example.com/gpu", "1"}}, .tolerations = {{"only", "web"}}});
  cluster.put(Pod{.name = "tolerant",
                  .annotations = {{"note", "a \"quote\"\n"}},
                  .node_selector = {{"pool", "ml"}},
                  .tolerations = {{"only"}},
                  .priority = 3});
  cluster.put(Pod{.ns = "x", .name = "foreign", .scheduler_name = "other"});
  CHECK(outcome(cluster.place()) == "intolerant=unschedulable tolerant=gpu foreign=skipped");
  CHECK(cluster.find_pod("default/tolerant")->priority == 3);
}

TEST_CASE("remove() takes a kind with or without its group") {
  Cluster cluster = two_nodes();
  cluster.put(manifest("scheduling.volcano.sh/v1beta1", "PodGroup", "name: g", "spec: {minMember: 1}"));
  CHECK(refusal([&] { cluster.remove("PodGroup", "", "g"); }).says("several groups"));
  CHECK(refusal([&] { cluster.remove("node", "", "a"); }).code == Error::Code::invalid_input);
  CHECK_FALSE(cluster.remove("PodGroup.scheduling.x-k8s.io", "", "g"));
  CHECK(cluster.remove("PodGroup.scheduling.volcano.sh", "", "g"));
  CHECK(cluster.remove("Node", "ignored", "a"));
  CHECK(cluster.nodes() == std::vector<std::string>{"b"});
}

}  // namespace
}  // namespace stowage::api_test
