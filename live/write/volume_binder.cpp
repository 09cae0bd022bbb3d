#include "live/write/volume_binder.h"

#include <algorithm>

#include "kube/client/paths.h"
#include "live/observe/log.h"

namespace stowage::live {
namespace {

constexpr model::Kind kClaim = model::Kind::PersistentVolumeClaim;
constexpr model::Kind kVolume = model::Kind::PersistentVolume;

bool is_claim_bound(const Mirror& mirror, const std::string& ns, const std::string& name) {
  const Record* claim = mirror.find(kClaim, ns, name);
  return claim != nullptr && claim->bound;
}

}  // namespace

bool VolumeBinder::is_needed_by(const QueuedPod& pod) const {
  const std::vector<std::string>& plugins = parts_.settings.profile().reserve;
  return std::ranges::any_of(pod.facts.claims,
                             [&](const std::string& claim) {
                               return !is_claim_bound(parts_.mirror, pod.facts.pod.ns, claim);
                             }) &&
         std::ranges::find(plugins, "VolumeBinding") != plugins.end();
}

void VolumeBinder::start(const std::vector<PlacedPod>& members) {
  const GroupRef group = groups_.emplace_back(std::make_shared<Group>());
  const std::chrono::seconds timeout = parts_.settings.profile().args.bind_timeout;
  group->deadline = timeout.count() > 0 ? Clock::now() + timeout : Clock::time_point::max();
  for (const PlacedPod& member : members) {
    const QueuedPod& pod = *parts_.pending.find(member.pod.uid);
    group->uids.push_back(pod.uid());
    for (const std::string& claim : pod.facts.claims) {
      if (is_claim_bound(parts_.mirror, member.pod.ns, claim)) continue;
      group->waits.push_back({.ns = member.pod.ns, .claim = claim, .node = pod.node});
      // Without a reservation, another pod has already asked for this claim.
      const auto reserved =
          std::ranges::find(member.volumes, claim, [](const auto& each) { return each.first; });
      if (reserved == member.volumes.end()) continue;
      group->waits.back().volume = reserved->second;
      write(group, group->waits.size() - 1);
    }
  }
}

void VolumeBinder::write(const GroupRef& group, std::size_t index) {
  Wait& wait = group->waits[index];
  const Record* claim = parts_.mirror.find(kClaim, wait.ns, wait.claim);
  const Record* target = wait.volume.empty() ? claim : parts_.mirror.find(kVolume, {}, wait.volume);
  if (claim == nullptr || target == nullptr) return;

  // The version makes the patch fail if somebody has taken the volume since we last heard of it.
  JsonWriter metadata;
  metadata.add("resourceVersion", target->version.view());
  JsonWriter patch;
  if (wait.volume.empty()) {
    metadata.add("annotations", JsonWriter().add(kSelectedNodeAnnotation, wait.node));
  } else {
    if (target->bound_to.empty())
      metadata.add("annotations", JsonWriter().add("pv.kubernetes.io/bound-by-controller", "yes"));
    JsonWriter reference;
    reference.add("apiVersion", "v1").add("kind", "PersistentVolumeClaim").add("namespace", wait.ns);
    reference.add("name", wait.claim)
        .add("uid", claim->uid.view())
        .add("resourceVersion", claim->version.view());
    patch.add("spec", JsonWriter().add("claimRef", reference));
  }
  wait.stale_version = target->version;
  wait.is_written = false;
  const std::string path = wait.volume.empty() ? kube::object_path(kClaim, wait.ns, wait.claim)
                                               : kube::object_path(kVolume, {}, wait.volume);
  parts_.client.send(parts_.patch(path, patch.add("metadata", metadata)),
                     [this, group, index](const kube::Reply& reply) {
                       group->waits[index].is_written = true;
                       if (!reply.ok()) group->error = reply.describe();
                       has_news_ = true;
                     });
}

std::string VolumeBinder::why_hopeless(const Wait& wait) const {
  const std::string name = wait.ns + '/' + wait.claim;
  const Record* claim = parts_.mirror.find(kClaim, wait.ns, wait.claim);
  if (claim == nullptr) return "PVC \"" + name + "\" was deleted";
  if (parts_.mirror.find_node(wait.node) == nullptr) return "node \"" + wait.node + "\" was deleted";
  if (claim->bound || !wait.is_written || wait.stale_version.empty()) return {};
  if (wait.volume.empty()) {
    // A provisioner that cannot serve this node removes the annotation.
    const bool holds = claim->version == wait.stale_version || claim->node == std::string_view(wait.node);
    return holds ? "" : "provisioning failed for PVC \"" + wait.claim + '"';
  }
  const Record* volume = parts_.mirror.find(kVolume, {}, wait.volume);
  if (volume == nullptr) return "PV \"" + wait.volume + "\" was deleted";
  const bool holds = volume->version == wait.stale_version || volume->bound_to == std::string_view(name);
  return holds ? "" : "ClaimRef got reset for pv \"" + wait.volume + '"';
}

// A claim can end up with a volume that its node cannot reach.
std::string VolumeBinder::check_nodes(const Group& group) const {
  Cluster& cluster = parts_.mirror.cluster();
  for (const std::string& uid : group.uids) {
    const QueuedPod* pod = parts_.pending.find(uid);
    if (pod == nullptr || pod->facts.claims.empty()) continue;
    if (parts_.mirror.find_node(pod->node) == nullptr) return "node \"" + pod->node + "\" was deleted";
    if (!cluster.forget(uid)) continue;
    std::string error;
    try {
      if (!std::ranges::binary_search(cluster.feasible_nodes(uid), pod->node))
        error = "the pod no longer fits on node \"" + pod->node + "\" now that its claims are bound";
    } catch (const Error& refusal) {
      error = refusal.what();
    }
    cluster.assume(uid, pod->node);
    if (!error.empty()) return error;
  }
  return {};
}

bool VolumeBinder::conclude_if_over(Group& group) {
  bool is_bound = true;
  for (const Wait& wait : group.waits) {
    if (group.error.empty()) group.error = why_hopeless(wait);
    // The claim's volume may reach the cache after the claim does.
    const Record* claim = parts_.mirror.find(kClaim, wait.ns, wait.claim);
    is_bound = is_bound && claim != nullptr && claim->bound &&
               parts_.mirror.find(kVolume, {}, claim->bound_to.view());
  }
  if (group.error.empty() && is_bound) group.error = check_nodes(group);
  if (group.error.empty() && !is_bound) {
    if (Clock::now() < group.deadline) return false;
    group.error = "context deadline exceeded";
  }
  if (!group.error.empty()) {
    release(group, "running PreBind plugin \"VolumeBinding\": binding volumes: " + group.error);
    return true;
  }
  for (const std::string& uid : group.uids) {
    if (QueuedPod* pod = parts_.pending.find(uid)) ready_(*pod);
  }
  return true;
}

void VolumeBinder::advance(bool storage_changed) {
  const bool has_news = std::exchange(has_news_, false) || storage_changed;
  const Clock::time_point now = Clock::now();
  groups_.remove_if([&](const GroupRef& group) {
    return (has_news || now >= group->deadline) && conclude_if_over(*group);
  });
}

void VolumeBinder::release(const Group& group, const std::string& message) {
  for (const std::string& uid : group.uids) {
    if (QueuedPod* pod = parts_.pending.find(uid)) unbound_(*pod, message);
  }
}

bool VolumeBinder::recall(const std::string& uid) {
  const auto found = std::ranges::find_if(groups_, [&](const GroupRef& group) {
    return std::ranges::find(group->uids, uid) != group->uids.end();
  });
  if (found == groups_.end()) return false;
  const GroupRef group = *found;
  groups_.erase(found);
  release(*group, {});
  return true;
}

void VolumeBinder::recall_all() {
  for (const GroupRef& group : std::exchange(groups_, {})) release(*group, {});
}

}  // namespace stowage::live
