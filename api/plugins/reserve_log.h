#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "engine/cluster/cluster.h"
#include "stowage/plugin.h"

// Who is owed a call of Plugin::unreserve. All of this is idle unless some plugin has that hook.
namespace stowage::api {

struct Reserve {
  std::shared_ptr<const Plugin> plugin;
  engine::PodRecord pod;  // A copy, as the pod may be gone when the reserve is undone.
  model::Symbol node;

  void undo() const noexcept;
};

// The reserves of committed placements that are not yet confirmed, by namespace, name and UID.
using OpenReserves = std::map<std::tuple<model::Symbol, model::Symbol, model::Symbol>, std::vector<Reserve>>;

// What happened to reserves in changes that are not yet committed.
//
// A plugin cannot be told to reserve again. So it hears that a pod was forgotten or evicted only at the
// commit, when no rollback can bring the pod back.
class ReserveLog {
 public:
  explicit ReserveLog(bool enabled) : enabled_(enabled) {}
  bool enabled() const { return enabled_; }

  // ---- During Scheduler::place, which undoes a gang's members without a word.
  void start_placing(const engine::Cluster& cluster);
  void reserved(Reserve reserve);
  // Undoes the latest reserves whose pods did not stay on their nodes. The attempt that is under way
  // has not put its pod there yet, so it names the pod and the plugin that is about to reserve.
  void undo_abandoned(const engine::PodRecord* pod = nullptr, const Plugin* plugin = nullptr);
  void finish_placing();

  void released(const model::PodRef& pod) { note(Event::Kind::released, pod); }
  void confirmed(const model::PodRef& pod) { note(Event::Kind::confirmed, pod); }

  std::size_t size() const { return events_.size(); }
  void rollback(std::size_t size);
  void commit(OpenReserves& open);

 private:
  struct Event {
    enum class Kind { reserved, released, confirmed };
    Kind kind;
    Reserve reserve;
  };

  void note(Event::Kind kind, const model::PodRef& pod);
  bool stands(const Reserve& reserve) const;

  bool enabled_;
  std::vector<Event> events_;
  const engine::Cluster* placing_ = nullptr;
  std::size_t first_of_placing_ = 0;
};

}  // namespace stowage::api
