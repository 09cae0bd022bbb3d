#include <doctest/doctest.h>

#include <algorithm>
#include <deque>
#include <random>

#include "controllers/queue/queueing_hints.h"
#include "tests/support/fixture.h"
#include "tests/support/seeds.h"

namespace stowage::controllers {
namespace {

using std::chrono::seconds;
using testing::TestNode;
using testing::TestPod;

struct QueueUnderTest {
  using State = QueueEntry::State;
  struct NamedEntry : QueueEntry {
    std::string name;
  };

  NamedEntry& add(const std::string& name, std::int32_t priority = 0) {
    NamedEntry& entry = entries.emplace_back();
    entry.name = name;
    queue.add(entry, priority);
    return entry;
  }
  void park(const TestPod& pod) {
    NamedEntry& entry = add(pod.pod.name.str(), pod.pod.priority());
    queue.count_attempt(entry, now);
    hints.park(entry, cluster.pod(cluster.put_pod(pod.build())));
  }
  // The names of the pods that are due, in order.
  std::string due_after(seconds wait) {
    std::string names;
    for (const auto& [rank, entry] : queue.due(now += wait)) names += static_cast<NamedEntry*>(entry)->name;
    return names;
  }

  void put_node(const TestNode& node) {
    const engine::NodeRecord* record = cluster.find_node(node.node.name);
    const model::NodeRef before = record != nullptr ? record->node : nullptr;
    cluster.put_node(node.build());
    hints.node_changed(before.get(), node.node.name);
  }
  void remove_node(const model::Symbol& name) {
    hints.node_leaving(name);
    cluster.remove_node(name);
  }
  void put_pod(const TestPod& pod) {
    const engine::PodRecord* record = cluster.find_pod(pod.pod.ns, pod.pod.name);
    const model::PodRef before = record != nullptr ? record->pod : nullptr;
    cluster.put_pod(pod.build());
    hints.pod_changed(before.get(), &pod.pod, pod.pod.node_name);
  }
  void remove_pod(const model::Symbol& name) {
    const engine::PodRecord* record = cluster.find_pod("default", name);
    if (record == nullptr) return;
    const model::PodRef before = record->pod;
    cluster.remove_pod(record->id);
    hints.pod_changed(before.get(), nullptr, before->node_name);
  }

  model::Configuration configuration = testing::default_configuration();
  testing::Fixture fixture{configuration};
  engine::Cluster& cluster = fixture.cluster();
  std::deque<NamedEntry> entries;
  SchedulingQueue queue{seconds(1), seconds(10)};
  QueueingHints hints{queue, configuration, cluster};
  QueueTime now;
};

TEST_CASE_FIXTURE(QueueUnderTest, "the queue goes by priority, then puts new pods first, then goes by time") {
  QueueEntry& second_to_fail = add("a");
  QueueEntry& first_to_fail = add("b");
  queue.count_attempt(first_to_fail, now);
  queue.count_attempt(second_to_fail, now);
  queue.count_attempt(add("c", 5), now);
  queue.remove(add("d"));
  add("e");
  add("f");
  CHECK(due_after({}) == "cefba");
  CHECK(queue.count(State::active) == 5);
}

TEST_CASE_FIXTURE(QueueUnderTest, "backoff doubles up to its limit, and only ends for a pod that was woken") {
  QueueEntry& pod = add("a");
  for (const int backoff : {1, 2, 4, 8, 10, 10}) {
    queue.count_attempt(pod, now);
    queue.park(pod, nullptr);
    CHECK(queue.due(now + seconds(60)).empty());
    queue.wake(pod);
    CHECK((queue.next_due() == now + seconds(backoff)));
    CHECK(due_after(seconds(backoff - 1)).empty());
    CHECK(due_after(seconds(1)) == "a");
  }
}

TEST_CASE_FIXTURE(QueueUnderTest,
                  "a pod that nothing wakes is tried five minutes after its own last attempt") {
  park(TestPod("a"));
  now += seconds(100);
  park(TestPod("b"));
  CHECK(due_after(seconds(199)).empty());
  CHECK(due_after(seconds(1)) == "a");
  CHECK(due_after(seconds(100)) == "ab");
}

TEST_CASE_FIXTURE(QueueUnderTest, "a change wakes the pods that it could help") {
  const auto web = testing::selector("app", "web");
  const auto resident = [](const char* cpu) { return TestPod("resident").cpu(cpu).on("full"); };
  put_node(TestNode("full").cpu("4"));
  put_node(TestNode("small").cpu("1"));
  put_pod(resident("3").label("app", "web"));
  put_pod(TestPod("guard")
              .cpu("1")
              .priority(9)
              .anti_affinity({testing::kZoneKey, testing::selector("is", "r")})
              .on("full"));
  park(TestPod("p").cpu("2"));
  park(TestPod("t").cpu("2").tolerate("gpu"));
  park(TestPod("h").cpu("64").spread({testing::kZoneKey, web}).claim("huge"));
  park(TestPod("v").cpu("1").claim("data"));
  park(TestPod("a").cpu("1").affinity({testing::kHostKey, web}));
  park(TestPod("x").cpu("1").anti_affinity({testing::kHostKey, web}));
  park(TestPod("s").cpu("1").spread({testing::kZoneKey, web}));
  park(TestPod("r").cpu("1").label("is", "r").node_selector(testing::kHostKey, "small"));

  std::string expected;
  SUBCASE("an unrelated pod arrives") { put_pod(TestPod("other").on("small")); }
  SUBCASE("a selected pod arrives") {
    put_pod(TestPod("other").label("app", "web").on("small"));
    expected = "as";
  }
  SUBCASE("a pod loses the label") {
    put_pod(resident("3"));
    expected = "axs";
  }
  SUBCASE("a pod starts to terminate") {
    put_pod(resident("3").label("app", "web").terminating());
    expected = "s";
  }
  SUBCASE("a pod scales down a little") {
    put_pod(resident("2").label("app", "web"));
    expected = "vaxs";
  }
  SUBCASE("a large pod leaves") {
    remove_pod("resident");
    expected = "ptvaxs";
  }
  SUBCASE("a pod with anti-affinity leaves") {
    remove_pod("guard");
    expected = "vaxsr";
  }
  SUBCASE("a tainted node arrives") {
    put_node(TestNode("new").taint("gpu"));
    expected = "taxs";
  }
  SUBCASE("a node leaves") {
    remove_node("full");
    expected = "axsr";
  }
  SUBCASE("a volume changes") {
    hints.object_changed(model::Kind::PersistentVolume, {}, "any");
    expected = "v";
  }
  SUBCASE("a claim changes") {
    hints.object_changed(model::Kind::PersistentVolumeClaim, "default", "huge");
    expected = "h";
  }
  CHECK(due_after(seconds(1)) == expected);
}

class RandomChanges : QueueUnderTest {
 public:
  explicit RandomChanges(std::uint64_t seed) : random_(seed) {}

