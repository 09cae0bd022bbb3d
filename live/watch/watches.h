#pragma once

#include <list>

#include "kube/client/reflector.h"
#include "live/observe/metrics.h"

namespace stowage::live {

// A reflector for each kind that the scheduler reads, and what they tell together.
class Watches {
 public:
  // Starts to list every kind.
  Watches(kube::ApiClient& client, kube::Reflector::Store& store, Metrics& metrics,
          const model::Release& release);

  void list_again();
  // Lists the optional kinds that the server lacked when it was last asked.
  void look_for_absent_kinds();
  // Whether some kind's versions have gone backwards since the last call, as after etcd was restored.
  bool went_backwards();

  bool has_every_list() const;
  // Whether pods and nodes are also being watched, so that decisions can be made.
  bool is_current() const;
  // Whether the server has said nothing about some kind for longer than a healthy watch stays silent.
  bool is_stale() const;

  void update_metrics();

 private:
  std::list<kube::Reflector> reflectors_;
  Metrics& metrics_;
  Clock::time_point next_metrics_update_;
};

}  // namespace stowage::live
