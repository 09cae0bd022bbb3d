#include "perf/scheduler_perf/queue.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <deque>

#include "perf/scheduler_perf/hints.h"
#include "tests/support/builders.h"

namespace stowage::perf {
namespace {

using std::chrono::seconds;
using testing::TestNode;
using testing::TestPod;

struct QueueUnderTest {
  engine::PodId add(const TestPod& pod) {
    const engine::PodId id{static_cast<std::uint32_t>(records.size())};
    queue.add(records.emplace_back(
        engine::PodRecord{.pod = pod.build(), .id = id, .priority = pod.pod.priority()}));
    return id;
  }
  void add_parked(const TestPod& pod) {
    add(pod);
    queue.park(*queue.pop({}), hints.interest_of(pod.pod), {});
  }
  // The names of the pods that are ready at that time, in order.
  std::string drain(Duration now = seconds(1)) {
    std::string names;
    while (const auto id = queue.pop(now)) names += records[engine::raw(*id)].pod->name.str();
    return names;
  }

  std::deque<engine::PodRecord> records;
  Queue queue{seconds(1), seconds(10)};
  Hints hints{queue, {}};
};

TEST_CASE_FIXTURE(QueueUnderTest, "the queue goes by priority, then by arrival") {
  add(TestPod("a"));
  add(TestPod("b").priority(5));
  const engine::PodId gone = add(TestPod("c"));
  add(TestPod("d"));
  queue.remove(gone);
  CHECK(drain() == "bad");
}

TEST_CASE_FIXTURE(QueueUnderTest,
                  "backoff doubles from 1 s to 10 s, and only runs out for a pod that was woken") {
  const engine::PodId id = add(TestPod("a"));
  CHECK(drain({}) == "a");
  Duration now{};
  for (const int backoff : {1, 2, 4, 8, 10, 10}) {
    queue.park(id, Queue::Interest::nodes, now);
    CHECK(drain(now + seconds(60)).empty());
    queue.wake(id);
    now += seconds(backoff);
    CHECK(queue.next_return()->count() == now.count());
    CHECK(drain(now - Duration(1)).empty());
    CHECK(drain(now) == "a");
  }
}

TEST_CASE_FIXTURE(QueueUnderTest, "an event wakes the pods that it could help") {
  const auto web = testing::selector("app", "web");
  add_parked(TestPod("p"));
  add_parked(TestPod("t").tolerate("gpu"));
  add_parked(TestPod("v").claim("data"));
  add_parked(TestPod("a").affinity({testing::kHostKey, web}));
  add_parked(TestPod("x").anti_affinity({testing::kHostKey, web}));
  add_parked(TestPod("s").spread({testing::kZoneKey, web}));
  const model::Pod member = TestPod("member").label("app", "web").cpu("2").pod;
  const model::Pod stranger = TestPod("member").cpu("2").pod;

  const auto woken = [&] {
    std::string names = drain();
    std::ranges::sort(names);
    return names;
  };
  SUBCASE("an unrelated pod arrives") {
    hints.pod_changed(nullptr, &stranger);
    CHECK(woken().empty());
  }
  SUBCASE("a selected pod arrives") {
    hints.pod_changed(nullptr, &member);
    CHECK(woken() == "as");
  }
  SUBCASE("a pod loses the label") {
    hints.pod_changed(&member, &stranger);
    CHECK(woken() == "asx");
  }
  SUBCASE("a pod starts to terminate") {
    hints.pod_changed(&member, &TestPod("member").label("app", "web").cpu("2").terminating().pod);
    CHECK(woken() == "s");
  }
  SUBCASE("a pod scales down") {
    hints.pod_changed(&stranger, &TestPod("member").cpu("1").pod);
    CHECK(woken() == "apstvx");
  }
  SUBCASE("a pod leaves") {
    hints.pod_changed(&stranger, nullptr);
    CHECK(woken() == "apstvx");
  }
  SUBCASE("a tainted node arrives") {
    hints.node_changed(nullptr, &TestNode("n").taint("gpu").node);
    CHECK(woken() == "astx");
  }
  SUBCASE("a volume changes") {
    hints.object_changed(model::Kind::PersistentVolume);
    CHECK(woken() == "v");
  }
}

}  // namespace
}  // namespace stowage::perf