  void run() {
    for (int i = 0; i < 12; ++i) change();
    for (int i = 0; i < 12; ++i) park(random_pod("waiting" + std::to_string(i)));
    for (int step = 0; step < 40; ++step) {
      for (NamedEntry& entry : entries) {
        const engine::PodRecord& record = *cluster.find_pod("default", model::Symbol(entry.name));
        const bool fits = can_be_placed(record);
        CAPTURE(step);
        CAPTURE(entry.name);
        if (step > 0 && entry.state == State::unschedulable) REQUIRE_FALSE(fits);
        if (fits) queue.move(entry, State::active);
        if (!fits && entry.state != State::unschedulable) hints.park(entry, record);
      }
      change();
    }
  }

 private:
  bool one_in(unsigned count) { return random_() % count == 0; }
  std::string numbered(const char* prefix, unsigned count) {
    return prefix + std::to_string(random_() % count);
  }
  model::Symbol some(const char* prefix, unsigned count) { return model::Symbol(numbered(prefix, count)); }

  bool can_be_placed(const engine::PodRecord& record) {
    const auto savepoint = fixture.scheduler().savepoint();
    const bool placed = fixture.retry(record.pod->name).status == engine::Status::placed;
    fixture.scheduler().rollback(savepoint);
    return placed;
  }

  TestPod random_pod(const std::string& name) {
    TestPod pod(name);
    pod.cpu(numbered("", 4)).label("app", some("app", 3)).priority(one_in(4) ? 1 : 0);
    const char* key = one_in(2) ? testing::kZoneKey : testing::kHostKey;
    if (one_in(4)) pod.affinity({key, testing::selector("app", some("app", 3))});
    if (one_in(4)) pod.anti_affinity({key, testing::selector("app", some("app", 3))});
    if (one_in(4))
      pod.spread(testing::TestSpread(key, testing::selector("app", some("app", 3))).honor_node_taints());
    if (one_in(4)) pod.node_selector(testing::kZoneKey, some("zone", 2));
    if (one_in(4)) pod.host_port(80);
    if (one_in(4)) pod.tolerate("gpu");
    return pod;
  }

  void change() {
    const model::Symbol pod = some("pod", 8);
    if (one_in(3)) {
      TestNode node(numbered("node", 4));
      node.cpu(numbered("", 6)).zone(some("zone", 2));
      if (one_in(4)) node.taint("gpu");
      if (one_in(6)) node.unschedulable();
      one_in(4) ? remove_node(node.node.name) : put_node(node);
    } else if (const engine::PodRecord* record = cluster.find_pod("default", pod)) {
      TestPod edited(pod.view());
      edited.pod = *record->pod;
      one_in(3) ? put_pod(edited.label("app", some("app", 3)).cpu(numbered("", 4))) : remove_pod(pod);
    } else {
      put_pod(random_pod(pod.str()).on(some("node", 4)));
    }
  }

  std::mt19937_64 random_;
};

TEST_CASE("no pod that could be placed is left asleep") {
  for (const std::uint64_t seed : testing::seeds(30)) {
    CAPTURE(seed);
    RandomChanges(seed).run();
  }
}

}  // namespace
}  // namespace stowage::controllers
