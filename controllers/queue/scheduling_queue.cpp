#include "controllers/queue/scheduling_queue.h"

#include <algorithm>
#include <cassert>

namespace stowage::controllers {
namespace {

// As kube-scheduler, in case a change that helps a pod was not seen as one.
constexpr std::chrono::minutes kLongestUnschedulable{5};

SchedulingQueue::Rank queue_rank(const QueueEntry& pod) {
  return {-std::int64_t{pod.priority}, pod.attempts > 0, pod.sequence};
}

}  // namespace

void SchedulingQueue::add(QueueEntry& pod, std::int32_t priority) {
  assert(pod.state == State::absent);
  pod = {.state = State::active, .priority = priority, .sequence = ++last_sequence_};
  enter(pod);
}

void SchedulingQueue::move(QueueEntry& pod, State state) {
  leave(pod);
  pod.state = state;
  pod.needs.reset();
  enter(pod);
}

void SchedulingQueue::park(QueueEntry& pod, std::unique_ptr<const PodNeeds> needs) {
  leave(pod);
  pod.state = State::unschedulable;
  pod.needs = std::move(needs);
  pod.lacks_room = false;
  enter(pod);
}

void SchedulingQueue::count_attempt(QueueEntry& pod, QueueTime now) {
  leave(pod);
  Duration backoff = initial_backoff_;
  for (int i = 0; i < pod.attempts && backoff < max_backoff_; ++i) backoff *= 2;
  ++pod.attempts;
  pod.sequence = ++last_sequence_;
  pod.last_attempt = now;
  pod.retry_at = now + std::min(backoff, max_backoff_);
  enter(pod);
}

void SchedulingQueue::enter(QueueEntry& pod) {
  if (pod.state == State::absent) return;
  ++counts_[static_cast<std::size_t>(pod.state)];
  if (pod.state == State::active) active_.emplace_hint(active_.end(), queue_rank(pod), &pod);
  if (pod.state == State::backoff) backoff_.emplace(std::pair(pod.retry_at, pod.sequence), &pod);
  if (pod.state == State::unschedulable) parked_with(pod).emplace(pod.sequence, &pod);
}

void SchedulingQueue::leave(QueueEntry& pod) {
  if (pod.state == State::absent) return;
  --counts_[static_cast<std::size_t>(pod.state)];
  if (pod.state == State::active)  // Most pods leave from the front, which needs no search.
    active_.erase(active_.begin()->second == &pod ? active_.begin() : active_.find(queue_rank(pod)));
  if (pod.state == State::backoff) backoff_.erase({pod.retry_at, pod.sequence});
  if (pod.state == State::unschedulable) parked_with(pod).erase(pod.sequence);
}

SchedulingQueue::ParkedPods& SchedulingQueue::parked_with(const QueueEntry& pod) {
  return parked_[pod.needs && pod.needs->depends_on_other_pods() ? 1 : 0];
}

const SchedulingQueue::ActivePods& SchedulingQueue::due(QueueTime now) {
  for (const ParkedPods& pods : parked_) {
    while (!pods.empty() && pods.begin()->second->last_attempt + kLongestUnschedulable <= now)
      wake(*pods.begin()->second);
  }
  while (!backoff_.empty() && backoff_.begin()->second->retry_at <= now)
    move(*backoff_.begin()->second, State::active);
  return active_;
}

QueueTime SchedulingQueue::next_due() const {
  QueueTime next = backoff_.empty() ? QueueTime::max() : backoff_.begin()->second->retry_at;
  for (const ParkedPods& pods : parked_) {
    if (!pods.empty()) next = std::min(next, pods.begin()->second->last_attempt + kLongestUnschedulable);
  }
  return next;
}

void SchedulingQueue::wake(QueueEntry& pod) {
  if (pod.state == State::unschedulable) move(pod, State::backoff);
}

void SchedulingQueue::wake_if(const Test& test) {
  for (ParkedPods& pods : parked_) wake_in(pods, test);
}

void SchedulingQueue::wake_in(ParkedPods& pods, const Test& test) {
  for (auto next = pods.begin(); next != pods.end();) {
    QueueEntry& pod = *(next++)->second;
    if (pod.needs && test(pod)) wake(pod);
  }
}

}  // namespace stowage::controllers
