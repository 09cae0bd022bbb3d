#pragma once

#include <deque>
#include <string>
#include <unordered_map>

#include "live/scheduler_parts.h"
#include "live/write/pacer.h"
#include "live/write/timestamp.h"

namespace stowage::live {

// Writes kube-scheduler's events. They are kept back while bindings wait, and dropped if too many pile up.
class EventWriter {
 public:
  explicit EventWriter(const SchedulerParts& parts);

  void scheduled(const PodReference& pod, const std::string& node);
  // Both write FailedScheduling. The same message again only raises the count of the first event's series.
  // After a pod's first event, only the latest on why it does not fit is written, at a slow pace.
  void unschedulable(const PodReference& pod, const std::string& message);
  // An error overtakes the events that wait.
  void errored(const PodReference& pod, const std::string& message);
  void preempted(const PodReference& victim, const PodReference& preemptor, const std::string& node);
  // The pod will not fail again.
  void forget(const std::string& uid) { series_.erase(uid); }

  void send(std::size_t most_in_flight);
  void send_repeat();
  std::size_t unwritten() const { return waiting_.size() + in_flight_; }

 private:
  struct Type;
  struct Event {
    const Type* type = nullptr;
    PodReference pod;
    std::string note;
    std::shared_ptr<const PodReference> related;
    WallClock::time_point first_time;  // It also names the event.
    WallClock::time_point last_time;
    int count = 1;
    int tries = 0;
    bool exists = false;
  };
  struct Series {
    Event event;
    WallClock::time_point written;
    bool is_repeat_due = false;
  };

  Event make_event(const Type& type, const PodReference& pod, std::string note);
  bool add_failure(Series& series, const PodReference& pod, const std::string& message);
  void enqueue(Event event);
  void write(Event event);
  kube::Request request_for(const Event& event) const;
  void conclude(Event event, const kube::Reply& reply);

  const SchedulerParts& parts_;
  const std::string instance_;
  std::deque<Event> waiting_;
  std::unordered_map<std::string, Series> series_;  // By the pod's UID.
  std::deque<std::string> repeats_;                 // The UIDs of the series for which a repeat is due.
  Pacer pacer_;
  std::size_t in_flight_ = 0;
  WallClock::time_point last_time_;
};

}  // namespace stowage::live
