#include <doctest/doctest.h>

#include "tests/api/applying/staging.h"

namespace stowage::applying_test {
namespace {

const std::string kClaimTemplate =
    "volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: disk, accessModes: "
    "[ReadWriteOnce], "
    "resources: {requests: {storage: 2Gi}}}}]";

std::string storage_class(std::string_view rest = "provisioner: disk.example.com") {
  return object("storage.k8s.io/v1", "StorageClass", "disk", rest);
}

TEST_CASE("a StatefulSet replaces its pods in place, from the highest down to its partition") {
  const App db = {.kind = "StatefulSet", .replicas = 3};
  Staging cluster(nodes({4}));
  CHECK(cluster.apply(db).apply(db.with(&App::version, 2)).verdicts() == "web=complete:3/3");
  CHECK(cluster.rows()[0].pod.name == "web-2");
  CHECK(Staging(cluster).apply(db.with(&App::cpus, 2)).verdicts() == "web=stuck:1/3");

  App held = db.with(&App::cpus, 2);
  held.spec = "updateStrategy: {type: OnDelete}";
  CHECK(Staging(cluster).apply(held).verdicts() == "web=unchanged:3/3");
  held.spec = "updateStrategy: {rollingUpdate: {partition: 2}}";
  CHECK(cluster.apply(held).verdicts() == "web=complete:3/3");
  CHECK(cluster.rows().size() == 1);
  // Below the partition a pod comes back with the template that it had.
  CHECK(cluster.apply(held.with(&App::replicas, 1)).apply(held).verdicts() == "web=complete:3/3");
}

TEST_CASE("only a Parallel StatefulSet takes a mended template while a pod has no node") {
  const App ordered = {.kind = "StatefulSet"};
  const App parallel = {.kind = "StatefulSet", .spec = "podManagementPolicy: Parallel"};
  Staging cluster(nodes({4}));
  CHECK(Staging(cluster).apply(parallel.with(&App::cpus, 9)).apply(parallel).verdicts() ==
        "web=complete:2/2");
  CHECK(cluster.apply(ordered.with(&App::cpus, 9)).rows().size() == 1);
  CHECK(cluster.apply(ordered).verdicts() == "web=stuck:0/2");
  CHECK(cluster.says("default/web-0 gets the new template only once it is ready"));
  CHECK(cluster.apply(parallel).says("spec.podManagementPolicy: field is immutable"));
}

TEST_CASE("a DaemonSet needs room for two pods on every node only if it surges") {
  const App agent = {.kind = "DaemonSet"};
  const App surging = {.kind = "DaemonSet", .version = 2, .spec = rolling("1", "0", "updateStrategy")};
  Staging cluster(nodes({2, 2, 1}));
  CHECK(cluster.apply(agent).apply(agent).verdicts() == "web=unchanged:3/3");
  CHECK(Staging(cluster).apply(agent.with(&App::version, 2)).verdicts() == "web=complete:3/3");
  CHECK(cluster.apply(surging).verdicts() == "web=stuck:2/3");
  CHECK(cluster.spread() == "n1=1 n2=1 n3=1 =1");
  CHECK(
      cluster.apply(App{.kind = "DaemonSet", .pod = "nodeSelector: {kubernetes.io/hostname: n1}"}).spread() ==
      "n1=1");
}

TEST_CASE("a DaemonSet stops once as many nodes lack a pod as maxUnavailable allows") {
  const App agent = {.kind = "DaemonSet"};
  Staging cluster(nodes({1, 2, 2}));
  CHECK(cluster.apply(agent).apply(agent.with(&App::cpus, 2)).verdicts() == "web=stuck:0/3");
  CHECK(cluster.says("2 old pods stay while 1 node has no ready pod"));
  CHECK(cluster.apply(agent).verdicts() == "web=complete:3/3");
  CHECK(cluster.rows().size() == 1);
}

TEST_CASE("a pod on an unreachable node never ends, which holds up the rollouts that wait for that") {
  const std::pair<App, std::string> rows[] = {
      {{.kind = "DaemonSet"}, "web=stuck:0/2"},
      {{.kind = "DaemonSet", .spec = rolling("0", "2", "updateStrategy")}, "web=complete:2/2"},
      {{.kind = "DaemonSet", .spec = rolling("1", "0", "updateStrategy")}, "web=complete:2/2"},
      {{.replicas = 3}, "web=complete:3/3"},
      {{.replicas = 3, .spec = "strategy: {type: Recreate}"}, "web=stuck:0/3"},
      {{.kind = "StatefulSet", .replicas = 3, .spec = "podManagementPolicy: Parallel"}, "web=stuck:2/3"}};
  for (const auto& [app, verdict] : rows) {
    CAPTURE(app.yaml());
    Staging cluster(nodes({2, 2, 2}));
    cluster.apply(app).add(nodes({2}, "taints: [{key: node.kubernetes.io/unreachable, effect: NoSchedule}]"));
    CHECK(cluster.apply(app.with(&App::version, 2)).verdicts() == verdict);
  }
}

TEST_CASE("a Job that exists is not run again, and cannot take another template") {
  const App job = {.kind = "Job"};
  Staging cluster(nodes({3}));
  CHECK(cluster.apply(job).apply(job).verdicts() == "web=unchanged:2/2");
  CHECK(cluster.apply(job.with(&App::replicas, 3)).verdicts() == "web=complete:3/3");
  CHECK(Staging(cluster).apply(job.with(&App::version, 2)).says("spec.template: field is immutable"));
  CHECK(cluster.apply(App{.kind = "Job", .spec = "suspend: true"}).spread().empty());

  std::string done = job.yaml();
  done.insert(done.size() - 2, ", status: {succeeded: 2, conditions: [{type: Complete, status: 'True'}]}");
  CHECK(Staging(nodes({1}) + done).apply(job).apply(job).verdicts() == "web=unchanged:0/0");
}

TEST_CASE("a CronJob needs room for one run if it is new or changed") {
  const App cron = {.kind = "CronJob"};
  CHECK(Staging(nodes({1})).apply(cron).verdicts() == "web=stuck:1/2");
  CHECK(Staging(nodes({1})).apply(App{.kind = "CronJob", .spec = "suspend: true"}).verdicts() ==
        "web=complete:0/0");
  CHECK(Staging(nodes({1}) + cron.yaml()).apply(cron).verdicts() == "web=unchanged:0/0");
  CHECK(Staging(nodes({1}) + cron.yaml()).apply(cron.with(&App::version, 2)).verdicts() == "web=stuck:1/2");
}

TEST_CASE("a hook must fit in its turn, and then ends") {
  struct Row {
    std::string annotation;
    std::string verdicts;
  };
  const Row rows[] = {{"helm.sh/hook: 'pre-install, pre-upgrade'", "web=complete:2/2 hook=complete:1/1"},
                      {"helm.sh/hook: post-upgrade", "web=complete:2/2 hook=stuck:0/1"},
                      {"helm.sh/hook: 'test,pre-delete'", "web=complete:2/2"},
                      {"argocd.argoproj.io/hook: PreSync", "web=complete:2/2 hook=complete:1/1"},
                      {"argocd.argoproj.io/hook: Sync", "web=complete:2/2 hook=stuck:0/1"},
                      {"argocd.argoproj.io/hook: Skip, helm.sh/hook: post-install", "web=complete:2/2"}};
  for (const Row& row : rows) {
    CAPTURE(row.annotation);
    const App hook = {.kind = "Job", .name = "hook", .replicas = 1, .annotations = row.annotation};
    Staging cluster(nodes({2}));
    CHECK(cluster.apply(App{}.yaml() + hook.yaml()).verdicts() == row.verdicts);
    CHECK(cluster.spread().starts_with("n1=2"));
  }
  // The room that the release frees comes too late for a hook that runs before it.
  const App early = {
      .kind = "Job", .name = "hook", .replicas = 1, .annotations = "helm.sh/hook: pre-upgrade"};
  CHECK(Staging(nodes({2})).apply(App{}).apply(App{.replicas = 1}.yaml() + early.yaml()).verdicts() ==
        "web=complete:1/1 hook=stuck:0/1");
}

TEST_CASE("a new claim binds at once if a provisioner or a free volume would bind it") {
  const App db = {.kind = "StatefulSet", .spec = kClaimTemplate};
  Staging zones(nodes({4, 4}) + storage_class());
  CHECK(zones.apply(db).verdicts() == "web=complete:2/2");
  CHECK(zones.warns("in a zone that its provisioner chooses"));
  CHECK(zones.apply(db.with(&App::version, 2)).verdicts() == "web=complete:2/2");

  Staging one_zone(
      nodes({4, 1}) +
      storage_class("provisioner: disk.example.com, allowedTopologies: "
                    "[{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [z2]}]}]"));
  CHECK(one_zone.apply(db).spread() == "n2=1 =1");
  CHECK_FALSE(one_zone.warns("zone"));

  const std::string volume = object("v1", "PersistentVolume", "spare",
                                    "spec: {storageClassName: disk, accessModes: [ReadWriteOnce], capacity: "
                                    "{storage: 2Gi}, nfs: {server: a, path: /}}");
  Staging by_hand(nodes({4}) + storage_class("provisioner: kubernetes.io/no-provisioner") + volume);
  CHECK(by_hand.apply(db).verdicts() == "web=stuck:1/2");
  CHECK(by_hand.says("unbound immediate PersistentVolumeClaims"));
}

TEST_CASE("capacity binds the claims of each copy") {
  Cluster cluster({.apply = {.controllers = true, .as_one_set = true}});
  const std::string state = nodes({7}) + storage_class();
  const std::string release = App{.kind = "StatefulSet", .spec = kClaimTemplate}.yaml();
  const std::vector<Input> inputs = {Input::from_bytes(state),
                                     Input::from_bytes(release, Input::Role::apply)};
  CHECK(capacity(cluster, {.options = {.batch = cluster.load(inputs)}}).sets == 3);
}

TEST_CASE("quotas count claims and objects") {
  const App db = {.kind = "StatefulSet", .spec = kClaimTemplate};
  for (const char* hard : {"requests.storage: 3Gi", "persistentvolumeclaims: 1",
                           "disk.storageclass.storage.k8s.io/requests.storage: 2Gi"}) {
    CAPTURE(hard);
    Staging cluster(nodes({4}) + storage_class() + quota(hard));
    CHECK(cluster.apply(db).verdicts() == "web=stuck:1/2");
    CHECK(cluster.says("its claim data-web-1 is refused: exceeded quota"));
  }
  Staging cluster(nodes({4}) + quota("count/deployments.apps: 1, services.nodeports: 1"));
  CHECK(cluster.apply(App{}).apply(App{}.yaml() + App{.name = "more"}.yaml()).verdicts() ==
        "web=unchanged:2/2 more=stuck:0/0");
  CHECK(
      cluster.apply(object("v1", "Service", "door", "spec: {type: NodePort, ports: [{port: 1}, {port: 2}]}"))
          .says("requested: services.nodeports=2"));
}

TEST_CASE("a quota on a kind that the state does not list refuses only what it must") {
  const std::string limits =
      object("v1", "ResourceQuota", "team", "spec: {hard: {secrets: 2}}, status: {used: {secrets: 1}}");
  const auto secret = [](std::string_view name) { return object("v1", "Secret", name, "type: Opaque"); };
  Staging cluster(nodes({1}) + limits);
  CHECK_FALSE(cluster.apply(secret("a")).warns("quota"));
  CHECK(cluster.apply(secret("a") + secret("b")).warns("has room for 1 more secrets"));
  CHECK(cluster.verdicts().empty());
  CHECK(cluster.apply(secret("a") + secret("b") + secret("c"))
            .says("quota team allows 2 secrets, and 3 are applied"));
}

TEST_CASE("a pod that is applied again stays where it runs") {
  const auto pod = [](int cpus) {
    return object(
        "v1", "Pod", "solo",
        "spec: {containers: [{name: c, resources: {requests: {cpu: " + std::to_string(cpus) + "}}}]}");
  };
  Staging cluster(nodes({2}));
  cluster.apply(pod(1));
  cluster.add(nodes({2}, "unschedulable: true"));
  CHECK(cluster.apply(pod(1)).spread() == "n1=1");
  CHECK(cluster.apply(pod(2)).spread() == "=1");
}

}  // namespace
}  // namespace stowage::applying_test
