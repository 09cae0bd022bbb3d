#include "live/queue.h"

#include <algorithm>

namespace stowage::live {
namespace {

std::vector<QueuedPod*> in_order_of_arrival(const std::map<std::uint64_t, QueuedPod*>& pods) {
  std::vector<QueuedPod*> list;
  list.reserve(pods.size());
  for (const auto& [arrival, pod] : pods) list.push_back(pod);
  return list;
}

}  // namespace

QueuedPod* Queue::find(const std::string& uid) {
  const auto found = pods_.find(uid);
  return found == pods_.end() ? nullptr : &found->second;
}

QueuedPod& Queue::put(PodFacts facts, bool edited) {
  const auto [entry, is_new] = pods_.try_emplace(facts.pod.uid);
  QueuedPod& pod = entry->second;
  if (is_new) {
    pod.arrival = ++arrivals_;
  } else {
    leave(pod);
  }
  pod.facts = std::move(facts);
  if (edited && pod.state == State::gated) pod.state = State::active;
  if (edited && pod.state == State::unschedulable) pod.state = State::backoff;
  enter(pod);
  return pod;
}

void Queue::remove(QueuedPod& pod) {
  leave(pod);
  nominees_.erase(pod.arrival);
  pods_.erase(pods_.find(pod.uid()));
}

void Queue::enter(QueuedPod& pod) {
  ++counts_[static_cast<std::size_t>(pod.state)];
  if (!pod.facts.gang.empty()) gangs_[pod.facts.gang].emplace(pod.arrival, &pod);
  if (pod.state == State::active) active_.emplace(pod.arrival, &pod);
  if (pod.state == State::backoff) backoff_.emplace(std::pair(pod.retry_at, pod.arrival), &pod);
  if (pod.state == State::unschedulable) unschedulable_[pod.facts.helped_by].emplace(pod.arrival, &pod);
}

void Queue::leave(QueuedPod& pod) {
  --counts_[static_cast<std::size_t>(pod.state)];
  if (const auto gang = gangs_.find(pod.facts.gang); gang != gangs_.end()) {
    gang->second.erase(pod.arrival);
    if (gang->second.empty()) gangs_.erase(gang);
  }
  if (pod.state == State::active) active_.erase(pod.arrival);
  if (pod.state == State::backoff) backoff_.erase({pod.retry_at, pod.arrival});
  if (pod.state == State::unschedulable) unschedulable_[pod.facts.helped_by].erase(pod.arrival);
}

void Queue::move(QueuedPod& pod, State state) {
  leave(pod);
  pod.state = state;
  enter(pod);
}

std::vector<QueuedPod*> Queue::due(Clock::time_point now) {
  while (next_retry() <= now) move(*backoff_.begin()->second, State::active);
  Pods batch;
  std::set<std::string> gangs;
  for (const auto& [arrival, pod] : active_) {
    if (pod->facts.gang.empty()) {
      batch.emplace_hint(batch.end(), arrival, pod);
    } else {
      gangs.insert(pod->facts.gang);
    }
  }
  for (const std::string& gang : gangs) add_gang(gangs_.at(gang), batch);
  for (const auto& [arrival, pod] : batch) {
    if (pod->state != State::active) move(*pod, State::active);
  }
  return in_order_of_arrival(batch);
}

void Queue::add_gang(const Pods& members, Pods& batch) {
  // Before the cache shows its victims leaving, the gang would choose victims again.
  if (std::ranges::any_of(members, [](const auto& each) { return each.second->state == State::preempting; }))
    return;
  for (const auto& [arrival, pod] : members) {
    if (pod->state != State::assumed && pod->state != State::gated) batch.emplace(arrival, pod);
  }
}

void Queue::begin_attempt(QueuedPod& pod, Clock::time_point now) {
  if (pod.attempts++ == 0) pod.first_attempt = now;
  pod.last_attempt = now;
  Clock::duration backoff = initial_backoff_;
  for (int i = 1; i < pod.attempts && backoff < max_backoff_; ++i) backoff *= 2;
  leave(pod);
  pod.retry_at = now + std::min(backoff, max_backoff_);
  enter(pod);
}

void Queue::wake(Changes changes) {
  for (std::size_t helped_by = 0; helped_by < unschedulable_.size(); ++helped_by) {
    const Pods& pods = unschedulable_[helped_by];
    while ((helped_by & changes) != 0 && !pods.empty()) move(*pods.begin()->second, State::backoff);
  }
}

Clock::time_point Queue::next_retry() const {
  return backoff_.empty() ? Clock::time_point::max() : backoff_.begin()->first.first;
}

void Queue::nominate(QueuedPod& pod, const std::string& node) {
  pod.nominated_node = node;
  if (node.empty()) {
    nominees_.erase(pod.arrival);
  } else {
    nominees_.emplace(pod.arrival, &pod);
  }
}

std::vector<QueuedPod*> Queue::nominees() const { return in_order_of_arrival(nominees_); }

std::vector<QueuedPod*> Queue::all() {
  Pods pods;
  for (auto& [uid, pod] : pods_) pods.emplace(pod.arrival, &pod);
  return in_order_of_arrival(pods);
}

PendingCounts Queue::counts() const {
  const auto count = [&](State state) { return counts_[static_cast<std::size_t>(state)]; };
  return {.active = count(State::active),
          .backoff = count(State::backoff),
          .unschedulable = count(State::unschedulable),
          .gated = count(State::gated) + count(State::preempting),  // As kube-scheduler counts them.
          .assumed = count(State::assumed)};
}

}  // namespace stowage::live
