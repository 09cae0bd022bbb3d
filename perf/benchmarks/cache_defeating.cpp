// Batches that give a cache little to reuse. None may be slower with the cache than without.

#include <fmt/core.h>

#include "perf/benchmarks/placing.h"

namespace stowage::perf {
namespace {

constexpr std::size_t kHostileNodes = 5'000;

Scenario idle_cluster() { return make_scenario(Shape::basic, {.nodes = kHostileNodes, .pods = 0}); }

std::shared_ptr<model::Pod> numbered_pod(std::int64_t index, model::ResourceList requests) {
  return make_pod(fmt::format("pod-{:07}", index), "app", std::move(requests));
}

// Each size comes back only after all the others.
Scenario interleaved_request_sizes() {
  constexpr std::int64_t kSizes = 2'000;
  Scenario scenario = idle_cluster();
  for (std::int64_t index = 0; index < 3 * kSizes; ++index) {
    const std::int64_t size = index % kSizes;
    scenario.waiting.push_back(
        numbered_pod(index, cpu_and_memory(50 + size, (128 + size * 7 % kSizes) * kMiB)));
  }
  return scenario;
}

Scenario many_zones(Shape shape) { return make_scenario(shape, {.pods = 1'000, .zones = 100}); }

// The weighted sums no longer fit in a byte.
void use_custom_weights(model::Profile& profile) {
  std::int64_t weight = 7;
  for (model::WeightedPlugin& plugin : profile.score) plugin.weight = weight += 6;
  profile.args.fit.resources = {{"cpu", 3}, {"memory", 7}};
}

Scenario a_resource_name_for_each_node() {
  Scenario scenario = idle_cluster();
  for (std::size_t index = 0; index < kHostileNodes; ++index) {
    const model::Resource device{model::Symbol(fmt::format("example.com/device-{}", index)),
                                 model::Quantity::from_units(1)};
    auto node = std::make_shared<model::Node>(*scenario.nodes[index]);
    node->allocatable.push_back(device);
    node->taints.clear();
    scenario.nodes[index] = std::move(node);
    scenario.waiting.push_back(numbered_pod(static_cast<std::int64_t>(index), {device}));
  }
  return scenario;
}

Scenario a_claim_for_each_pod() {
  const model::Symbol driver = "disk.example.com";
  Scenario scenario = idle_cluster();
  for (const model::NodeRef& node : scenario.nodes) {
    auto csi_node = std::make_shared<model::CSINode>();
    csi_node->name = node->name;
    csi_node->drivers = {{driver, 39}};
    scenario.objects.push_back(std::move(csi_node));
  }
  for (std::int64_t index = 0; index < 500; ++index) {
    auto claim = std::make_shared<model::PersistentVolumeClaim>();
    auto volume = std::make_shared<model::PersistentVolume>();
    claim->ns = "default";
    claim->name = model::Symbol(fmt::format("claim-{}", index));
    claim->annotations = {{"pv.kubernetes.io/bind-completed", "yes"}};
    claim->phase = model::PersistentVolumeClaim::Phase::Bound;
    claim->volume_name = volume->name = model::Symbol(fmt::format("volume-{}", index));
    claim->access_modes = volume->access_modes = model::kReadWriteOnce;
    volume->phase = model::PersistentVolume::Phase::Bound;
    volume->claim_ref = {.ns = claim->ns, .name = claim->name};
    volume->source = {.type = model::VolumeSource::Type::CSI, .id = volume->name, .driver = driver};
    const model::Requirement zone{
        kZoneLabel, model::Operator::In, {model::Symbol(fmt::format("zone-{}", index % 3))}};
    volume->node_affinity = model::NodeSelector{{{.match_expressions = {zone}}}};

    auto pod = numbered_pod(index, cpu_and_memory(250, 512 * kMiB));
    pod->spec.edit().volumes = {
        {"data", {.type = model::VolumeSource::Type::PersistentVolumeClaim, .id = claim->name}}};
    scenario.waiting.push_back(std::move(pod));
    scenario.objects.insert(scenario.objects.end(), {claim, volume});
  }
  return scenario;
}

// Only one node in a hundred has a free slot.
Scenario full_cluster() {
  Scenario scenario = make_scenario(Shape::production, {.nodes = kHostileNodes, .pods = 500});
  for (std::size_t index = 0; index < kHostileNodes; ++index) {
    auto node = std::make_shared<model::Node>(*scenario.nodes[index]);
    model::entry(node->allocatable, "pods") = model::Quantity::from_units(index % 100 == 0 ? 3 : 2);
    scenario.nodes[index] = std::move(node);
  }
  return scenario;
}

const Registration kCacheDefeatingBenchmarks([] {
  add_with_and_without_cache("defeating/request_sizes", interleaved_request_sizes);
  add_with_and_without_cache("defeating/100_zones_deployment", [] { return many_zones(Shape::deployment); });
  add_with_and_without_cache("defeating/100_zones_production", [] { return many_zones(Shape::production); });
  add_with_and_without_cache("defeating/custom_weights",
                             [] { return make_scenario(Shape::production, {.pods = 1'000}); },
                             {.configure = use_custom_weights});
  add_with_and_without_cache("defeating/extended_resources", a_resource_name_for_each_node);
  add_with_and_without_cache("defeating/claim_for_each_pod", a_claim_for_each_pod);
  add_with_and_without_cache("defeating/full_cluster", full_cluster, {}, Expect::most_fail);
});

}  // namespace
}  // namespace stowage::perf
