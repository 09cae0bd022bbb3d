#include "controllers/admission/quota.h"

#include <doctest/doctest.h>

#include "tests/support/builders.h"

namespace stowage::testing {
namespace {

struct Quotas {
  void add(const char* name, Amounts hard, Amounts used = {}, std::vector<Requirement> scopes = {}) {
    auto quota = std::make_shared<model::ResourceQuota>();
    quota->ns = "default";
    quota->name = name;
    quota->hard = resources(hard);
    quota->used = resources(used);
    quota->scopes = std::move(scopes);
    objects.put(quota);
    ledger = controllers::QuotaLedger(objects);
  }
  // The refusal, or "".
  std::string charge(const TestPod& pod) { return ledger.charge(pod.pod).value_or(""); }

  model::ObjectStore objects;
  controllers::QuotaLedger ledger{objects};
};

TEST_CASE_FIXTURE(Quotas, "a quota admits pods until it is used up") {
  add("team", {{"requests.cpu", "2"}, {"pods", "2"}, {"services", "0"}});
  const TestPod pod = TestPod("p").cpu("1");
  CHECK(charge(pod) == "");
  CHECK(charge(pod) == "");
  CHECK(charge(pod) ==
        "exceeded quota: team, requested: pods=1,requests.cpu=1, used: pods=2,requests.cpu=2, "
        "limited: pods=2,requests.cpu=2");
  CHECK(charge(TestPod(pod).ns("other")) == "");
  ledger.give_back(pod.pod);
  CHECK(charge(pod) == "");
}

TEST_CASE_FIXTURE(Quotas, "existing pods count only where the status is silent, and finished ones do not") {
  add("team", {{"cpu", "4"}, {"pods", "2"}}, {{"cpu", "3"}});
  ledger.count_existing(TestPod("running").cpu("3").pod);
  ledger.count_existing(TestPod("done").cpu("3").phase(model::PodPhase::Succeeded).pod);
  CHECK(charge(TestPod("p").cpu("1")) == "");
  CHECK(charge(TestPod("p").cpu("0")) ==
        "exceeded quota: team, requested: pods=1, used: pods=2, limited: pods=2");
}

TEST_CASE_FIXTURE(Quotas, "a pod that one quota refuses is charged to none") {
  add("a", {{"pods", "1"}});
  add("b", {{"requests.example.com/gpu", "1"}});
  CHECK(charge(TestPod("p").request("example.com/gpu", "2")).starts_with("exceeded quota: b,"));
  CHECK(charge(TestPod("p")) == "");
}

TEST_CASE_FIXTURE(Quotas, "a quota on cpu or memory makes containers state it, unless the pod does") {
  add("team", {{"limits.memory", "1Gi"}, {"cpu", "1"}});
  TestPod pod = TestPod("p").cpu("1");
  pod.spec().containers[0].name = "app";
  CHECK(charge(pod) == "failed quota: team: must specify limits.memory for: app");
  CHECK(charge(pod.pod_level({{"cpu", "1"}})) == "");
}

TEST_CASE("scopes choose the pods that a quota covers") {
  TestPod deadline("p");
  deadline.spec().has_active_deadline = true;
  TestPod high("p");
  high.spec().priority_class_name = "high";
  const TestPod plain("p");
  const TestPod burstable = TestPod("p").cpu("1");
  const TestPod across = TestPod("p").affinity(TestTerm(kZoneKey, selector("a", "b")).namespaces({"x"}));
  struct Row {
    Requirement scope;
    const TestPod& inside;
    const TestPod& outside;
  };
  const Row rows[] = {
      {exists("Terminating"), deadline, plain},         {exists("NotTerminating"), plain, deadline},
      {exists("BestEffort"), plain, burstable},         {exists("NotBestEffort"), burstable, plain},
      {exists("PriorityClass"), high, plain},           {in("PriorityClass", {"high"}), high, plain},
      {not_in("PriorityClass", {"high"}), plain, high}, {exists("CrossNamespacePodAffinity"), across, plain},
  };
  for (const Row& row : rows) {
    CAPTURE(row.scope.key.str());
    Quotas quotas;
    quotas.add("none", {{"pods", "0"}}, {}, {row.scope});
    CHECK(quotas.charge(row.inside) != "");
    CHECK(quotas.charge(row.outside) == "");
  }
}

TEST_CASE_FIXTURE(Quotas, "the scarcest resource decides how many copies of a set are allowed") {
  const TestPod small = TestPod("a").cpu("1");
  const TestPod large = TestPod("b").cpu("2");
  const model::Object* const set[] = {&small.pod, &large.pod};
  add("unrelated", {{"services", "1"}});
  CHECK(!ledger.copies_allowed(set));
  add("team", {{"cpu", "10"}, {"pods", "100"}}, {{"cpu", "2"}});
  CHECK(ledger.copies_allowed(set) == 2);
  add("strict", {{"memory", "1Ti"}});
  CHECK(ledger.copies_allowed(set) == 0);
}

}  // namespace
}  // namespace stowage::testing
