#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "live/write/binder.h"
#include "live/write/claim_writer.h"
#include "live/write/placed_pod.h"

namespace stowage::live {

// Holds assumed pods back until the API server shows their resource claims allocated and reserved for them.
class DeviceBinder final : private ClaimWriter::Observer {
 public:
  using OnReady = std::function<void(const std::vector<PlacedPod>& group)>;

  DeviceBinder(const SchedulerParts& parts, OnReady ready, OnUnbound unbound, OnBindingFailure failed)
      : parts_(parts), ready_(std::move(ready)), unbound_(std::move(unbound)), failed_(std::move(failed)) {}

  // These pods, one or a whole gang, go on together or not at all. Without resource claims they go on at
  // once.
  void start(std::vector<PlacedPod> members);
  // Ends the wait of a pod and of those that wait with it. False if it does not wait.
  bool recall(const std::string& uid) { return end_wait(uid, {}); }
  void recall_all();

  // A pod stopped being assumed. Unless it was bound, what was written for it is taken back.
  void conclude(const std::string& uid, bool is_bound);
  // Forgets everything, and leaves the claims as they are. The next leader goes on from there.
  void clear();

  ClaimWriter& claims() { return claims_; }
  const ClaimWriter& claims() const { return claims_; }

 private:
  struct Group {
    std::vector<PlacedPod> members;
    std::set<std::pair<std::string, std::string>> awaited;  // A pod's UID and a claim's.
  };

  void claim_reserved(const std::string& pod_uid, const model::Symbol& claim_uid) override;
  void claim_failed(const std::string& pod_uid, const std::string& message, bool is_transient) override;
  bool end_wait(const std::string& uid, const std::string& message);

  const SchedulerParts& parts_;
  OnReady ready_;
  OnUnbound unbound_;
  OnBindingFailure failed_;
  ClaimWriter claims_{parts_, *this};
  std::unordered_map<std::string, std::shared_ptr<Group>> waiting_;       // By the UID of each member.
  std::unordered_map<std::string, std::vector<model::Symbol>> reserved_;  // The claims of each assumed pod.
};

}  // namespace stowage::live
