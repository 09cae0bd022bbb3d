#include <doctest/doctest.h>

#include "model/policy.h"
#include "model/workload.h"
#include "tests/kube/decode/reading.h"

namespace stowage::kube {
namespace {

using testing::Reading;
using testing::sample_objects;

model::ResourceList decoded_amount(const char* name, const char* amount) {
  return {{name, *model::Quantity::parse(amount)}};
}

TEST_CASE("a pod is decoded in every field that placement reads") {
  const Reading reading(sample_objects("pod.yaml"));
  REQUIRE(reading.summary() == "Pod shop/cart");
  CHECK(reading.warnings.empty());
  const auto& pod = reading.at<model::Pod>(0);
  CHECK(pod.created == 1738315800);
  CHECK(pod.terminating);
  CHECK(pod.labels == model::Labels{{"app", "cart"}});
  CHECK(pod.annotations == model::Labels{{"scheduling.k8s.io/group-name", "carts"}});
  CHECK(*pod.controller == model::OwnerReference{"apps/v1", "ReplicaSet", "cart-1", "u1"});
  CHECK(pod.json == nullptr);
  CHECK(pod.node_name == "node-1");

  const model::PodSpec& spec = *pod.spec;
  CHECK(spec.scheduler_name == "batch");
  CHECK(spec.priority == -5);
  CHECK(spec.priority_class_name == "low");
  CHECK(spec.preemption_policy == model::PreemptionPolicy::Never);
  CHECK(spec.runtime_class_name == "kata");
  CHECK((spec.host_network && spec.has_active_deadline));
  CHECK(spec.node_selector == model::Labels{{"pool", "general"}});
  CHECK(spec.overhead == decoded_amount("cpu", "250m"));
  CHECK(spec.resources.requests == decoded_amount("cpu", "2"));
  CHECK(spec.scheduling_gates == std::vector<model::Symbol>{"example.com/quota"});
  REQUIRE(spec.resource_claims.size() == 1);
  CHECK(spec.resource_claims[0].name == "gpu");
  CHECK(spec.tolerations ==
        std::vector<model::Toleration>{{"batch", "", true, model::TaintEffect::NoSchedule}, {"tier", "web"}});
  CHECK(spec.init_containers.at(0).restart_always);
  CHECK(spec.containers.at(0) ==
        model::Container{.name = "main",
                         .image = "proxy:1",
                         .resources = {{{"cpu", model::Quantity::from_milli(500)},
                                        {"memory", model::Quantity::from_units(1000)}},
                                       decoded_amount("nvidia.com/gpu", "1")},
                         .ports = {{80, 8080, model::Protocol::UDP, "10.0.0.1"}}});

  const model::Affinity& affinity = *spec.affinity;
  CHECK(affinity.node.required->terms.at(0).match_expressions.at(0) ==
        model::Requirement{"generation", model::Operator::Gt, {"3"}});
  CHECK(affinity.pod.required.at(0) ==
        model::PodAffinityTerm{.label_selector = model::LabelSelector::from_map(pod.labels),
                               .namespace_selector = model::LabelSelector{},
                               .topology_key = "zone",
                               .match_label_keys = {"app"}});
  CHECK(affinity.pod_anti.preferred.at(0) ==
        model::PodAffinityTerm{
            .namespaces = {"ml"}, .topology_key = "host", .mismatch_label_keys = {"app"}, .weight = 7});
  CHECK(spec.topology_spread_constraints.at(0) ==
        model::TopologySpreadConstraint{
            .topology_key = "zone", .max_skew = 2, .min_domains = 3, .honor_node_taints = true});

  using Source = model::VolumeSource;
  REQUIRE(spec.volumes.size() == 3);
  CHECK(spec.volumes[0].source == Source{.type = Source::Type::PersistentVolumeClaim, .id = "data-0"});
  CHECK(spec.volumes[1].source ==
        Source{.type = Source::Type::RBD, .read_only = true, .id = "i", .pool = "rbd", .monitors = {"m1"}});
  CHECK(spec.volumes[2].claim_template->requested_storage == model::Quantity::parse("1Gi"));

  CHECK(pod.status.phase == model::PodPhase::Running);
  CHECK(pod.status.start_time == pod.created + 5);
  CHECK(pod.status.nominated_node_name == "node-2");
  CHECK((pod.status.ready && pod.status.resize_infeasible && pod.status.preempted_by_scheduler));
  CHECK(pod.status.containers == std::vector<model::ContainerStatus>{
                                     {"main", decoded_amount("cpu", "1"), decoded_amount("cpu", "750m")}});
}

TEST_CASE("a bare pod gets the defaults that need no other object") {
  const Reading reading(testing::sample_pod_json("a", R"("affinity":{"podAffinity":{}})"),
                        {.default_namespace = "ml"});
  const auto& pod = reading.at<model::Pod>(0);
  CHECK(pod.ns == "ml");
  CHECK(pod.spec->scheduler_name == "default-scheduler");
  CHECK(pod.spec->affinity == nullptr);
  CHECK(!pod.spec->priority);
  CHECK(pod.created == model::kNoTime);
}

TEST_CASE("nodes and policies are decoded") {
  const Reading reading(sample_objects("cluster.json"));
  REQUIRE(
      reading.summary() ==
      "Node node-1, Namespace shop, PodDisruptionBudget default/db, PriorityClass low, RuntimeClass kata, "
      "LimitRange default/limits, ResourceQuota default/quota");
  const auto& node = reading.at<model::Node>(0);
  CHECK(node.unschedulable);
  CHECK(node.taints == std::vector<model::Taint>{{"batch", "x", model::TaintEffect::NoExecute}});
  CHECK(model::find(node.allocatable, "pods")->units() == 110);
  CHECK(node.images ==
        std::vector<model::NodeImage>{{"db@sha256:1", 5'000'000'000}, {"db:1", 5'000'000'000}});
  CHECK(reading.at<model::Namespace>(1).labels == model::Labels{{"kubernetes.io/metadata.name", "shop"}});
  const auto& budget = reading.at<model::PodDisruptionBudget>(2);
  CHECK(budget.selector == model::LabelSelector{});
  CHECK(budget.disruptions_allowed == 2);
  CHECK(budget.disrupted_pods == std::vector<model::Symbol>{"db-0"});
  CHECK(reading.at<model::PriorityClass>(3).value == -5);
  CHECK(reading.at<model::PriorityClass>(3).global_default);
  const auto& runtime = reading.at<model::RuntimeClass>(4);
  CHECK(runtime.overhead == decoded_amount("cpu", "250m"));
  CHECK(runtime.node_selector == model::Labels{{"kata", "true"}});
  CHECK(runtime.tolerations == std::vector<model::Toleration>{{.exists = true}});
  const auto& limit = reading.at<model::LimitRange>(5).limits.at(0);
  CHECK(limit.min == decoded_amount("cpu", "1"));
  CHECK(limit.default_request == decoded_amount("cpu", "2"));
  CHECK(limit.default_limit == decoded_amount("cpu", "3"));
  CHECK(limit.max_limit_request_ratio == decoded_amount("cpu", "4"));
  CHECK(limit.max == decoded_amount("cpu", "5"));
  const auto& quota = reading.at<model::ResourceQuota>(6);
  CHECK(quota.hard == decoded_amount("pods", "10"));
  CHECK(quota.used == decoded_amount("pods", "4"));
  CHECK(quota.scopes == std::vector<model::Requirement>{{"BestEffort", model::Operator::Exists},
                                                        {"PriorityClass", model::Operator::In, {"low"}}});
}

TEST_CASE("a node's partial allocatable is not completed from its capacity") {
  const Reading reading(
      "{apiVersion: v1, kind: Node, metadata: {name: a}, "
      "status: {capacity: {cpu: 4, pods: 9}, allocatable: {cpu: 3}}}");
  CHECK(reading.at<model::Node>(0).allocatable == decoded_amount("cpu", "3"));
}

TEST_CASE("workloads, services and pod groups are decoded") {
  const Reading reading(sample_objects("workloads.yaml"), {.applied = true});
  REQUIRE(reading.manifest.entries.size() == 10);
  CHECK(reading.warnings.empty());
  const auto& set = reading.at<model::Workload>(0);
  CHECK((set.replicas == 3 && set.first_ordinal == 5 && set.generation == 4));
  CHECK(set.claim_templates.at(0).name == "data");
  CHECK(set.pod_template.spec->containers.at(0).image == "db");
  CHECK(reading.at<model::Workload>(4).selector == set.selector);
  const auto& job = reading.at<model::Workload>(5);
  CHECK((job.name.view().starts_with("train-") && job.name.view().size() == 11));
  CHECK((job.replicas == 2 && job.completions == 8 && job.indexed && !job.suspended));
  CHECK((reading.at<model::Workload>(6).replicas == 2 && reading.at<model::Workload>(6).suspended));
  CHECK(reading.at<model::Service>(7).selector == model::Labels{{"app", "db"}});
  CHECK((reading.at<model::PodGroup>(8).kind == model::Kind::PodGroup &&
         reading.at<model::PodGroup>(8).min_member == 2));
  CHECK(reading.at<model::PodGroup>(9).kind == model::Kind::VolcanoPodGroup);
}

TEST_CASE("a template's digest follows all of its content, and not how it was saved") {
  const auto digest = [](const std::string& container) {
    const Reading reading(
        "{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {template: {spec: {containers: [" +
        container + "]}}}}");
    return reading.at<model::Workload>(0).template_digest;
  };
  const std::uint64_t plain = digest("{name: a, args: [p, q], resources: {limits: {cpu: '1'}}}");
  CHECK(plain == digest("{resources: {limits: {cpu: 1}, requests: {}}, env: null, args: [p, q], name: a}"));
  CHECK(plain != digest("{name: a, args: [q, p], resources: {limits: {cpu: '1'}}}"));
  CHECK(plain != digest("{name: a, command: [p, q], resources: {limits: {cpu: '1'}}}"));
}

TEST_CASE("storage is decoded") {
  const Reading reading(sample_objects("storage.yaml"));
  REQUIRE(reading.manifest.entries.size() == 7);
  CHECK(reading.warnings.empty());
  const auto& volume = reading.at<model::PersistentVolume>(0);
  CHECK(volume.capacity == model::Quantity::parse("2Gi"));
  CHECK(volume.access_modes == (model::kReadWriteOnce | model::kReadOnlyMany));
  CHECK((volume.volume_mode == model::VolumeMode::Block &&
         volume.phase == model::PersistentVolume::Phase::Bound));
  CHECK((volume.claim_ref->ns == "shop" && volume.claim_ref->name == "data-0" &&
         volume.claim_ref->uid == "c1"));
  CHECK((volume.source.driver == "disk.example.com" && volume.source.id == "vol-1"));
  CHECK(volume.node_affinity->terms.size() == 1);
  const auto& claim = reading.at<model::PersistentVolumeClaim>(1);
  CHECK(claim.storage_class_name == model::Symbol());
  CHECK((claim.volume_name == "pv-1" && claim.access_modes == model::kReadWriteOncePod));
  CHECK((claim.phase == model::PersistentVolumeClaim::Phase::Lost && claim.annotations.size() == 1));
  CHECK(reading.at<model::StorageClass>(2).wait_for_first_consumer);
  CHECK(reading.at<model::StorageClass>(2).allowed_topologies.at(0).matches({{"zone", "b"}}));
  CHECK(reading.at<model::CSINode>(3).drivers.at(0).allocatable_count == 25);
  CHECK(!reading.at<model::CSINode>(3).drivers.at(1).allocatable_count);
  CHECK(reading.at<model::CSIDriver>(4).storage_capacity);
  CHECK(reading.at<model::CSIStorageCapacity>(5).capacity == model::Quantity::parse("9Gi"));
  CHECK(!reading.at<model::CSIStorageCapacity>(5).maximum_volume_size);
  CHECK(reading.at<model::VolumeAttachment>(6).persistent_volume_name == "pv-1");
}

TEST_CASE("environment values and last-applied annotations are never kept") {
  const Reading reading(R"(
apiVersion: v1
kind: Pod
metadata: {name: a, annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2, team: ml}}
spec: {containers: [{name: main, env: [{name: TOKEN, value: hunter2}]}]})",
                        {.keep_json = true, .keep_annotations = true});
  const auto& pod = reading.at<model::Pod>(0);
  CHECK(pod.annotations == model::Labels{{"team", "ml"}});
  CHECK(*pod.json == R"({"apiVersion":"v1","kind":"Pod","metadata":{"name":"a","annotations":{"team":"ml"}},)"
                     R"("spec":{"containers":[{"name":"main","env":[{"name":"TOKEN"}]}]}})");
}

}  // namespace
}  // namespace stowage::kube
