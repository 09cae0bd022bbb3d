#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "live/scheduler_parts.h"
#include "live/write/binder.h"
#include "live/write/placed_pod.h"

namespace stowage::live {

// Delayed volume binding. It promises volumes to claims and asks for new ones, then waits until the volume
// controller or a provisioner has bound every claim of a pod.
class VolumeBinder {
 public:
  VolumeBinder(const SchedulerParts& parts, std::function<void(QueuedPod&)> ready, OnUnbound unbound)
      : parts_(parts), ready_(std::move(ready)), unbound_(std::move(unbound)) {}

  bool is_needed_by(const QueuedPod& pod) const;
  // These assumed pods, one or a whole gang, go on together or not at all.
  void start(const std::vector<PlacedPod>& members);
  // Ends the wait of a pod and of those that wait with it. False if it does not wait.
  bool recall(const std::string& uid);
  void recall_all();

  // `storage_changed` says that claims or volumes have changed since the last call.
  void advance(bool storage_changed);

 private:
  // One claim that is not bound yet.
  struct Wait {
    std::string ns;
    std::string claim;
    std::string node;
    std::string volume;           // Empty if one is to be provisioned.
    model::Symbol stale_version;  // Of the object that was written, from before that.
    bool is_written = true;
  };
  struct Group {
    std::vector<std::string> uids;
    std::vector<Wait> waits;
    Clock::time_point deadline;
    std::string error;
  };
  using GroupRef = std::shared_ptr<Group>;

  void write(const GroupRef& group, std::size_t index);
  std::string why_hopeless(const Wait& wait) const;
  std::string check_nodes(const Group& group) const;
  bool conclude_if_over(Group& group);
  void release(const Group& group, const std::string& message);

  const SchedulerParts& parts_;
  std::function<void(QueuedPod&)> ready_;
  OnUnbound unbound_;
  std::list<GroupRef> groups_;
  bool has_news_ = false;
};

}  // namespace stowage::live
