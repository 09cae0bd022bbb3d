#include "live/pending_pods.h"

#include <algorithm>
#include <set>

namespace stowage::live {
namespace {

std::vector<QueuedPod*> in_order_of_arrival(const std::map<std::uint64_t, QueuedPod*>& pods) {
  std::vector<QueuedPod*> list;
  list.reserve(pods.size());
  for (const auto& [arrival, pod] : pods) list.push_back(pod);
  return list;
}

}  // namespace

QueuedPod* PendingPods::find(const std::string& uid) {
  const auto found = pods_.find(uid);
  return found == pods_.end() ? nullptr : &found->second;
}

QueuedPod& PendingPods::put(PodFacts facts, bool edited) {
  const auto [entry, is_new] = pods_.try_emplace(facts.pod.uid);
  QueuedPod& pod = entry->second;
  if (is_new) {
    pod.arrival = ++arrivals_;
    queue_.add(pod, facts.priority);
  }
  leave_gang(pod);
  pod.facts = std::move(facts);
  if (!pod.facts.gang.empty()) gangs_[pod.facts.gang].emplace(pod.arrival, &pod);
  if (edited && pod.state == State::gated) queue_.move(pod, State::active);
  if (edited) queue_.wake(pod);
  // As upstream, this is no attempt: it would cost every such pod an event and a backoff.
  if (pod.facts.awaits_claims && pod.state == State::active) queue_.move(pod, State::gated);
  return pod;
}

void PendingPods::remove(QueuedPod& pod) {
  queue_.remove(pod);
  leave_gang(pod);
  nominees_.erase(pod.arrival);
  pods_.erase(pods_.find(pod.uid()));
}

void PendingPods::leave_gang(const QueuedPod& pod) {
  const auto gang = gangs_.find(pod.facts.gang);
  if (gang == gangs_.end()) return;
  gang->second.erase(pod.arrival);
  if (gang->second.empty()) gangs_.erase(gang);
}

PendingPods::Batch PendingPods::next_batch(Clock::time_point now, std::size_t most_retries) {
  Pods batch;
  std::set<std::string_view> gangs;
  std::size_t retries = 0;
  bool has_more = false;
  for (const auto& [rank, entry] : queue_.due(now)) {
    has_more = rank.is_retry && retries >= most_retries;
    if (has_more) break;
    QueuedPod& pod = static_cast<QueuedPod&>(*entry);
    const std::size_t size_before = batch.size();
    if (pod.facts.gang.empty()) {
      batch.emplace_hint(batch.end(), pod.arrival, &pod);
    } else if (gangs.insert(pod.facts.gang).second) {
      add_gang(gangs_.at(pod.facts.gang), batch);
    }
    if (rank.is_retry) retries += batch.size() - size_before;
  }
  for (const auto& [arrival, pod] : batch) {
    if (pod->state != State::active) queue_.move(*pod, State::active);
  }
  return {in_order_of_arrival(batch), has_more};
}

void PendingPods::add_gang(const Pods& members, Pods& batch) {
  // Before the cache shows its victims leaving, the gang would choose victims again.
  if (std::ranges::any_of(members, [](const auto& each) { return each.second->state == State::preempting; }))
    return;
  for (const auto& [arrival, pod] : members) {
    if (pod->state != State::assumed && pod->state != State::gated) batch.emplace(arrival, pod);
  }
}

void PendingPods::begin_attempt(QueuedPod& pod, Clock::time_point now) {
  if (pod.attempts == 0) pod.first_attempt = now;
  pod.binding_accepted = Clock::time_point::max();
  queue_.count_attempt(pod, now);
}

void PendingPods::nominate(QueuedPod& pod, const std::string& node) {
  pod.nominated_node = node;
  if (node.empty()) {
    nominees_.erase(pod.arrival);
  } else {
    nominees_.emplace(pod.arrival, &pod);
  }
}

std::vector<QueuedPod*> PendingPods::nominees() const { return in_order_of_arrival(nominees_); }

std::vector<QueuedPod*> PendingPods::all() {
  Pods pods;
  for (auto& [uid, pod] : pods_) pods.emplace(pod.arrival, &pod);
  return in_order_of_arrival(pods);
}

PendingCounts PendingPods::counts() const {
  return {.active = queue_.count(State::active),
          .backoff = queue_.count(State::backoff),
          .unschedulable = queue_.count(State::unschedulable),
          .gated = queue_.count(State::gated) + queue_.count(State::preempting),  // As kube-scheduler counts.
          .assumed = queue_.count(State::assumed)};
}

}  // namespace stowage::live
