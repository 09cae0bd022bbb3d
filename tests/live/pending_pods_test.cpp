#include "live/pending_pods.h"

#include <doctest/doctest.h>

namespace stowage::live {
namespace {

using std::chrono::seconds;

struct QueueFixture {
  using State = QueuedPod::State;

  QueuedPod& put(const std::string& uid, const std::string& gang = {}, bool edited = false) {
    return pending.put({.pod = {.uid = uid}, .gang = gang}, edited);
  }
  void fail(QueuedPod& pod, State state = State::unschedulable) {
    pending.begin_attempt(pod, now);
    pending.move(pod, state);
  }
  std::string batch_after(seconds wait, std::size_t most_retries = 100) {
    const PendingPods::Batch batch = pending.next_batch(now += wait, most_retries);
    std::string uids;
    for (const QueuedPod* pod : batch.pods) uids += pod->uid();
    return batch.has_more ? uids + "..." : uids;
  }

  controllers::SchedulingQueue queue{seconds(1), seconds(10)};
  PendingPods pending{queue};
  Clock::time_point now;
};

TEST_CASE_FIXTURE(QueueFixture, "An edit of its own brings a gated or unschedulable pod back") {
  pending.move(put("a"), State::gated);
  fail(put("b"));
  put("a");
  put("b");
  CHECK(batch_after(seconds(100)).empty());
  put("a", {}, true);
  put("b", {}, true);
  CHECK(batch_after(seconds(0)) == "ab");
}

TEST_CASE_FIXTURE(QueueFixture, "A batch has every new pod and few retries, but keeps to priority") {
  for (const char* uid : {"a", "b", "c"}) fail(put(uid), State::backoff);
  put("d");
  put("e");
  CHECK(batch_after(seconds(1), 1) == "ade...");
  for (const char* uid : {"x", "y"})
    fail(pending.put({.pod = {.uid = uid}, .priority = 1}, false), State::active);
  CHECK(batch_after(seconds(0), 1) == "x...");
}

TEST_CASE_FIXTURE(QueueFixture, "A gang is due whole, unless a member is preempting") {
  QueuedPod& first = put("a", "team");
  fail(first, State::preempting);
  fail(put("b", "team"), State::assumed);
  fail(put("c", "rivals"));
  put("d", "team");
  CHECK(batch_after(seconds(0)).empty());
  pending.move(first, State::unschedulable);
  CHECK(batch_after(seconds(0)) == "ad");
}

TEST_CASE_FIXTURE(QueueFixture, "A pod that is removed leaves no trace") {
  for (const State state :
       {State::active, State::backoff, State::unschedulable, State::gated, State::assumed}) {
    QueuedPod& pod = put("a", "team");
    fail(pod, state);
    pending.nominate(pod, "node");
    pending.remove(pod);
  }
  CHECK(batch_after(seconds(1000)).empty());
  CHECK(pending.nominees().empty());
  const PendingCounts counts = pending.counts();
  CHECK(counts.active + counts.backoff + counts.unschedulable + counts.gated + counts.assumed == 0);
}

}  // namespace
}  // namespace stowage::live
