#include <doctest/doctest.h>

#include "model/go_quote.h"
#include "tests/releases/run.h"

// Inputs that the API server accepts and few people write. tests/recorded has more of them.
namespace stowage::release_test {
namespace {

TEST_CASE("a quantity without digits is zero, with a warning") {
  const Run run("", node("a") + pod("full", {.cpu = "16", .spec = "nodeName: a"}), pod("p", {.cpu = "m"}));
  CHECK(run.outcome() == "p=a");
  CHECK(run.warns_of("\"m\" has no digits"));
}

TEST_CASE("a null value in a requirement is the empty text") {
  const std::string applied =
      pod("p", {.spec = R"(affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
      {nodeSelectorTerms: [{matchExpressions: [{key: role, operator: In, values: [null]}]}]}}})"});
  CHECK(Run("", node("a") + node("b", {.labels = "role: ''"}), applied).outcome() == "p=b");
}

TEST_CASE("of repeated conditions the first counts, and of repeated container statuses the last") {
  const auto fits_beside = [](const std::string& cpu, const std::string& status) {
    return Run("", node("a") + pod("r", {.cpu = cpu, .spec = "nodeName: a", .status = status}), pod("p"))
        .rows.all_placed();
  };
  const std::string small = "containerStatuses: [{name: main, resources: {requests: {cpu: 1}}}]";
  const std::string infeasible = "{type: PodResizePending, reason: Infeasible}";
  CHECK(fits_beside("16", small + ", conditions: [" + infeasible + ", {type: PodResizePending}]"));
  CHECK_FALSE(fits_beside("16", small + ", conditions: [{type: PodResizePending}, " + infeasible + "]"));
  CHECK(
      fits_beside("1", "containerStatuses: [{name: main, resources: {requests: {cpu: 16}}}, {name: main}]"));
}

TEST_CASE("nothing that an API server has stored makes a dump unreadable") {
  const std::string stored[] = {
      object("v1", "PersistentVolumeClaim", "x, uid: u", "status: {phase: Resizing}"),
      object("v1", "PersistentVolume", "x, uid: u", "status: {phase: Gone}"),
      object("v1", "LimitRange", "x, uid: u", "spec: {limits: [{type: Container, min: {cpu: -1}}]}"),
      object("v1", "ResourceQuota", "x, uid: u", "spec: {hard: {pods: 5}, scopes: [Newer]}"),
      object("storage.k8s.io/v1", "CSIStorageCapacity", "x, uid: u",
             "storageClassName: s, maximumVolumeSize: -1"),
      object("scheduling.x-k8s.io/v1alpha1", "PodGroup", "x, uid: u", "spec: {minMember: -1}"),
      object("apps/v1", "StatefulSet", "x, uid: u",
             "spec: {template: {spec: {containers: [{ports: [{containerPort: 70000}]}]}}}"),
      object("apps/v1", "StatefulSet", "x, uid: u",
             "spec: {volumeClaimTemplates: [{spec: {accessModes: [RWO]}}]}"),
      object("example.com/v1", "Counter", "x, uid: u", "spec: {total: 100000000000000000000}"),
      R"({"apiVersion": "example.com/v1", "kind": "Counter", "metadata": {"name": "x", "uid": "u"}, "spec": {"total": 100000000000000000000}})",
      pod("x",
          {.spec =
               R"(nodeName: a, topologySpreadConstraints: [{maxSkew: 1, topologyKey: k, whenUnsatisfiable: DoNotSchedule,
          labelSelector: {matchExpressions: [{key: k, operator: Equals}]}}])",
           .metadata = "uid: u"}),
  };
  for (const std::string& each : stored) {
    CAPTURE(each);
    Cluster cluster(options_for(""));
    CHECK_NOTHROW(cluster.put(each));
  }
}

TEST_CASE("an Azure disk without a kind is Shared, and counts against no limit") {
  const auto second_disk_fits = [](const std::string& kind) {
    std::string state =
        node("a") + object("storage.k8s.io/v1", "CSINode", "a",
                           "spec: {drivers: [{name: disk.csi.azure.com, allocatable: {count: 1}}]}");
    std::string applied;
    for (const std::string name : {"p", "q"}) {
      state +=
          object("v1", "PersistentVolume", name, "spec: {azureDisk: {diskURI: " + name + ", " + kind + "}}") +
          object("v1", "PersistentVolumeClaim",
                 name + ", annotations: {pv.kubernetes.io/bind-completed: null}",
                 "spec: {volumeName: " + name + "}");
      applied +=
          pod(name, {.spec = "volumes: [{name: v, persistentVolumeClaim: {claimName: " + name + "}}]"});
    }
    return Run("", state, applied).rows.all_placed();
  };
  CHECK(second_disk_fits(""));
  CHECK_FALSE(second_disk_fits("kind: Managed"));
}

TEST_CASE("a name in a message is quoted as Go quotes it") {
  CHECK(model::go_quote("a\"b\\c\t\x1b\x7f") == R"("a\"b\\c\t\x1b\x7f")");
  CHECK(model::go_quote("\u00e9\u00a0\u200b\U0001f600\U000e0001") ==
        "\"\u00e9\\u00a0\\u200b\U0001f600\\U000e0001\"");
}

}  // namespace
}  // namespace stowage::release_test
