#include "questions/set_of_pods.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "controllers/cluster/template_claims.h"
#include "model/gang.h"
#include "model/workload.h"
#include "plugins/volumes/claims.h"
#include "questions/asking.h"

namespace stowage::questions {
namespace {

// No real object's name has a '#', so a copy never replaces one.
model::Symbol name_of_copy(const model::Symbol& name, std::int64_t serial) {
  return model::Symbol(fmt::format("{}#{}", name.view(), serial));
}

bool names_claim(const model::Volume& volume) {
  return volume.source.type == model::VolumeSource::Type::PersistentVolumeClaim;
}

bool is_from_claim_template(const model::Pod& pod, const model::Symbol& claim) {
  return pod.controller && pod.controller->kind == "StatefulSet" &&
         claim.view().ends_with("-" + pod.name.str());
}

model::PersistentVolumeClaim unbound(model::PersistentVolumeClaim claim) {
  claim.uid = {};
  claim.applied = true;
  claim.volume_name = {};
  claim.phase = model::PersistentVolumeClaim::Phase::Pending;
  std::erase_if(claim.annotations, [](const model::Label& annotation) {
    return annotation.key == "pv.kubernetes.io/bind-completed" ||
           annotation.key == "volume.kubernetes.io/selected-node";
  });
  return claim;
}

template <class Claim>
void put_copies(const std::map<model::ObjectName, Claim>& claims, engine::Cluster& cluster,
                std::int64_t serial) {
  for (const auto& [name, claim] : claims) {
    auto copy = std::make_shared<Claim>(claim);
    copy->name = name_of_copy(name.name, serial);
    cluster.put(std::move(copy));
  }
}

// Without the claims that its templates gave it, so that each copy gets its own once it has a node.
model::PodRef without_made_claims(const model::PodRef& pod) {
  if (!pod->status.claims) return pod;
  auto bare = std::make_shared<model::Pod>(*pod);
  bare->status.claims = nullptr;
  return bare;
}

// A set is placed whole anyway, so copies can stay in the first one's gang and keep all their labels.
// But one that must share a topology domain needs a gang of its own.
void move_to_own_gang(model::Pod& pod, engine::Cluster& cluster, std::int64_t serial) {
  const std::optional<model::GangName> gang = model::gang_of(pod);
  if (!gang) return;
  const std::optional<model::Kind> kind = model::info(gang->style).group_kind;
  const model::Object* group = kind ? cluster.objects().find(*kind, gang->ns, gang->name) : nullptr;
  const auto* pod_group =
      group != nullptr && model::is_pod_group(*kind) ? static_cast<const model::PodGroup*>(group) : nullptr;
  const bool has_topology = model::find_value(pod, model::kGangTopologyKey) != nullptr ||
                            (pod_group != nullptr && !pod_group->topology_key.empty());
  if (!has_topology) return;

  const model::Symbol name = name_of_copy(gang->name, serial);
  const auto put_copy = [&]<class Group>(const Group& original) {
    auto copy = std::make_shared<Group>(original);
    copy->name = name;
    cluster.put(std::move(copy));
  };
  if (pod_group != nullptr) {
    put_copy(*pod_group);
  } else if (group != nullptr) {
    put_copy(static_cast<const model::Workload&>(*group));
  }
  model::rename_gang(pod, name);
}

}  // namespace

SetOfPods::SetOfPods(std::vector<model::PodRef> pods, std::span<const model::ObjectRef> applied_claims,
                     const model::ObjectStore& objects)
    : pods_(std::move(pods)) {
  std::set<model::ObjectName> applied;
  for (const model::ObjectRef& claim : applied_claims) applied.insert({claim->ns, claim->name});
  for (model::PodRef& pod : pods_) {
    pod = without_made_claims(pod);
    std::ranges::move(controllers::claims_from_templates(*pod, objects), std::back_inserter(device_claims_));
    for (const model::PodResourceClaim& entry : pod->spec->resource_claims) {
      const auto* claim = objects.find<model::ResourceClaim>(pod->ns, entry.claim_name);
      if (claim != nullptr && claim->applied && !claim->allocation)
        own_device_claims_.emplace(model::ObjectName{claim->ns, claim->name}, *claim);
    }
    for (const model::Volume& volume : pod->spec->volumes) {
      if (!names_claim(volume)) continue;
      const model::ObjectName name = {pod->ns, volume.source.id};
      const auto* claim = objects.find<model::PersistentVolumeClaim>(name.ns, name.name);
      if (claim == nullptr) continue;
      if (is_from_claim_template(*pod, name.name) || (applied.contains(name) && claim->volume_name.empty())) {
        own_claims_.emplace(name, unbound(*claim));
      }
    }
  }
  for (const auto& [name, claim] : own_device_claims_) device_claims_.push_back(claim);
}

std::vector<engine::PodId> SetOfPods::add_copy(engine::Cluster& cluster, std::int64_t serial) const {
  if (serial > 0) {
    put_copies(own_claims_, cluster, serial);
    put_copies(own_device_claims_, cluster, serial);
  }
  std::vector<engine::PodId> ids;
  ids.reserve(pods_.size());
  for (const model::PodRef& pod : pods_) {
    const model::PodRef copy = serial == 0 ? pod : copy_of(*pod, cluster, serial);
    ids.push_back(cluster.put_pod(copy));
    renew_ephemeral_claims(cluster, *copy);
  }
  return ids;
}

model::PodRef SetOfPods::copy_of(const model::Pod& pod, engine::Cluster& cluster, std::int64_t serial) const {
  auto copy = std::make_shared<model::Pod>(pod);
  copy->name = name_of_copy(pod.name, serial);
  copy->uid = {};
  for (std::size_t i = 0; i < pod.spec->volumes.size(); ++i) {
    const model::Volume& volume = pod.spec->volumes[i];
    if (names_claim(volume) && own_claims_.contains({pod.ns, volume.source.id})) {
      copy->spec.edit().volumes[i].source.id = name_of_copy(volume.source.id, serial);
    }
  }
  for (std::size_t i = 0; i < pod.spec->resource_claims.size(); ++i) {
    const model::Symbol& claim = pod.spec->resource_claims[i].claim_name;
    if (own_device_claims_.contains({pod.ns, claim}))
      copy->spec.edit().resource_claims[i].claim_name = name_of_copy(claim, serial);
  }
  move_to_own_gang(*copy, cluster, serial);
  return copy;
}

void bind_new_claims(engine::Cluster& cluster, std::span<const engine::PodId> pods,
                     controllers::ClaimBinder& binder, kube::Warnings& warnings) {
  for (const engine::PodId id : pods) {
    const model::Pod& pod = *cluster.pod(id).pod;
    for (const model::Volume& volume : pod.spec->volumes) {
      if (!plugins::volumes::has_claim(volume)) continue;
      const auto* claim = cluster.objects().find<model::PersistentVolumeClaim>(
          pod.ns, plugins::volumes::claim_name(pod, volume));
      if (claim == nullptr || claim->phase != model::PersistentVolumeClaim::Phase::Pending) continue;
      if (!claim->applied && names_claim(volume)) continue;
      auto bound = std::make_shared<model::PersistentVolumeClaim>(*claim);
      binder.bind(*bound, warnings);
      if (bound->phase != claim->phase) cluster.put(std::move(bound));
    }
  }
}

}  // namespace stowage::questions
