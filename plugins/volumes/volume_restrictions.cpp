#include <algorithm>
#include <utility>

#include "plugins/volumes/names_by_node.h"
#include "plugins/volumes/plugins.h"

namespace stowage::plugins {
namespace volumes {
namespace {

// Whether it is an inline volume that two pods on a node may be unable to share.
bool is_disk(const model::Volume& volume) {
  const SourceType type = volume.source.type;
  return type == SourceType::AWSElasticBlockStore || type == SourceType::GCEPersistentDisk ||
         type == SourceType::ISCSI || type == SourceType::RBD;
}

bool disks_clash(const model::VolumeSource& a, const model::VolumeSource& b) {
  if (a.type != b.type || a.id != b.id) return false;
  if (a.type == SourceType::AWSElasticBlockStore) return true;
  if (a.read_only && b.read_only) return false;
  return a.type != SourceType::RBD ||
         (a.pool == b.pool && std::ranges::find_first_of(a.monitors, b.monitors) != a.monitors.end());
}

// What a pod will not share.
struct Exclusive {
  std::vector<model::VolumeSource> disks;
  std::vector<Symbol> claims;  // Those with the access mode ReadWriteOncePod.
  std::int64_t claims_in_use = 0;
};

class RestrictionsRule final : public engine::RuleWith<engine::Filter> {
 public:
  RestrictionsRule(Exclusive exclusive, const model::Release& release)
      : exclusive_(std::move(exclusive)), release_(release) {}

  engine::Verdict check(const engine::NodeView& node) const override {
    if (has_disk_conflict(node.pods)) return engine::Verdict::unschedulable(kDiskConflict);
    if (exclusive_.claims_in_use + claim_uses(node.added) - claim_uses(node.removed) > 0) {
      return engine::Verdict::unschedulable(kClaimInUse);
    }
    return engine::Verdict::pass();
  }

  std::vector<std::string> describe(engine::Verdict verdict, const model::Node& /*node*/) const override {
    if (verdict.reasons == kDiskConflict) return {"node(s) had no available disk"};
    if (release_.says_node_has_pod_using_claim) {
      return {"node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod access mode"};
    }
    return {
        "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use "
        "by another pod"};
  }

  engine::EvictionEffect effect_of_evicting_below(std::int32_t /*priority*/) const override {
    return engine::EvictionEffect::only_helps;
  }

  bool column_key(KeyWriter& key) const override {
    key.write(exclusive_.claims, exclusive_.claims_in_use);
    for (const model::VolumeSource& disk : exclusive_.disks) {
      key.write(disk.type, disk.id, disk.read_only, disk.pool, disk.monitors);
    }
    return true;
  }

 private:
  static constexpr std::uint64_t kDiskConflict = 1;
  static constexpr std::uint64_t kClaimInUse = 2;

  bool has_disk_conflict(engine::NodeView::Pods pods) const {
    for (const model::VolumeSource& disk : exclusive_.disks) {
      for (const engine::PodRecord* pod : pods) {
        for (const model::Volume& volume : pod->pod->spec->volumes) {
          if (disks_clash(disk, volume.source)) return true;
        }
      }
    }
    return false;
  }

  // Upstream compares only the names here, whatever the pods' namespace.
  std::int64_t claim_uses(engine::NodeView::Pods pods) const {
    std::int64_t uses = 0;
    for (const engine::PodRecord* pod : pods) {
      for (const model::Volume& volume : pod->pod->spec->volumes) {
        if (names_claim(volume)) uses += std::ranges::count(exclusive_.claims, volume.source.id);
      }
    }
    return uses;
  }

  Exclusive exclusive_;
  const model::Release& release_;
};

// The claims and disks that the pods on live nodes use. A disk is entered without a namespace.
class VolumesInUse {
 public:
  void catch_up(const Cluster& cluster) {
    if (const auto changed = changed_nodes_.advance(cluster, cluster.volumes_journal())) {
      for (const NodeIndex node : *changed) read(cluster.node(node));
      return;
    }
    names_.reset(cluster.nodes().size());
    for (const engine::NodeRecord* node : cluster.nodes()) read(*node);
  }

  bool has_claim(const Symbol& ns, const Symbol& name) const { return names_.contains({ns, name}); }
  // True also for a nominee's disk, and for one of another type with the same id.
  bool may_have_disk(const model::VolumeSource& disk) const { return names_.contains({{}, disk.id}); }

 private:
  void read(const engine::NodeRecord& node) {
    std::vector<ObjectName> names;
    const auto add = [&](const engine::PodRecord* pod) {
      for (const model::Volume& volume : pod->pod->spec->volumes) {
        if (is_disk(volume)) names.push_back({{}, volume.source.id});
        if (names_claim(volume) && pod->node != nullptr) names.push_back({pod->pod->ns, volume.source.id});
      }
    };
    if (node.live) {
      std::ranges::for_each(node.pods_with_volumes, add);
      std::ranges::for_each(node.nominees, add);
    }
    names_.set(node.index, std::move(names));
  }

  JournalReader changed_nodes_;
  NamesByNode names_;
};

class VolumeRestrictions final : public engine::Plugin {
 public:
  void key(const engine::PodRecord& pod, const Cluster& /*cluster*/, KeyWriter& key) const override {
    const auto matters = [](const model::Volume& volume) { return is_disk(volume) || names_claim(volume); };
    if (std::ranges::any_of(pod.pod->spec->volumes, matters)) key.write(true);
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& record, Cluster& cluster) override {
    const Pod& pod = *record.pod;
    Exclusive exclusive;
    for (const model::Volume& volume : pod.spec->volumes) {
      if (is_disk(volume)) exclusive.disks.push_back(volume.source);
      if (!names_claim(volume)) continue;
      const auto* claim = cluster.objects().find<Claim>(pod.ns, volume.source.id);
      if (claim == nullptr) return refuse(not_found_message("persistentvolumeclaim", volume.source.id));
      if ((claim->access_modes & model::kReadWriteOncePod) != 0 &&
          std::ranges::count(exclusive.claims, claim->name) == 0) {
        exclusive.claims.push_back(claim->name);
      }
    }
    if (exclusive.disks.empty() && exclusive.claims.empty()) return nullptr;

    in_use_.catch_up(cluster);
    exclusive.claims_in_use = std::ranges::count_if(
        exclusive.claims, [&](const Symbol& name) { return in_use_.has_claim(pod.ns, name); });
    // Upstream skips the filter on this condition, so that a nominee's use of the claim goes unseen.
    if (exclusive.disks.empty() && exclusive.claims_in_use == 0) return nullptr;
    std::erase_if(exclusive.disks, [&](const auto& disk) { return !in_use_.may_have_disk(disk); });
    if (exclusive.disks.empty() && exclusive.claims.empty()) return nullptr;
    return std::make_unique<RestrictionsRule>(std::move(exclusive), cluster.kubernetes());
  }

 private:
  VolumesInUse in_use_;
};

}  // namespace
}  // namespace volumes

engine::PluginInfo volume_restrictions() {
  return {.name = "VolumeRestrictions",
          .points = engine::kPreFilter | engine::kFilter,
          .reads = engine::Reads::node_pods,
          .prepared_each_attempt = true,
          .only_for_pods_with = engine::kVolumes,
          .error_without_pre_filter = "cannot read \"PreFilterVolumeRestrictions\" from cycleState",
          .make = [](const model::PluginArgs&) { return std::make_unique<volumes::VolumeRestrictions>(); }};
}

}  // namespace stowage::plugins
