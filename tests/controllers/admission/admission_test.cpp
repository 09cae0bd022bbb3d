#include <doctest/doctest.h>

#include "controllers/admission/admission.h"
#include "tests/support/builders.h"

namespace stowage::testing {
namespace {

using controllers::Arrival;

struct ApiServer {
  template <class T>
  void store(const char* name, T object) {
    object.name = name;
    controllers::admit_object(object, Arrival::state, objects);
    objects.put(std::make_shared<T>(std::move(object)));
  }
  void limit(const char* name, std::vector<model::LimitRange::Item> items) {
    model::LimitRange range;
    range.limits = std::move(items);
    store(name, range);
  }
  void priority_class(const char* name, std::int32_t value, bool is_default = false) {
    model::PriorityClass created;
    created.value = value;
    created.global_default = is_default;
    store(name, created);
  }
  // The refusal, or "".
  std::string admit(TestPod& pod, Arrival arrival = Arrival::applied) const {
    return controllers::PodAdmission(objects, {}).admit(pod.pod, arrival).value_or("");
  }

  model::ObjectStore objects;
};

TestPod asking(Amounts requests, Amounts limits = {}) {
  TestPod pod("p");
  pod.spec().containers[0].resources = {resources(requests), resources(limits)};
  return pod;
}

const model::ResourceRequirements& first_container(const TestPod& pod) {
  return pod.pod.spec->containers[0].resources;
}

TEST_CASE_FIXTURE(ApiServer, "a limit stands in for a missing request, before a LimitRange can") {
  limit("r", {{.type = "Container", .default_request = resources({{"cpu", "100m"}, {"memory", "1Gi"}})}});
  TestPod pod = asking({{"ephemeral-storage", "0"}}, {{"cpu", "2"}, {"ephemeral-storage", "1Gi"}});
  CHECK(admit(pod) == "");
  CHECK(first_container(pod).requests ==
        resources({{"ephemeral-storage", "0"}, {"cpu", "2"}, {"memory", "1Gi"}}));
}

TEST_CASE_FIXTURE(ApiServer, "the last item of the first LimitRange gives the default") {
  limit("b", {{.type = "Container", .max = resources({{"cpu", "8"}, {"memory", "1Gi"}})}});
  limit("a", {{.type = "Container", .default_limit = resources({{"cpu", "1"}})},
              {.type = "Container", .default_limit = resources({{"cpu", "2"}})}});
  TestPod pod = asking({});
  TestPod elsewhere = asking({}).ns("other");
  CHECK(admit(pod) == "");
  CHECK(admit(elsewhere) == "");
  CHECK(first_container(pod).requests == resources({{"cpu", "2"}, {"memory", "1Gi"}}));
  CHECK(first_container(elsewhere).requests.empty());
}

TEST_CASE("a LimitRange refuses what lies outside it") {
  struct Row {
    model::LimitRange::Item item;
    TestPod pod;
    std::string refusal;
  };
  const model::ResourceList one_cpu = resources({{"cpu", "1"}});
  const model::ResourceList twice = resources({{"cpu", "2"}});
  Row rows[] = {
      {{.type = "Container", .min = one_cpu, .max = one_cpu}, asking({{"cpu", "1"}}), ""},
      {{.type = "Container", .min = one_cpu},
       asking({{"cpu", "999m"}}),
       "minimum cpu usage per Container is 1, but request is 999m"},
      {{.type = "Container", .max = resources({{"memory", "1G"}})},
       asking({}, {{"memory", "1Gi"}}),
       "maximum memory usage per Container is 1G, but limit is 1Gi"},
      {{.type = "Pod", .min = one_cpu, .max = twice},
       asking({}),
       "[minimum cpu usage per Pod is 1.  No request is specified, "
       "maximum cpu usage per Pod is 2.  No limit is specified]"},
      {{.type = "Pod", .max = twice},
       asking({}, {{"cpu", "2"}}).sidecar({{"cpu", "1m"}}),
       "maximum cpu usage per Pod is 2, but request is 2001m"},
      {{.type = "Container", .max_limit_request_ratio = twice}, asking({{"cpu", "1"}}, {{"cpu", "2"}}), ""},
      {{.type = "Container", .max_limit_request_ratio = twice},
       asking({{"cpu", "1"}}, {{"cpu", "2500m"}}),
       "cpu max limit to request ratio per Container is 2, but provided ratio is 2.500000"},
      {{.type = "Container", .default_limit = one_cpu},
       asking({{"cpu", "2"}}),
       R"(spec.containers[0].resources.requests: Invalid value: "2": must be less than or equal to cpu limit of 1)"},
  };
  for (Row& row : rows) {
    ApiServer server;
    server.limit("r", {row.item});
    CHECK(server.admit(row.pod) == row.refusal);
  }
}

TEST_CASE_FIXTURE(ApiServer, "pod-level requests come from the containers, then from the pod's limits") {
  TestPod pod = asking({{"cpu", "1"}}, {{"hugepages-2Mi", "4Mi"}}).sidecar({{"cpu", "500m"}});
  pod.spec().resources.limits = resources({{"cpu", "4"}, {"memory", "2Gi"}});
  CHECK(admit(pod) == "");
  CHECK(pod.pod.spec->resources.requests ==
        resources({{"cpu", "1500m"}, {"memory", "2Gi"}, {"hugepages-2Mi", "4Mi"}}));
}

TEST_CASE_FIXTURE(ApiServer, "on the host's network every port is a host port") {
  TestPod pod("p");
  pod.spec().host_network = true;
  pod.spec().containers[0].ports = {{.container_port = 53}};
  CHECK(admit(pod) == "");
  CHECK(pod.pod.spec->containers[0].ports[0].host_port == 53);
}

TEST_CASE_FIXTURE(ApiServer, "priority comes from the named class, or the lowest default") {
  priority_class("high", 1000);
  priority_class("default-a", 20, true);
  priority_class("default-b", 10, true);
  const auto priority_of = [&](const char* name) {
    TestPod pod("p");
    pod.spec().priority.reset();
    pod.spec().priority_class_name = name;
    const std::string refusal = admit(pod);
    return refusal.empty() ? std::to_string(pod.pod.priority()) : refusal;
  };
  CHECK(priority_of("high") == "1000");
  CHECK(priority_of("") == "10");
  CHECK(priority_of("system-node-critical") == "2000001000");
  CHECK(priority_of("gone") == "no PriorityClass with name gone was found");
}

TEST_CASE_FIXTURE(ApiServer, "only a pod of the state may state a priority without its class") {
  TestPod applied = TestPod("p").priority(7);
  TestPod existing = applied;
  CHECK(admit(applied).starts_with("the integer value of priority (7) must not be provided"));
  CHECK(admit(existing, Arrival::state) == "");
  CHECK(existing.pod.priority() == 7);
}

TEST_CASE_FIXTURE(ApiServer, "a RuntimeClass adds its overhead, selector and tolerations") {
  model::RuntimeClass runtime;
  runtime.overhead = resources({{"cpu", "250m"}});
  runtime.node_selector = {{"sandbox", "yes"}};
  runtime.tolerations = {{.key = "sandbox", .exists = true}};
  store("kata", runtime);
  TestPod pod("p");
  pod.spec().runtime_class_name = "kata";
  TestPod conflicting = TestPod(pod).node_selector("sandbox", "no");
  TestPod other_overhead = TestPod(pod).overhead({{"cpu", "1"}});

  CHECK(admit(pod) == "");
  CHECK(pod.pod.spec->overhead == runtime.overhead);
  CHECK(pod.pod.spec->node_selector == runtime.node_selector);
  CHECK(pod.pod.spec->tolerations.back() == runtime.tolerations[0]);
  CHECK(admit(conflicting).starts_with("conflict: "));
  CHECK(admit(other_overhead) ==
        "pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead");
}

TEST_CASE_FIXTURE(ApiServer, "a pod tolerates being on a failed node, but not going to one") {
  TestPod pod("p");
  TestPod tolerant = TestPod("p").tolerate("");
  CHECK(admit(pod) == "");
  CHECK(admit(tolerant) == "");
  CHECK(model::tolerates(pod.pod.spec->tolerations,
                         {"node.kubernetes.io/unreachable", {}, TaintEffect::NoExecute}));
  CHECK(!model::tolerates(pod.pod.spec->tolerations,
                          {"node.kubernetes.io/unreachable", {}, TaintEffect::NoSchedule}));
  CHECK(tolerant.pod.spec->tolerations.size() == 1);
}

TEST_CASE_FIXTURE(ApiServer, "where a pod comes from decides what admission may do") {
  TestPod source = asking({}, {{"cpu", "1"}}).terminating().nominated("n");
  source.spec().runtime_class_name = "gone";
  TestPod stored = TestPod(source).uid("1");
  TestPod running = TestPod(source).on("n");
  TestPod applied = stored;

  CHECK(admit(stored, Arrival::state) == "");
  CHECK(first_container(stored).requests.empty());
  CHECK(admit(running, Arrival::state) == "");
  CHECK(first_container(running).requests == resources({{"cpu", "1"}}));
  CHECK(running.pod.terminating);
  CHECK(admit(applied) == R"(pod rejected: RuntimeClass "gone" not found)");
  CHECK(!applied.pod.terminating);
  CHECK(applied.pod.status.nominated_node_name.empty());
}

TEST_CASE_FIXTURE(ApiServer, "replicas go on sharing a spec unless their labels or namespace change it") {
  limit("r", {{.type = "Container", .default_request = resources({{"cpu", "1"}})}});
  TestTerm term(kHostKey, selector("app", "web"));
  term.term.match_label_keys = {"version", "absent"};
  term.term.mismatch_label_keys = {"tenant"};
  const TestPod source = TestPod("p").label("version", "1").label("tenant", "t").anti_affinity(term);
  std::vector<TestPod> pods = {source, TestPod(source).label("unrelated", "x"),
                               TestPod(source).label("version", "2"), TestPod(source).ns("other")};
  controllers::PodAdmission admission(objects, {});
  for (TestPod& pod : pods) CHECK(!admission.admit(pod.pod, Arrival::applied));

  const auto selector_in = [](const TestPod& pod) {
    return pod.pod.spec->affinity->pod_anti.required[0].label_selector;
  };
  CHECK(&*pods[0].pod.spec == &*pods[1].pod.spec);
  CHECK(selector_in(pods[0]) ==
        selector_of({in("app", {"web"}), in("version", {"1"}), not_in("tenant", {"t"})}));
  CHECK(selector_in(pods[2]) ==
        selector_of({in("app", {"web"}), in("version", {"2"}), not_in("tenant", {"t"})}));
  CHECK(selector_in(source) == selector("app", "web"));
  CHECK(first_container(pods[2]).requests == resources({{"cpu", "1"}}));
  CHECK(first_container(pods[3]).requests.empty());
}

TEST_CASE_FIXTURE(ApiServer, "a claim without a class gets the newest default") {
  for (const auto& [name, created] : {std::pair{"a-old", 1}, {"b-new", 2}, {"c-new", 2}}) {
    model::StorageClass storage_class;
    storage_class.created = created;
    storage_class.annotations = {{"storageclass.kubernetes.io/is-default-class", "true"}};
    store(name, storage_class);
  }
  model::PersistentVolumeClaim unset;
  model::PersistentVolumeClaim none;
  none.storage_class_name = "";
  controllers::admit_object(unset, Arrival::applied, objects);
  controllers::admit_object(none, Arrival::applied, objects);
  CHECK(unset.storage_class_name == Symbol("b-new"));
  CHECK(none.storage_class_name == Symbol(""));
}

TEST_CASE_FIXTURE(ApiServer, "applying a claim again leaves it bound") {
  model::PersistentVolumeClaim bound;
  bound.volume_name = "pv-1";
  bound.phase = model::PersistentVolumeClaim::Phase::Bound;
  bound.annotations = {{"pv.kubernetes.io/bind-completed", "yes"}};
  store("data", bound);
  model::PersistentVolumeClaim applied;
  applied.name = "data";
  controllers::admit_object(applied, Arrival::applied, objects);
  CHECK(applied.volume_name == "pv-1");
  CHECK(applied.phase == bound.phase);
  CHECK(applied.annotations == bound.annotations);
}

TEST_CASE_FIXTURE(ApiServer, "applying a workload without replicas keeps the autoscaler's count") {
  model::Workload scaled(model::Kind::Deployment);
  scaled.replicas = 20;
  store("web", scaled);
  for (const std::optional<std::int32_t> stated : {std::optional<std::int32_t>{}, {0}}) {
    model::Workload applied(model::Kind::Deployment);
    applied.name = "web";
    applied.replicas = stated;
    controllers::admit_object(applied, Arrival::applied, objects);
    CHECK(applied.replicas == stated.value_or(20));
  }
}

}  // namespace
}  // namespace stowage::testing
