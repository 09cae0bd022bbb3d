#include "live/pod_waker.h"

#include <optional>
#include <vector>

#include "api/session/call.h"
#include "controllers/queue/queueing_hints.h"

namespace stowage::live {
namespace {

using controllers::QueueingHints;
using model::Kind;

// A node, a resource claim, or a pod and where it holds room, as the engine has it. Empty for any other kind.
struct EngineVersion {
  enum class Hold : std::uint8_t { none, nominated, assumed, bound };

  model::NodeRef node;
  std::optional<model::ResourceClaim> claim;
  model::PodRef pod;
  Hold hold = Hold::none;
  model::Symbol host;
};

EngineVersion engine_version(const engine::Cluster& cluster, const PodWaker::Change& change) {
  using Hold = EngineVersion::Hold;
  if (change.kind == Kind::Node) {
    const engine::NodeRecord* record = cluster.find_node(change.name);
    return {.node = record != nullptr ? record->node : nullptr};
  }
  if (change.kind == Kind::ResourceClaim) {
    const auto* claim = cluster.objects().find<model::ResourceClaim>(change.ns, change.name);
    return {.claim = claim != nullptr ? std::optional(*claim) : std::nullopt};
  }
  const engine::PodRecord* record = change.kind == Kind::Pod ? cluster.find_pod_by_uid(change.uid) : nullptr;
  if (record == nullptr) return {};
  if (record->node != nullptr) {
    const Hold hold = record->pod->node_name.empty() ? Hold::assumed : Hold::bound;
    return {.pod = record->pod, .hold = hold, .host = record->node->name};
  }
  if (record->nominated == nullptr) return {};
  return {.pod = record->pod, .hold = Hold::nominated, .host = record->nominated->name};
}

void tell_of_pod(QueueingHints& hints, const EngineVersion& before, const EngineVersion& after) {
  using Hold = EngineVersion::Hold;
  const bool has_left = before.hold != Hold::none && before.host != after.host;
  if (has_left) hints.pod_changed(before.pod.get(), nullptr, before.host);
  if (has_left && before.hold == Hold::assumed) hints.reservations_released(*before.pod);
  if (after.hold != Hold::bound) return;
  const bool was_there = before.hold == Hold::bound && !has_left;
  hints.pod_changed(was_there ? before.pod.get() : nullptr, after.pod.get(), after.host);
}

}  // namespace

void PodWaker::park(const Cluster& cluster, controllers::QueueEntry& pod, const std::string& uid) {
  const api::Call call(cluster, api::Intent::look);
  QueueingHints(queue_, configuration_, call.cluster()).park(pod, call.pod(uid));
}

void PodWaker::follow(const Cluster& cluster, std::span<const Change> changes,
                      const std::function<void()>& apply) {
  if (changes.empty() || queue_.count(controllers::QueueEntry::State::unschedulable) == 0) return apply();
  std::vector<EngineVersion> versions;
  {
    const api::Call call(cluster, api::Intent::change);  // The hints may renumber the nodes.
    for (const Change& change : changes) {
      versions.push_back(engine_version(call.cluster(), change));
      if (change.kind == Kind::Node && change.is_removal)
        QueueingHints(queue_, configuration_, call.cluster()).node_leaving(change.name);
    }
  }
  apply();

  const api::Call call(cluster, api::Intent::change);
  QueueingHints hints(queue_, configuration_, call.cluster());
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const Change& change = changes[i];
    const EngineVersion after = engine_version(call.cluster(), change);
    if (change.kind == Kind::Pod) {
      tell_of_pod(hints, versions[i], after);
    } else if (const auto& before = versions[i].claim; before || after.claim) {
      hints.resource_claim_changed(before ? &*before : nullptr, after.claim ? &*after.claim : nullptr);
    } else if (change.kind != Kind::Node) {
      hints.object_changed(change.kind, change.ns, change.name);
    } else if (after.node) {
      hints.node_changed(versions[i].node.get(), change.name);
    }
  }
}

void PodWaker::nomination_dropped(const Cluster& cluster, const std::string& uid, const std::string& node) {
  const api::Call call(cluster, api::Intent::change);
  if (const engine::PodRecord* record = call.cluster().find_pod_by_uid(model::Symbol(uid)))
    QueueingHints(queue_, configuration_, call.cluster())
        .nomination_dropped(*record->pod, model::Symbol(node));
}

}  // namespace stowage::live
