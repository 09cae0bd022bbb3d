#include <doctest/doctest.h>
#include <fmt/core.h>

#include "controllers/apply/updates.h"
#include "kube/decode/reader.h"
#include "tests/api/applying/staging.h"

namespace stowage::applying_test {
namespace {

model::Workload read_workload(const std::string& yaml) {
  const parallel::Workers workers(1);
  const kube::Manifest manifest = kube::Reader(workers).read({.path = "test", .bytes = yaml});
  return static_cast<const model::Workload&>(*manifest.entries.at(0).object);
}

bool is_unchanged(const std::string& applied, const std::string& stored) {
  return controllers::has_same_template(read_workload(applied), read_workload(stored));
}

std::string replaced(std::string text, std::string_view part, std::string_view by) {
  REQUIRE(text.find(part) != std::string::npos);
  return text.replace(text.find(part), part.size(), by);
}

TEST_CASE("a field that states its default does not change a template") {
  const std::pair<App, App> pairs[] = {
      {{},
       {.pod = "dnsPolicy: ClusterFirst, restartPolicy: Always, schedulerName: default-scheduler, "
               "securityContext: {}, "
               "terminationGracePeriodSeconds: 30, hostNetwork: false, nodeSelector: {}, tolerations: [], "
               "priorityClassName: ''",
        .container = "imagePullPolicy: IfNotPresent, terminationMessagePath: /dev/termination-log, "
                     "terminationMessagePolicy: File"}},
      {{.pod = "serviceAccountName: a"}, {.pod = "serviceAccount: a, serviceAccountName: a"}},
      {{.pod = "serviceAccount: a"}, {.pod = "serviceAccount: a, serviceAccountName: a"}},
      {{.container =
            "livenessProbe: {httpGet: {port: 80}, initialDelaySeconds: 0}, ports: [{containerPort: 80}]"},
       {.container =
            "livenessProbe: {httpGet: {port: 80, path: /, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: "
            "10, "
            "successThreshold: 1, failureThreshold: 3}, ports: [{containerPort: 80, protocol: TCP}]"}},
      {{.container =
            "env: [{name: A, value: ''}, {name: B, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]"},
       {.container = "env: [{name: A}, {name: B, valueFrom: {resourceFieldRef: {resource: limits.cpu, "
                     "divisor: '0'}}}]"}},
      {{.pod = "volumes: [{name: a}, {name: b, secret: {secretName: s}}, {name: c, emptyDir: {sizeLimit: "
               "1024Mi}}]"},
       {.pod = "volumes: [{name: a, emptyDir: {}}, {name: b, secret: {secretName: s, defaultMode: 420}}, "
               "{name: c, emptyDir: {sizeLimit: 1Gi}}]"}}};
  for (const auto& [applied, stored] : pairs) {
    CAPTURE(stored.yaml());
    CHECK(is_unchanged(applied.yaml(), stored.yaml()));
  }
  CHECK(is_unchanged(App{}.yaml(), replaced(App{}.yaml(), "cpu: 1", "cpu: 1000m")));
  const std::string always = App{.container = "imagePullPolicy: Always"}.yaml();
  CHECK(is_unchanged(replaced(App{}.yaml(), "app:1", "host:5000/app"),
                     replaced(always, "app:1", "host:5000/app")));
  CHECK_FALSE(is_unchanged(App{}.yaml(), always));
}

TEST_CASE("every other field changes a template") {
  const App changes[] = {{.version = 2},
                         {.pod = "automountServiceAccountToken: false"},
                         {.pod = "terminationGracePeriodSeconds: 0"},
                         {.pod = "affinity: {}"},
                         {.pod = "nodeSelector: {protocol: ''}"},
                         {.container = "securityContext: {}"},
                         {.container = "args: ['']"},
                         {.container = "env: [{name: A}]"}};
  for (const App& changed : changes) {
    CAPTURE(changed.yaml());
    CHECK_FALSE(is_unchanged(changed.yaml(), App{}.yaml()));
    CHECK_FALSE(is_unchanged(App{}.yaml(), changed.yaml()));
  }
}

TEST_CASE("what others added to a stored template stays when its manifest is applied again") {
  const std::string restarted =
      replaced(App{}.yaml(), "template: {metadata: {",
               "template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: now}, ");
  CHECK(is_unchanged(App{}.yaml(), restarted));
  CHECK_FALSE(is_unchanged(restarted, App{}.yaml()));

  const std::string last_applied =
      R"(kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"template":{"metadata":{"labels":{"app":"web"}},)"
      R"("spec":{"containers":[{"name":"c","image":"app:1","resources":{"requests":{"cpu":1}}}]}}}}')";
  const App patched = {.container = "env: [{name: DEBUG, value: '1'}]", .annotations = last_applied};
  CHECK(is_unchanged(App{}.yaml(), patched.yaml()));
  CHECK_FALSE(is_unchanged(App{}.yaml(), patched.with(&App::version, 2).yaml()));
}

TEST_CASE("a snapshot tells a changed environment value without holding it") {
  const auto with_token = [](std::string_view token) {
    return App{.container = fmt::format("env: [{{name: TOKEN, value: {}}}]", token)};
  };
  Staging cluster(nodes({3}));
  CHECK(cluster.apply(with_token("hunter2")).state().find("hunter2") == std::string::npos);
  CHECK(cluster.apply(with_token("hunter2")).verdicts() == "web=unchanged:2/2");
  CHECK(Staging(cluster).apply(with_token("other")).verdicts() == "web=complete:2/2");

  std::string older = cluster.state();
  while (older.find("template-digest") != std::string::npos)
    older = replaced(older, "template-digest", "unread");
  Staging without_digests(older);
  CHECK(without_digests.apply(with_token("hunter2")).verdicts() == "web=complete:2/2");
  CHECK(without_digests.warns("its template counts as changed"));
}

TEST_CASE("a snapshot's digest does not outlast an edit of the template") {
  const std::string noted = App{.annotations = "stowage.io/template-digest: 1-1-1"}.yaml();
  CHECK(read_workload(noted).digests.whole == read_workload(App{}.yaml()).digests.whole);
}

TEST_CASE("a strategy that the API server would refuse is an error") {
  const App faulty[] = {{.spec = rolling("0", "0")},
                        {.spec = rolling("'1'", "0")},
                        {.spec = rolling("1", "101%")},
                        {.spec = "strategy: {type: OnDelete}"},
                        {.kind = "DaemonSet", .spec = rolling("1", "1", "updateStrategy")}};
  for (const App& app : faulty) {
    CAPTURE(app.spec);
    CHECK_THROWS_WITH_AS(Staging(nodes({1})).apply(app), doctest::Contains("trategy."), Error);
  }
}

}  // namespace
}  // namespace stowage::applying_test
