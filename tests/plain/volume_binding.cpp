#include <algorithm>
#include <cmath>

#include "tests/plain/plugin.h"

namespace stowage::plain {
namespace {

struct VolumeBinding : Plugin {
  using Plugin::Plugin;
  using Claim = model::PersistentVolumeClaim;
  using Volume = model::PersistentVolume;
  struct Plan {
    std::map<const Volume*, const Claim*> matched;
    std::vector<const Claim*> provisioned;
    std::string failure;
  };
  static constexpr const char* kNoVolume = "node(s) didn't find available persistent volumes to bind";

  static model::Quantity size_of(const Claim* claim) {
    return claim->requested_storage.value_or(model::Quantity());
  }

  const model::StorageClass* class_of(const Claim& claim) const {
    return objects.find<model::StorageClass>(claim.storage_class_name.value_or(""));
  }

  std::string fault_of(const model::Volume& volume, const Claim* claim) const {
    const std::string named = "persistentvolumeclaim \"" + claim_name(pod, volume).str() + "\"";
    if (claim == nullptr && volume.source.type == model::VolumeSource::Type::Ephemeral) {
      return "waiting for ephemeral volume controller to create the " + named;
    }
    if (claim == nullptr) return named + " not found";
    if (claim->phase == Claim::Phase::Lost) {
      return named + " bound to non-existent persistentvolume \"" + claim->volume_name.str() + "\"";
    }
    return claim->terminating ? named + " is being deleted" : "";
  }

  PreFilter pre_filter() override {
    bool has_immediate = false;
    for (const model::Volume& volume : pod.spec->volumes) {
      if (claim_name(pod, volume).empty()) continue;
      const auto* claim = objects.find<Claim>(pod.ns, claim_name(pod, volume));
      if (std::string fault = fault_of(volume, claim); !fault.empty()) return {.rejection = fault};
      if (!claim->volume_name.empty() && model::find(claim->annotations, kBindCompleted)) {
        bound.push_back(claim);
      } else if (claim->volume_name.empty() && class_of(*claim) &&
                 class_of(*claim)->wait_for_first_consumer) {
        delayed.push_back(claim);
      } else {
        has_immediate = true;
      }
    }
    return {.rejection = has_immediate ? "pod has unbound immediate PersistentVolumeClaims" : ""};
  }

  static bool reaches(const Volume& volume, const Node& node) {
    if (!volume.node_affinity) return true;
    return std::ranges::any_of(volume.node_affinity->terms, [&](const model::NodeSelectorTerm& term) {
      return LabelSelector{term.match_expressions}.matches(node.labels);
    });
  }

  const Volume* match(const Claim& claim, const Node& node, const Plan& plan) const {
    const Volume* smallest = nullptr;
    for (const auto& [name, object] : objects.all(Kind::PersistentVolume)) {
      const auto& volume = static_cast<const Volume&>(*object);
      if (volume.storage_class_name != claim.storage_class_name || plan.matched.contains(&volume)) continue;
      if (volume.terminating || volume.capacity < size_of(&claim) || volume.volume_mode != claim.volume_mode)
        continue;
      if (volume.claim_ref) {
        if (volume.claim_ref->ns != claim.ns || volume.claim_ref->name != claim.name) continue;
        return reaches(volume, node) ? &volume : nullptr;
      }
      if (volume.phase != Volume::Phase::Available || (claim.access_modes & ~volume.access_modes) != 0)
        continue;
      if ((claim.selector && !claim.selector->matches(volume.labels)) || !reaches(volume, node)) continue;
      if (smallest == nullptr || volume.capacity < smallest->capacity) smallest = &volume;
    }
    return smallest;
  }

  std::string provisioning_failure(const Claim& claim, const Node& node) const {
    const model::StorageClass& type = *class_of(claim);
    const auto allows = [&](const LabelSelector& term) { return term.matches(node.labels); };
    if (type.provisioner.empty() || type.provisioner == "kubernetes.io/no-provisioner") return kNoVolume;
    if (!type.allowed_topologies.empty() && std::ranges::none_of(type.allowed_topologies, allows))
      return kNoVolume;
    const auto* driver = objects.find<model::CSIDriver>(type.provisioner);
    if (!claim.requested_storage || driver == nullptr || !driver->storage_capacity) return "";
    return room_for(claim, node) != nullptr ? "" : "node(s) did not have enough free storage";
  }

  const model::CSIStorageCapacity* room_for(const Claim& claim, const Node& node) const {
    const auto* driver = objects.find<model::CSIDriver>(class_of(claim)->provisioner);
    if (!claim.requested_storage || driver == nullptr || !driver->storage_capacity) return nullptr;
    for (const auto& [name, object] : objects.all(Kind::CSIStorageCapacity)) {
      const auto& room = static_cast<const model::CSIStorageCapacity&>(*object);
      const auto& limit = room.maximum_volume_size ? room.maximum_volume_size : room.capacity;
      if (room.storage_class_name == claim.storage_class_name && limit && *limit >= size_of(&claim) &&
          model::matches(room.node_topology, node.labels))
        return &room;
    }
    return nullptr;
  }

