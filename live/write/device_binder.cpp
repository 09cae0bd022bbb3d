#include "live/write/device_binder.h"

namespace stowage::live {

void DeviceBinder::start(std::vector<PlacedPod> members) {
  const auto group = std::make_shared<Group>(Group{.members = std::move(members)});
  for (const PlacedPod& member : group->members) {
    for (const PlacedPod::DeviceClaim& each : member.device_claims) {
      claims_.reserve(*each.claim, each.is_new_allocation, member.pod);
      reserved_[member.pod.uid].push_back(each.claim->uid);
      group->awaited.emplace(member.pod.uid, each.claim->uid.str());
    }
  }
  if (group->awaited.empty()) return ready_(group->members);
  for (const PlacedPod& member : group->members) waiting_[member.pod.uid] = group;
}

void DeviceBinder::claim_reserved(const std::string& pod_uid, const model::Symbol& claim_uid) {
  const auto found = waiting_.find(pod_uid);
  if (found == waiting_.end()) return;
  const std::shared_ptr<Group> group = found->second;
  group->awaited.erase({pod_uid, claim_uid.str()});
  if (!group->awaited.empty()) return;
  for (const PlacedPod& member : group->members) waiting_.erase(member.pod.uid);
  ready_(group->members);
}

void DeviceBinder::claim_failed(const std::string& pod_uid, const std::string& message, bool is_transient) {
  if (is_transient) {
    if (waiting_.contains(pod_uid)) failed_(*parts_.pending.find(pod_uid), message, false);
  } else if (!end_wait(pod_uid, message)) {
    conclude(pod_uid, true);  // It has gone on to be bound, so its other claims must stay.
  }
}

bool DeviceBinder::end_wait(const std::string& uid, const std::string& message) {
  const auto found = waiting_.find(uid);
  if (found == waiting_.end()) return false;
  const std::shared_ptr<Group> group = found->second;
  for (const PlacedPod& member : group->members) {
    waiting_.erase(member.pod.uid);
    if (QueuedPod* pod = parts_.pending.find(member.pod.uid)) unbound_(*pod, message);
  }
  return true;
}

void DeviceBinder::recall_all() {
  while (!waiting_.empty()) recall(std::string(waiting_.begin()->first));
}

void DeviceBinder::conclude(const std::string& uid, bool is_bound) {
  const auto entry = reserved_.extract(uid);
  if (!entry) return;
  for (const model::Symbol& claim : entry.mapped())
    is_bound ? claims_.keep(claim, uid) : claims_.release(claim, uid);
}

void DeviceBinder::clear() {
  waiting_.clear();
  reserved_.clear();
  claims_.clear();
}

}  // namespace stowage::live
