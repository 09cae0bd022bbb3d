#include "controllers/workloads/expansion.h"

#include <doctest/doctest.h>

#include <set>

#include "controllers/workloads/ownership.h"
#include "model/names.h"
#include "tests/support/builders.h"

namespace stowage::testing {
namespace {

model::Workload web_workload(model::Kind kind, std::optional<std::int32_t> replicas = {}) {
  model::Workload workload(kind);
  workload.ns = "shop";
  workload.name = "web";
  workload.replicas = replicas;
  workload.selector = selector("app", "web");
  workload.pod_template = TestPod("").label("app", "web").cpu("1").pod;
  return workload;
}

std::string label_text(const model::Object& object, const Symbol& key) {
  const Symbol* value = find(object.labels, key);
  return value != nullptr ? value->str() : "<none>";
}

TEST_CASE("a Deployment makes a ReplicaSet, whose pods share one spec") {
  const model::Workload deployment = web_workload(model::Kind::Deployment, 3);
  const controllers::Expansion made = controllers::expand(deployment, {});
  REQUIRE(made.objects.size() == 1);
  REQUIRE(made.pods.size() == 3);
  const auto& replica_set = static_cast<const model::Workload&>(*made.objects[0]);
  const model::Pod& pod = *made.pods[2];
  CHECK(replica_set.kind == model::Kind::ReplicaSet);
  CHECK(replica_set.name.str() == "web-" + label_text(pod, "pod-template-hash"));
  CHECK(model::matches(replica_set.selector, pod.labels));
  CHECK(!model::matches(replica_set.selector, deployment.pod_template.labels));
  CHECK(pod.ns == "shop");
  CHECK(pod.controller->name == replica_set.name);
  CHECK(&*pod.spec == &*made.pods[0]->spec);
}

TEST_CASE("a pod's Deployment is found with or without its ReplicaSet") {
  const model::Workload deployment = web_workload(model::Kind::Deployment);
  const controllers::Expansion made = controllers::expand(deployment, {});
  const controllers::WorkloadName expected{model::Kind::Deployment, "shop", "web"};
  controllers::WorkloadSet applied;
  applied.add(deployment);
  model::ObjectStore objects;
  CHECK(controllers::top_workload(*made.pods[0], objects) == expected);
  CHECK(applied.controls(*made.pods[0], objects));
  objects.put(made.objects[0]);
  CHECK(controllers::top_workload(*made.pods[0], objects) == expected);
  CHECK(applied.controls(*made.objects[0], objects));
  CHECK(!applied.controls(TestPod("web").ns("shop").owner(model::Kind::StatefulSet, "web").pod, objects));
}

TEST_CASE("a pod's CronJob is found without its Job") {
  const controllers::Expansion made = controllers::expand(web_workload(model::Kind::CronJob), {});
  CHECK(controllers::top_workload(*made.pods.at(0), {}) ==
        controllers::WorkloadName{model::Kind::CronJob, "shop", "web"});
}

TEST_CASE("a StatefulSet numbers its pods and gives each its claims") {
  model::Workload stateful_set = web_workload(model::Kind::StatefulSet, 2);
  stateful_set.first_ordinal = 5;
  stateful_set.claim_templates.emplace_back().name = "data";
  stateful_set.pod_template.spec.edit().volumes = {{.name = "data"}, {.name = "shared"}};
  const controllers::Expansion made = controllers::expand(stateful_set, {});
  REQUIRE(made.pods.size() == 2);
  const model::Pod& pod = *made.pods[1];
  CHECK(pod.name == "web-6");
  CHECK(label_text(pod, "apps.kubernetes.io/pod-index") == "6");
  CHECK(made.objects.at(1)->full_name() == "shop/data-web-6");
  REQUIRE(pod.spec->volumes.size() == 2);
  CHECK(pod.spec->volumes[0].source.id == "data-web-6");
  CHECK(pod.spec->volumes[1].name == "shared");
}

TEST_CASE("a Job runs as many pods as both its parallelism and its completions allow") {
  struct Row {
    std::optional<std::int32_t> parallelism, completions;
    bool suspended;
    std::size_t pods;
  };
  const Row rows[] = {{{}, {}, false, 1}, {4, {}, false, 4}, {4, 2, false, 2},
                      {{}, 9, false, 1},  {0, 9, false, 0},  {4, 9, true, 0}};
  for (const model::Kind kind : {model::Kind::Job, model::Kind::CronJob}) {
    for (const Row& row : rows) {
      model::Workload job = web_workload(kind, row.parallelism);
      job.completions = row.completions;
      job.suspended = row.suspended;
      CHECK(controllers::expand(job, {}).pods.size() == row.pods);
      CHECK(controllers::count_pods(job, {}) == row.pods);
    }
  }
}

TEST_CASE("a DaemonSet pins a pod to each node that it selects and tolerates") {
  model::Workload daemon_set = web_workload(model::Kind::DaemonSet);
  daemon_set.pod_template = TestPod("").require_node(node_term({not_in("skip", {"yes"})})).cpu("99").pod;
  const TestNode plain("plain");
  const TestNode cordoned = TestNode("cordoned").unschedulable().taint("node.kubernetes.io/unschedulable");
  const TestNode tainted = TestNode("tainted").taint("gpu");
  const TestNode skipped = TestNode("skipped").label("skip", "yes");
  const model::Node* const nodes[] = {&plain.node, &tainted.node, &skipped.node, &cordoned.node};

  const controllers::Expansion made = controllers::expand(daemon_set, nodes);
  CHECK(controllers::count_pods(daemon_set, nodes) == 2);
  REQUIRE(made.pods.size() == 2);
  CHECK(made.pods[1]->spec->affinity->node.required == model::NodeSelector{{node_named("cordoned")}});
  CHECK(made.pods[1]->node_name.empty());
  CHECK(controllers::daemon_pod(daemon_set, tainted.node) == nullptr);
  CHECK(controllers::daemon_pod(daemon_set, plain.node)->name == "web-plain");
}

TEST_CASE("an ephemeral volume's claim belongs to its pod") {
  TestPod pod = TestPod("p").claim("existing");
  pod.spec().volumes.push_back({"scratch",
                                {.type = model::VolumeSource::Type::Ephemeral},
                                std::make_shared<model::PersistentVolumeClaim>()});
  const auto claims = controllers::ephemeral_claims(pod.pod);
  REQUIRE(claims.size() == 1);
  CHECK(claims[0]->full_name() == "default/p-scratch");
  CHECK(claims[0]->controller->name == "p");
}

TEST_CASE("generated names do not repeat and are at most 63 long") {
  std::set<Symbol> names;
  for (std::uint64_t serial = 0; serial < 20'000; ++serial)
    names.insert(model::generate_name("web-", serial));
  CHECK(names.size() == 20'000);
  CHECK(model::generate_name(std::string(100, 'a'), 0).view().size() == 63);
}

}  // namespace
}  // namespace stowage::testing
