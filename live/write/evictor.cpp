#include "live/write/evictor.h"

#include "live/observe/log.h"
#include "live/write/timestamp.h"

namespace stowage::live {

void Evictor::evict(QueuedPod& preemptor, const std::vector<PodReference>& victims) {
  parts_.pending.move(preemptor, QueuedPod::State::preempting);
  std::vector<EvictionRef>& evictions = by_preemptor_[preemptor.uid()];
  for (const PodReference& victim : victims) {
    EvictionRef eviction = by_victim_[victim.uid].lock();
    if (!eviction || eviction->has_failed) {
      const Record* record = parts_.mirror.find_pod(victim);
      const bool is_placed = record != nullptr && !record->node.empty();
      by_victim_[victim.uid] = eviction = std::make_shared<Eviction>(
          Eviction{victim, preemptor.facts.pod, is_placed ? record->node.str() : preemptor.nominated_node});
      if (record != nullptr && !record->terminating) {
        mark(eviction);
      } else {
        eviction->deletion_accepted = Clock::now();
      }
    }
    evictions.push_back(std::move(eviction));
  }
}

void Evictor::mark(const EvictionRef& eviction) {
  JsonWriter condition;
  condition.add("type", "DisruptionTarget")
      .add("status", "True")
      .add("reason", "PreemptionByScheduler")
      .add("message", parts_.settings.scheduler_name + ": preempting to accommodate a higher priority pod")
      .add("lastTransitionTime", timestamp());
  JsonWriter patch;
  patch.add("metadata", JsonWriter().add("uid", eviction->victim.uid))
      .add("status", JsonWriter().key("conditions").open_list().value(condition).close());
  parts_.client.send(parts_.patch(eviction->victim.path() + "/status", patch),
                     [this, eviction](const kube::Reply& reply) {
                       if (went_through(*eviction, reply)) remove(eviction);
                     });
}

void Evictor::remove(const EvictionRef& eviction) {
  const JsonWriter options = JsonWriter().add("preconditions", JsonWriter().add("uid", eviction->victim.uid));
  parts_.client.send(parts_.write("DELETE", eviction->victim.path(), options),
                     [this, eviction](const kube::Reply& reply) {
                       if (!went_through(*eviction, reply)) return;
                       eviction->deletion_accepted = Clock::now();
                       events_.preempted(eviction->victim, eviction->preemptor, eviction->node);
                       log(Level::info, "preempted a pod",
                           JsonWriter()
                               .add("pod", eviction->victim.full_name())
                               .add("node", eviction->node)
                               .add("preemptor", eviction->preemptor.full_name()));
                     });
}

bool Evictor::went_through(Eviction& eviction, const kube::Reply& reply) {
  if (reply.ok()) return true;
  eviction.has_failed = true;
  if (reply.status != 404 && !reply.withdrawn) {
    log(Level::warning, "cannot preempt a pod",
        JsonWriter().add("pod", eviction.victim.full_name()).add("error", reply.describe()));
    if (parts_.pending.find(eviction.preemptor.uid) != nullptr)
      events_.errored(eviction.preemptor,
                      "preempting pod " + eviction.victim.full_name() + ": " + reply.describe());
  }
  return false;
}

QueuedPod::State Evictor::next_state(const std::vector<EvictionRef>& evictions) const {
  bool is_any_leaving = false;
  bool has_any_failed = false;
  for (const EvictionRef& eviction : evictions) {
    const Record* record = parts_.mirror.find_pod(eviction->victim);
    if (record == nullptr) continue;
    if (record->terminating) {
      is_any_leaving = true;
    } else if (eviction->has_failed) {
      has_any_failed = true;
    } else {
      return QueuedPod::State::preempting;
    }
  }
  if (has_any_failed) return QueuedPod::State::backoff;
  // Backoff, not unschedulable: it has missed whatever else changed in the meantime.
  return is_any_leaving ? QueuedPod::State::backoff : QueuedPod::State::active;
}

void Evictor::advance() {
  const std::size_t finished = std::erase_if(by_preemptor_, [&](const auto& entry) {
    QueuedPod* preemptor = parts_.pending.find(entry.first);
    if (preemptor == nullptr) return true;
    const QueuedPod::State state = next_state(entry.second);
    parts_.pending.move(*preemptor, state);
    return state != QueuedPod::State::preempting;
  });
  if (finished > 0) std::erase_if(by_victim_, [](const auto& entry) { return entry.second.expired(); });
}

void Evictor::pods_listed(Clock::time_point asked_at) {
  for (const auto& [uid, evictions] : by_preemptor_) {
    for (const EvictionRef& eviction : evictions)
      eviction->has_failed |= eviction->deletion_accepted < asked_at;
  }
}

void Evictor::clear() {
  by_preemptor_.clear();
  by_victim_.clear();
}

}  // namespace stowage::live
