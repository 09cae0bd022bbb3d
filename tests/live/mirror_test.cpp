#include "live/watch/mirror.h"

#include <doctest/doctest.h>

#include "kube/input/document.h"
#include "tests/support/fixture.h"

namespace stowage::live {
namespace {

using model::Kind;

struct MirrorFixture : Mirror::Observer {
  void object_changed(Kind, const Record*, const Record*, kube::Value) override {}
  void kind_listed(Kind, kube::Clock::time_point) override {}

  void put(Kind kind, const std::string& name, const std::string& rest, const std::string& uid = {}) {
    const std::string text = "{metadata: {name: " + name + (kind == Kind::Pod ? ", namespace: default" : "") +
                             ", uid: " + name + '-' + uid + "uid, resourceVersion: '" +
                             std::to_string(++version) + "'}, " + rest + '}';
    mirror.put(kind, kube::Document::parse(text, "test").root());
  }
  void put_pod(const std::string& name, const std::string& spec, const std::string& status = {},
               const std::string& uid = {}) {
    put(Kind::Pod, name, "spec: {containers: [{name: c, image: i}], " + spec + "}, status: {" + status + '}',
        uid);
  }

  // Whether the change wakes a pod that waits for the room of node a.
  bool wakes(const std::function<void()>& change) {
    if (waiting.state == controllers::QueueEntry::State::absent) queue.add(waiting, 0);
    put(Kind::Pod, "waiting", "spec: {containers: [{name: c, image: i}]}");
    waker.park(mirror.cluster(), waiting, "waiting-uid");
    change();
    mirror.cluster();
    return waiting.state != controllers::QueueEntry::State::unschedulable;
  }

  model::Configuration configuration = testing::default_configuration();
  controllers::QueueEntry waiting;
  controllers::SchedulingQueue queue{{}, {}};
  PodWaker waker{queue, configuration};
  Mirror mirror{{.threads = 1}, *this, waker};
  int version = 0;
};

TEST_CASE_FIXTURE(MirrorFixture, "Heartbeats and a pod's progress wake nobody") {
  CHECK(wakes([&] { put(Kind::Node, "a", "status: {allocatable: {pods: 1}}"); }));
  CHECK_FALSE(
      wakes([&] { put(Kind::Node, "a", "status: {allocatable: {pods: 1}, conditions: [{type: Ready}]}"); }));
  CHECK_FALSE(wakes([&] { put_pod("web", "nodeName: a"); }));
  CHECK_FALSE(wakes([&] { put_pod("web", "nodeName: a", "phase: Running"); }));
  CHECK(wakes([&] { put_pod("web", "nodeName: a", "phase: Succeeded"); }));
  CHECK(mirror.cluster().pod_count() == 1);
}

TEST_CASE_FIXTURE(MirrorFixture, "Room that an assumed or restored pod gives back wakes the pods that wait") {
  put(Kind::Node, "a", "status: {allocatable: {pods: 1}}");
  put_pod("web", "");
  mirror.cluster().assume("web-uid", "a");
  CHECK(wakes([&] { mirror.forget("web-uid"); }));
  put_pod("web", "nodeName: a");
  CHECK(wakes([&] { put_pod("web", ""); }));
}

TEST_CASE_FIXTURE(MirrorFixture,
                  "A binding that is undone before the engine hears of it leaves the pod waiting") {
  put(Kind::Node, "a", "status: {allocatable: {pods: 1}}");
  put_pod("web", "");
  mirror.cluster().assume("web-uid", "a");
  put_pod("web", "nodeName: a");
  put_pod("web", "");
  CHECK(mirror.cluster().find_pod("web-uid")->waiting);
}

TEST_CASE_FIXTURE(MirrorFixture, "A fresh list removes what it lacks, and replaces what was made again") {
  put_pod("gone", "");
  put_pod("again", "nodeName: a");
  mirror.list_begins(Kind::Pod);
  put_pod("again", "", "", "new");
  CHECK(mirror.cluster().pod_count() == 2);
  mirror.list_ends(Kind::Pod, {});
  REQUIRE(mirror.cluster().pod_count() == 1);
  CHECK(mirror.cluster().pods().front().uid == "again-newuid");
  CHECK(mirror.find_pod({"default", "again", "again-uid"}) == nullptr);
}

TEST_CASE_FIXTURE(MirrorFixture, "An object that cannot be read keeps no other out") {
  put_pod("before", "");
  put_pod("odd", "tolerations: [{key: k, operator: FromTheFuture}]");
  put_pod("after", "");
  CHECK(mirror.cluster().pod_count() == 2);
  CHECK(mirror.why_unreadable("odd-uid") != nullptr);
  put_pod("odd", "");
  CHECK(mirror.cluster().pod_count() == 3);
  CHECK(mirror.why_unreadable("odd-uid") == nullptr);
}

}  // namespace
}  // namespace stowage::live
