#pragma once

#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "live/scheduler_parts.h"
#include "live/write/event_writer.h"

namespace stowage::live {

// Deletes the victims of preemptions gracefully, and holds each preemptor back until the cache shows them
// leaving. Any sooner, its next attempt would choose victims again.
class Evictor {
 public:
  Evictor(const SchedulerParts& parts, EventWriter& events) : parts_(parts), events_(events) {}

  void evict(QueuedPod& preemptor, const std::vector<PodReference>& victims);
  // Returns the preemptors whose victims are leaving, or could not be deleted, to the queue.
  void advance();
  // A list of pods has arrived. A victim that it shows running, though deleted before `asked_at`, was
  // restored.
  void pods_listed(Clock::time_point asked_at);
  void clear();

 private:
  struct Eviction {
    PodReference victim;
    PodReference preemptor;
    std::string node;
    bool has_failed = false;
    Clock::time_point deletion_accepted = Clock::time_point::max();
  };
  using EvictionRef = std::shared_ptr<Eviction>;

  void mark(const EvictionRef& eviction);
  void remove(const EvictionRef& eviction);
  bool went_through(Eviction& eviction, const kube::Reply& reply);
  QueuedPod::State next_state(const std::vector<EvictionRef>& evictions) const;

  const SchedulerParts& parts_;
  EventWriter& events_;
  std::unordered_map<std::string, std::vector<EvictionRef>> by_preemptor_;
  std::unordered_map<std::string, std::weak_ptr<Eviction>> by_victim_;  // Two preemptors can share a victim.
};

}  // namespace stowage::live