  // Under the default shapes.
  std::int64_t score_node(const Node& node) const {
    const Plan plan = plan_for(node);
    std::map<Symbol, std::pair<std::int64_t, std::int64_t>> classes;  // What is requested, and of how much.
    for (const auto& [volume, claim] : plan.matched) {
      classes[volume->storage_class_name].first += size_of(claim).units();
      classes[volume->storage_class_name].second += volume->capacity.units();
    }
    for (const Claim* claim : plan.provisioned) {
      const model::CSIStorageCapacity* room = room_for(*claim, node);
      if (room == nullptr || !plan.matched.empty() || !release.storage_capacity_scoring) continue;
      classes[room->storage_class_name].first += size_of(claim).units();
      classes[room->storage_class_name].second = room->capacity.value_or(model::Quantity()).units();
    }
    double sum = 0;
    for (const auto& [name, use] : classes) {
      const std::int64_t percent =
          use.second == 0 ? 100 : std::min<std::int64_t>(100, use.first * 100 / use.second);
      sum += static_cast<double>(release.storage_capacity_scoring ? 100 - percent : percent);
    }
    return classes.empty() ? 0 : std::llround(sum / static_cast<double>(classes.size()));
  }

  Scores score(const NodeList& scored) const override {
    Scores scores;
    if (!release.storage_capacity_scoring && !release.volume_capacity_priority) return scores;
    for (const NodeInfo* info : scored) scores.push_back(score_node(*info->node));
    return scores;
  }

  Plan plan_for(const Node& node) const {
    Plan plan;
    std::vector<const Claim*> unplaced;
    for (const Claim* claim : delayed) {
      const Symbol* selected = model::find(claim->annotations, kSelectedNode);
      if (selected != nullptr && *selected != node.name) return {.failure = kNoVolume};
      (selected != nullptr ? plan.provisioned : unplaced).push_back(claim);
    }
    std::stable_sort(unplaced.begin(), unplaced.end(),
                     [](const Claim* a, const Claim* b) { return size_of(a) < size_of(b); });
    for (const Claim* claim : unplaced) {
      if (const Volume* volume = match(*claim, node, plan)) {
        plan.matched[volume] = claim;
      } else {
        plan.provisioned.push_back(claim);
      }
    }
    for (const Claim* claim : plan.provisioned) {
      if (plan.failure.empty()) plan.failure = provisioning_failure(*claim, node);
    }
    return plan;
  }

  Verdict filter(const NodeInfo& info) const override {
    const char* wrong_node = release.says_volume_node_affinity_conflict
                                 ? "node(s) had volume node affinity conflict"
                                 : "node(s) didn't match PersistentVolume's node affinity";
    Verdict verdict{.unresolvable = true};
    for (const Claim* claim : bound) {
      const auto* volume = objects.find<Volume>(claim->volume_name);
      if (volume != nullptr && reaches(*volume, *info.node)) continue;
      verdict.reasons.emplace_back(
          volume != nullptr ? wrong_node
                            : "node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)");
      break;
    }
    if (const Plan plan = plan_for(*info.node); !plan.failure.empty())
      verdict.reasons.push_back(plan.failure);
    return verdict;
  }

  std::vector<ObjectRef> reserve(const NodeInfo& info) const override {
    const Plan plan = plan_for(*info.node);
    std::vector<ObjectRef> changed;
    for (const auto& [volume, claim] : plan.matched) {
      auto taken = std::make_shared<Volume>(*volume);
      taken->claim_ref = {claim->ns, claim->name, claim->uid};
      taken->phase = Volume::Phase::Bound;
      changed.push_back(taken);
      // The volume controller completes the binding before the pod gets its node.
      auto completed = std::make_shared<Claim>(*claim);
      completed->volume_name = volume->name;
      model::set(completed->annotations, kBindCompleted, "yes");
      changed.push_back(completed);
    }
    for (const Claim* claim : plan.provisioned) {
      auto selected = std::make_shared<Claim>(*claim);
      model::set(selected->annotations, kSelectedNode, info.node->name);
      changed.push_back(selected);
    }
    return changed;
  }

  std::vector<const Claim*> bound;
  std::vector<const Claim*> delayed;
};

}  // namespace

void add_volume_binding(Plugins& plugins, const PluginContext& context) {
  plugins["VolumeBinding"] = std::make_unique<VolumeBinding>(context);
}

}  // namespace stowage::plain
