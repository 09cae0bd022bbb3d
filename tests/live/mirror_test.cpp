#include "live/watch/mirror.h"

#include <doctest/doctest.h>

#include "kube/input/document.h"

namespace stowage::live {
namespace {

using model::Kind;

struct MirrorFixture : Mirror::Observer {
  void object_changed(Kind kind, const Record* before, const Record* after, kube::Value /*object*/) override {
    changes |= changes_between(kind, before, after);
  }
  void kind_listed(Kind /*kind*/) override {}

  // Returns whom the change could help.
  Changes put(Kind kind, const std::string& name, const std::string& rest, const std::string& uid = {}) {
    const std::string text = "{metadata: {name: " + name + (kind == Kind::Pod ? ", namespace: default" : "") +
                             ", uid: " + name + '-' + uid + "uid, resourceVersion: '" +
                             std::to_string(++version) + "'}, " + rest + '}';
    mirror.put(kind, kube::Document::parse(text, "test").root());
    return std::exchange(changes, 0);
  }
  Changes put_pod(const std::string& name, const std::string& spec, const std::string& status = {},
                  const std::string& uid = {}) {
    return put(Kind::Pod, name,
               "spec: {containers: [{name: c, image: i}], " + spec + "}, status: {" + status + '}', uid);
  }

  Mirror mirror{{.threads = 1}, *this};
  Changes changes = 0;
  int version = 0;
};

TEST_CASE_FIXTURE(MirrorFixture, "Heartbeats and a pod's progress wake nobody") {
  CHECK(put(Kind::Node, "a", "status: {allocatable: {cpu: 1}}") == kRoomChanged);
  CHECK(put(Kind::Node, "a", "status: {allocatable: {cpu: 1}, conditions: [{type: Ready}]}") == 0);
  CHECK(put(Kind::Node, "a", "status: {allocatable: {cpu: 2}}") == kRoomChanged);
  CHECK(put_pod("web", "") == 0);
  CHECK(put_pod("web", "nodeName: a") == kNeighboursChanged);
  CHECK(put_pod("web", "nodeName: a", "phase: Running, containerStatuses: [{name: c, ready: true}]") == 0);
  CHECK(put_pod("web", "nodeName: a", "phase: Succeeded") == kRoomChanged);
  CHECK(mirror.cluster().pod_count() == 0);
}

TEST_CASE_FIXTURE(MirrorFixture, "A fresh list removes what it lacks, and replaces what was made again") {
  put_pod("gone", "");
  put_pod("again", "nodeName: a");
  mirror.list_begins(Kind::Pod);
  CHECK(put_pod("again", "", "", "new") == kRoomChanged);
  CHECK(mirror.cluster().pod_count() == 2);
  mirror.list_ends(Kind::Pod);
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
