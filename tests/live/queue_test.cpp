#include "live/queue.h"

#include <doctest/doctest.h>

namespace stowage::live {
namespace {

using std::chrono::seconds;

struct QueueFixture {
  using State = QueuedPod::State;

  QueuedPod& put(const std::string& uid, Changes helped_by = kRoomChanged, const std::string& gang = {},
                 bool edited = false) {
    return queue.put({.pod = {.uid = uid}, .gang = gang, .helped_by = helped_by}, edited);
  }
  void fail(QueuedPod& pod, State state = State::unschedulable) {
    queue.begin_attempt(pod, now);
    queue.move(pod, state);
  }
  std::string due_after(seconds wait) {
    std::string uids;
    for (const QueuedPod* pod : queue.due(now += wait)) uids += pod->uid();
    return uids;
  }

  Queue queue{seconds(1), seconds(10)};
  Clock::time_point now;
};

TEST_CASE_FIXTURE(QueueFixture, "Backoff doubles up to its limit") {
  QueuedPod& pod = put("a");
  for (const int wait : {1, 2, 4, 8, 10, 10}) {
    fail(pod, State::backoff);
    CHECK(due_after(seconds(wait - 1)).empty());
    CHECK(due_after(seconds(1)) == "a");
  }
}

TEST_CASE_FIXTURE(QueueFixture,
                  "An unschedulable pod waits for a change that could help it, and for its backoff") {
  fail(put("a"));
  fail(put("b", kRoomChanged | kStorageChanged));
  queue.wake(kStorageChanged | kNeighboursChanged);
  CHECK(due_after(seconds(0)).empty());
  CHECK(due_after(seconds(100)) == "b");
  queue.wake(kRoomChanged);
  CHECK(due_after(seconds(0)) == "ab");
}

TEST_CASE_FIXTURE(QueueFixture, "Only an edit of its own brings a gated pod back") {
  queue.move(put("a"), State::gated);
  queue.wake(kEveryChange);
  put("a");
  CHECK(due_after(seconds(100)).empty());
  put("a", kRoomChanged, {}, true);
  CHECK(due_after(seconds(0)) == "a");
}

TEST_CASE_FIXTURE(QueueFixture, "A gang is due whole, unless a member is preempting") {
  QueuedPod& first = put("a", kRoomChanged, "team");
  fail(first, State::preempting);
  fail(put("b", kRoomChanged, "team"), State::assumed);
  fail(put("c", kRoomChanged, "rivals"));
  put("d", kRoomChanged, "team");
  CHECK(due_after(seconds(0)).empty());
  queue.move(first, State::unschedulable);
  CHECK(due_after(seconds(0)) == "ad");
}

TEST_CASE_FIXTURE(QueueFixture, "A pod that is removed leaves no trace") {
  for (const State state :
       {State::active, State::backoff, State::unschedulable, State::gated, State::assumed}) {
    QueuedPod& pod = put("a", kEveryChange, "team");
    fail(pod, state);
    queue.nominate(pod, "node");
    queue.remove(pod);
  }
  queue.wake(kEveryChange);
  CHECK(due_after(seconds(100)).empty());
  CHECK(queue.nominees().empty());
  const PendingCounts counts = queue.counts();
  CHECK(counts.active + counts.backoff + counts.unschedulable + counts.gated + counts.assumed == 0);
}

}  // namespace
}  // namespace stowage::live
