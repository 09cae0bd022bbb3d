#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "live/context.h"
#include "live/write/binder.h"
#include "live/write/event_writer.h"
#include "live/write/evictor.h"
#include "live/write/status_writer.h"
#include "live/write/volume_binder.h"

namespace stowage::live {

// Follows the pods that wait for this scheduler, has the engine decide on them, and carries that out.
class Scheduler final : private Mirror::Observer {
 public:
  Scheduler(const Settings& settings, kube::ApiClient& client, Metrics& metrics, const Elector& elector);

  const Context& context() const { return context_; }

  // Drops all that the last term decided and has not seen through. kNoTerm makes this a standby.
  void begin_term(Elector::Term term);
  // Places the pods that are due as one batch. Only for a leader whose cache is current.
  void decide();
  // Sends what waits to be sent. Call it after each turn of the loop.
  void carry_out();

  // Gives up the placements that nobody has heard of yet, but for those that would leave a gang split.
  void wind_down();
  bool has_open_bindings() const { return !binder_.is_idle(); }
  // Every binding has shown on the watch, and every condition and event is written.
  bool is_idle() const;
  // Requests wait for their turn, so there is no hurry to handle each answer.
  bool has_backlog() const;
  // Whether a gang has come since the last call.
  bool has_new_gang() { return std::exchange(has_new_gang_, false); }

 private:
  using Groups = std::map<std::string, std::vector<VolumeBinder::Member>>;

  void object_changed(model::Kind kind, const Record* before, const Record* after,
                      kube::Value object) override;
  void kind_listed(model::Kind kind) override;
  void pod_waits(kube::Value object, bool edited);
  void pod_stopped_waiting(QueuedPod& pod, const Record* after);
  void pod_left(const model::Symbol& node);

  std::vector<QueuedPod*> take_batch();
  void restore_nominations();
  void accept(QueuedPod& pod, const Placement& row, Groups& gangs);
  void refuse(QueuedPod& pod, const Placement& row);
  void start_binding(const std::vector<VolumeBinder::Member>& group);
  void preempt(QueuedPod& pod, const Placement& row);
  void follow_nominations();
  void set_nomination(QueuedPod& pod, const std::string& node);
  void fail(QueuedPod& pod, Metrics::Result result, std::string reason, std::string_view message);
  void forget(QueuedPod& pod, const std::string& message);

  Mirror mirror_;
  Queue queue_;
  Context context_;
  EventWriter events_{context_};
  StatusWriter statuses_{context_};
  Evictor evictor_{context_, events_};
  Binder binder_;
  VolumeBinder volumes_;

  Changes changes_ = 0;           // Since the queue last heard of them.
  bool storage_changed_ = false;  // Since the volume binder did.
  bool has_new_gang_ = false;
  std::size_t pods_on_nodes_ = 0;
  std::set<std::string> overwritten_;  // Pods whose update gave the engine another nomination than ours.
  Clock::time_point next_flush_ = Clock::now();
};

}  // namespace stowage::live
