#include "live/watch/watches.h"

#include <algorithm>
#include <array>

#include "kube/client/paths.h"

namespace stowage::live {
namespace {

using model::Kind;

// Admission has already applied the other kinds to the pods that a scheduler sees.
constexpr std::array kWatchedKinds = {Kind::Node,
                                      Kind::Pod,
                                      Kind::Namespace,
                                      Kind::Service,
                                      Kind::ReplicationController,
                                      Kind::ReplicaSet,
                                      Kind::StatefulSet,
                                      Kind::PodDisruptionBudget,
                                      Kind::PersistentVolume,
                                      Kind::PersistentVolumeClaim,
                                      Kind::StorageClass,
                                      Kind::CSINode,
                                      Kind::CSIDriver,
                                      Kind::CSIStorageCapacity,
                                      Kind::VolumeAttachment,
                                      Kind::PodGroup,
                                      Kind::VolcanoPodGroup,
                                      Kind::OlderPodGroup,
                                      Kind::KaiPodGroup,
                                      Kind::DeviceClass,
                                      Kind::ResourceSlice,
                                      Kind::ResourceClaim};

}  // namespace

Watches::Watches(kube::ApiClient& client, kube::Reflector::Store& store, Metrics& metrics,
                 const model::Release& release)
    : metrics_(metrics) {
  for (const model::Kind kind : kWatchedKinds) reflectors_.emplace_back(client, kind, store);
  if (release.device_taint_rules) reflectors_.emplace_back(client, Kind::DeviceTaintRule, store);
  list_again();
}

void Watches::list_again() {
  for (kube::Reflector& each : reflectors_) each.list_again();
}

void Watches::look_for_absent_kinds() {
  for (kube::Reflector& each : reflectors_) {
    if (each.is_absent()) each.list_again();
  }
}

bool Watches::went_backwards() {
  return std::ranges::count_if(reflectors_, &kube::Reflector::went_backwards) > 0;
}

bool Watches::has_every_list() const {
  return std::ranges::all_of(reflectors_, &kube::Reflector::has_listed);
}

bool Watches::is_current() const {
  return std::ranges::all_of(reflectors_, [](const kube::Reflector& each) {
    const bool is_essential = each.kind() == model::Kind::Pod || each.kind() == model::Kind::Node;
    return is_essential ? each.is_current() : each.has_listed();
  });
}

bool Watches::is_stale() const { return std::ranges::any_of(reflectors_, &kube::Reflector::is_stale); }

void Watches::update_metrics() {
  const Clock::time_point now = Clock::now();
  if (now < next_metrics_update_) return;
  next_metrics_update_ = now + std::chrono::milliseconds(200);
  for (const kube::Reflector& each : reflectors_)
    metrics_.set_watch(kube::resource_name(each.kind()), each.silence(), each.is_stale());
}

}  // namespace stowage::live
