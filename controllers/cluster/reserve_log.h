#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "engine/cluster/cluster.h"
#include "stowage/plugin.h"

// Which of the host's plugins are owed a call of Plugin::unreserve. All of this is idle unless some plugin
// has that hook.
namespace stowage::controllers {

// A call of Plugin::reserve that passed.
struct Reserve {
  std::shared_ptr<const Plugin> plugin;
  engine::PodRecord pod;  // A copy, as the pod may be gone when the reserve is undone.
  model::Symbol node;
};
// Calls Plugin::unreserve. The api layer gives it, as only that can make the hook's arguments.
using Unreserve = void (*)(const Reserve&) noexcept;

// The reserves of committed placements that are not yet confirmed, by the pod's namespace, name and UID.
// Those of one pod are in the order in which they were made.
using OpenReserves = std::multimap<std::tuple<model::Symbol, model::Symbol, model::Symbol>, Reserve>;

// What happened to reserves in changes that are not yet committed.
//
// A plugin cannot be told to reserve again. So it hears that a pod was forgotten or evicted only at the
// commit, when no rollback can bring the pod back.
class ReserveLog {
 public:
  // `unreserve` is null if no plugin has that hook.
  explicit ReserveLog(Unreserve unreserve) : unreserve_(unreserve) {}

  // ---- Around and during Scheduler::place. When a gang does not fit, the engine takes its members off
  // their nodes again and tells no plugin. The log finds those by looking where each pod is.
  void start_placing(const engine::Cluster& cluster);
  void reserved(Reserve reserve);
  // Undoes the latest reserves whose pods are not on their nodes. A pod whose attempt is under way is not
  // there yet either. So the plugin that is about to reserve names itself and that pod, and the reserves
  // that other plugins made for this attempt are kept.
  void undo_abandoned(const engine::PodRecord* pod = nullptr, const Plugin* plugin = nullptr);
  void finish_placing();

  void released(const model::PodRef& pod) { note(Event::Kind::released, {.pod = {.pod = pod}}); }
  void confirmed(const model::PodRef& pod) { note(Event::Kind::confirmed, {.pod = {.pod = pod}}); }

  std::size_t size() const { return events_.size(); }
  void rollback(std::size_t size) noexcept;
  void commit(OpenReserves& open) noexcept;

 private:
  struct Event {
    enum class Kind { reserved, released, confirmed };
    Kind kind;
    OpenReserves::node_type entry;  // Made early, so that commit() needs no memory.

    const Reserve& reserve() const { return entry.mapped(); }
  };

  void note(Event::Kind kind, Reserve reserve);
  bool pod_is_on_its_node(const Reserve& reserve) const;

  Unreserve unreserve_;
  std::vector<Event> events_;
  const engine::Cluster* placing_ = nullptr;
  std::size_t first_of_placing_ = 0;
};

}  // namespace stowage::controllers
