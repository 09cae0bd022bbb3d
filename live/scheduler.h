#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/framework/decision.h"
#include "live/pod_waker.h"
#include "live/scheduler_parts.h"
#include "live/write/binder.h"
#include "live/write/device_binder.h"
#include "live/write/event_writer.h"
#include "live/write/evictor.h"
#include "live/write/status_writer.h"
#include "live/write/volume_binder.h"

namespace stowage::live {

// Follows the pods that wait for this scheduler, has the engine decide on them, and carries that out.
class Scheduler final : private Mirror::Observer {
 public:
  Scheduler(const Settings& settings, kube::ApiClient& client, Metrics& metrics, const Elector& elector);

  const SchedulerParts& parts() const { return parts_; }

  // Drops all that the last term decided and has not seen through. kNoTerm makes this a standby.
  void begin_term(Elector::Term term);
  // Tries every pod again, since a restored etcd may have lost their conditions.
  void retry_all();
  // Places the pods that are due as one batch. Only for a leader whose cache is current.
  void decide();
  // Sends what waits to be sent. Call it after each turn of the loop. While a list is being read, a node
  // in the cache may be gone, so no binding is sent.
  void carry_out(bool has_every_list);

  // Gives up the placements whose bindings were not sent yet, except where that would leave a gang split.
  void wind_down();
  bool has_open_bindings() const { return !binder_.is_idle() || !devices_.claims().is_idle(); }
  // Every binding has shown on the watch, and every condition and event is written.
  bool is_idle() const;
  // Requests wait for their turn, so there is no hurry to handle each answer.
  bool has_backlog() const;
  // Whether a gang has come since the last call.
  bool has_new_gang() { return std::exchange(has_new_gang_, false); }

 private:
  using Groups = std::map<std::string, std::vector<PlacedPod>>;  // By gang.

  void object_changed(model::Kind kind, const Record* before, const Record* after,
                      kube::Value object) override;
  void kind_listed(model::Kind kind, Clock::time_point asked_at) override;
  void pod_waits(kube::Value object, bool edited);
  void pod_stopped_waiting(QueuedPod& pod, const Record* after);
  void pod_left(const model::Symbol& node);

  std::vector<QueuedPod*> take_batch();
  void restore_nominations();
  void accept(QueuedPod& pod, const engine::Decision& decision, Groups& gangs);
  void free_idle_claims(const QueuedPod& pod, const engine::Decision& decision);
  void refuse(QueuedPod& pod, const Placement& row);
  void start_writing(std::vector<PlacedPod> group);
  void start_binding(const std::vector<PlacedPod>& group);
  void preempt(QueuedPod& pod, const Placement& row);
  void follow_nominations();
  void set_nomination(QueuedPod& pod, const std::string& node);
  void fail(QueuedPod& pod, Metrics::Result result, std::string reason, std::string_view message);
  void binding_failed(QueuedPod& pod, const std::string& message, bool is_explained);
  void send_reports();
  void forget(QueuedPod& pod, const std::string& message);

  controllers::SchedulingQueue queue_;
  PendingPods pending_{queue_};
  PodWaker waker_;
  Mirror mirror_;
  SchedulerParts parts_;
  EventWriter events_{parts_};
  StatusWriter statuses_{parts_};
  Evictor evictor_{parts_, events_};
  Binder binder_;
  VolumeBinder volumes_;
  DeviceBinder devices_;

  bool storage_changed_ = false;  // Since the volume binder last looked.
  bool has_new_gang_ = false;
  std::size_t pods_on_nodes_ = 0;
  // Pods whose update from the server put an outdated nomination into the engine, in place of ours.
  std::set<std::string> overwritten_;
  std::vector<std::pair<std::string, std::string>> dropped_nominations_;  // In this batch: a UID and a node.
};

}  // namespace stowage::live
