#include <algorithm>
#include <array>
#include <utility>

#include "plugins/volumes/claims.h"
#include "plugins/volumes/plugins.h"

namespace stowage::plugins {
namespace volumes {
namespace {

struct TopologyLabel {
  std::string_view key;
  std::string_view fallback;  // What a node may have instead.
};
constexpr std::array<TopologyLabel, 4> kTopologyLabels{{{kBetaZoneLabel, kZoneLabel},
                                                        {kBetaRegionLabel, kRegionLabel},
                                                        {kZoneLabel, kZoneLabel},
                                                        {kRegionLabel, kRegionLabel}}};

struct VolumeTopology {
  const TopologyLabel* label;
  std::vector<Symbol> values;

  bool includes(const model::Labels& node) const {
    const Symbol* value = find_label(node, label->key);
    if (value == nullptr) value = find_label(node, label->fallback);
    return value != nullptr && std::ranges::find(values, *value) != values.end();
  }
};

class ZoneRule final : public engine::RuleWith<engine::Filter> {
 public:
  explicit ZoneRule(std::vector<VolumeTopology> topologies) : topologies_(std::move(topologies)) {}
  // It also filters, since upstream gives the same words for each node if PreFilter is disabled.
  explicit ZoneRule(std::string fault) { refusal = {engine::Refusal::Kind::unschedulable, std::move(fault)}; }

  engine::Verdict check(const engine::NodeView& node) const override {
    if (refusal) return engine::Verdict::never();
    const model::Labels& labels = node.node().labels;
    const bool fits =
        std::ranges::all_of(topologies_, [&](const auto& topology) { return topology.includes(labels); }) ||
        std::ranges::none_of(kTopologyLabels, [&](auto label) { return find_label(labels, label.key); });
    return fits ? engine::Verdict::pass() : engine::Verdict::never();
  }

  std::vector<std::string> describe(engine::Verdict /*verdict*/, const model::Node& /*node*/) const override {
    return {refusal ? refusal->message : "node(s) had no available volume zone"};
  }

  bool column_key(KeyWriter& key) const override {
    for (const VolumeTopology& topology : topologies_) key.write(topology.label->key, topology.values);
    return !refusal;
  }

 private:
  std::vector<VolumeTopology> topologies_;
};

// Why a claim may not be without a volume. Empty if it may.
std::string fault_of_unbound(const Claim& claim, const ObjectStore& objects) {
  const Symbol name = class_name(claim);
  if (name.empty()) return "PersistentVolumeClaim had no pv name and storageClass name";
  const auto* storage_class = objects.find<model::StorageClass>(name);
  if (storage_class == nullptr) return not_found_message("storageclass.storage.k8s.io", name);
  return storage_class->wait_for_first_consumer ? "" : "PersistentVolume had no name";
}

// Returns upstream's words if the claim cannot be followed to its volume.
std::string add_topologies(const ObjectName& name, const ObjectStore& objects,
                           std::vector<VolumeTopology>& topologies) {
  const auto* claim = objects.find<Claim>(name.ns, name.name);
  if (claim == nullptr) return not_found_message("persistentvolumeclaim", name.name);
  if (claim->volume_name.empty()) return fault_of_unbound(*claim, objects);
  const auto* volume = objects.find<PersistentVolume>(claim->volume_name);
  if (volume == nullptr) return not_found_message("persistentvolume", claim->volume_name);

  for (const TopologyLabel& label : kTopologyLabels) {
    const Symbol* listed = find_label(volume->labels, label.key);
    if (listed == nullptr) continue;
    std::vector<Symbol> values = split(*listed, "__");
    if (std::ranges::none_of(values, &Symbol::empty)) topologies.push_back({&label, std::move(values)});
  }
  return {};
}

class VolumeZone final : public engine::Plugin {
 public:
  void key(const engine::PodRecord& pod, const engine::Cluster& /*cluster*/, KeyWriter& key) const override {
    if (std::ranges::any_of(pod.pod->spec->volumes, names_claim)) key.write(true);
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& pod, engine::Cluster& cluster) override {
    std::vector<VolumeTopology> topologies;
    for (const model::Volume& volume : pod.pod->spec->volumes) {
      if (!names_claim(volume)) continue;
      std::string fault = add_topologies({pod.pod->ns, volume.source.id}, cluster.objects(), topologies);
      if (!fault.empty()) return std::make_unique<ZoneRule>(std::move(fault));
    }
    return topologies.empty() ? nullptr : std::make_unique<ZoneRule>(std::move(topologies));
  }
};

}  // namespace
}  // namespace volumes

engine::PluginInfo volume_zone() {
  return {.name = "VolumeZone",
          .points = engine::kPreFilter | engine::kFilter,
          .reads = engine::Reads::node_spec,
          .prepared_each_attempt = true,
          .only_for_pods_with = engine::kVolumes,
          .make = [](const model::PluginArgs&) { return std::make_unique<volumes::VolumeZone>(); }};
}

}  // namespace stowage::plugins
