#include "kube/extender/http_extender.h"

#include <doctest/doctest.h>

#include <atomic>

#include "kube/extender/object_json.h"
#include "kube/input/document.h"
#include "tests/kube/extender/scripted_server.h"
#include "tests/support/builders.h"

namespace stowage::testing {
namespace {

using Positions = std::vector<std::size_t>;

// An extender whose server always gives one answer, with a pod and the nodes a, b and c to ask about.
struct ScriptedExtender {
  explicit ScriptedExtender(std::string answer, bool by_name = true, int timeout_milliseconds = 60'000)
      : server(std::move(answer)),
        extender({.url_prefix = server.url() + "/v1//",
                  .filter_verb = "filter",
                  .prioritize_verb = "prioritize",
                  .preempt_verb = "preempt",
                  .timeout = std::chrono::milliseconds(timeout_milliseconds),
                  .node_cache_capable = by_name}) {}

  auto filter() const { return extender.filter(pod.pod, nodes); }
  auto prioritize() const { return extender.prioritize(pod.pod, nodes); }
  auto preempt() const {
    return extender.preempt(pod.pod,
                            {{&a.node, {&low.pod}, 1, {&low.pod, &other.pod}}, {&b.node, {&low.pod}}});
  }
  kube::Document sent() const { return kube::Document::parse_json(server.requests().at(0).body, "request"); }

  ScriptedServer server;
  kube::HttpExtender extender;
  TestPod pod = TestPod("p").cpu("500m");
  TestPod low = TestPod("low").uid("low-uid");
  TestPod other = TestPod("other").uid("other-uid");
  TestNode a{"a"}, b{"b"}, c{"c"};
  std::vector<const model::Node*> nodes{&a.node, &b.node, &c.node};
};

template <class Call>
std::string attempt_error_of(Call call) {
  try {
    call();
  } catch (const engine::AttemptError& error) {
    return error.what();
  }
  return "no error";
}

TEST_CASE("an extender with a node cache filters by name, in one call") {
  const ScriptedExtender test(ScriptedServer::reply(
      R"({"nodenames": ["c", "c"], "failedNodes": {"a": "busy", "b": "busy"},
          "FailedAndUnresolvableNodes": {"b": "wrong model"}, "error": ""})"));
  const auto result = test.filter();
  CHECK(result.kept == Positions{2});
  CHECK(!result.returned_objects);
  REQUIRE(result.rejected.size() == 2);
  CHECK(!result.rejected[0].unresolvable);
  CHECK(result.rejected[1].unresolvable);
  CHECK(result.rejected[1].reason == "wrong model");

  REQUIRE(test.server.requests().size() == 1);
  CHECK(test.server.requests()[0].head.starts_with("POST /v1/filter HTTP/1.1"));
  CHECK(test.server.requests()[0].body.ends_with(R"("Nodes":null,"NodeNames":["a","b","c"]})"));
  CHECK(test.sent().root()["Pod"]["metadata"]["name"].string() == "p");
}

TEST_CASE("an extender without a node cache gets objects, and its names count for nothing") {
  const ScriptedExtender test(
      ScriptedServer::reply(R"({"NodeNames": ["a"], "Nodes": {"items": [{"metadata": {"name": "b"}}]}})"),
      false);
  const auto result = test.filter();
  CHECK(result.kept == Positions{1});
  CHECK(result.returned_objects);
  CHECK(test.sent().root()["Nodes"]["items"].size() == 3);
}

TEST_CASE("an extender's scores add up by host, unchecked") {
  const ScriptedExtender test(ScriptedServer::reply(
      R"([{"Host": "c", "Score": 50}, {"host": "a", "score": -1}, {"Host": "c", "Score": 1}, {"Host": "x", "Score": 9}])"));
  CHECK(test.prioritize() == std::vector<std::int64_t>{-1, 0, 51});
}

TEST_CASE("an extender's preempt reply replaces the candidates") {
  const std::string answer = ScriptedServer::reply(
      R"({"NodeNameToMetaVictims": {"a": {"Pods": [{"UID": "other-uid"}, {"UID": "other-uid"}]}}})");
  const ScriptedExtender test(answer);
  const auto result = test.preempt();
  REQUIRE(result.size() == 1);
  CHECK(result[0].pods == std::vector<const model::Pod*>{&test.other.pod});
  CHECK(result[0].budget_violations == 0);
  CHECK(test.sent().root()["NodeNameToMetaVictims"]["a"].json() ==
        R"({"Pods":[{"UID":"low-uid"}],"NumPDBViolations":1})");

  const ScriptedExtender whole(answer, false);
  whole.preempt();
  const kube::Document sent = whole.sent();
  CHECK((*sent.root()["NodeNameToVictims"]["b"]["Pods"].items())["spec"]["nodeName"].string() == "b");
}

TEST_CASE("whatever an extender's server does wrong is an error that names it and the verb") {
  const std::string answers[] = {
      ScriptedServer::kHang,
      "",
      "SSH-2.0-OpenSSH\r\n",
      "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{",
      ScriptedServer::reply("{}", 500),
      ScriptedServer::reply(""),
      ScriptedServer::reply("<html>"),
      ScriptedServer::reply("7"),
      ScriptedServer::reply(std::string(100'000, '[')),
  };
  for (const std::string& answer : answers) {
    CAPTURE(answer.substr(0, 100));
    const ScriptedExtender test(answer, true, answer == ScriptedServer::kHang ? 20 : 60'000);
    const auto start = [&](const std::string& verb) {
      return "failed " + verb + " with extender at URL " + test.server.url() + "/v1/" + verb;
    };
    CHECK(attempt_error_of([&] { test.filter(); }).starts_with(start("filter")));
    CHECK(attempt_error_of([&] { test.prioritize(); }).starts_with(start("prioritize")));
    CHECK(attempt_error_of([&] { test.preempt(); }).starts_with(start("preempt")));
  }
}

TEST_CASE("an extender's error says what was wrong with the reply") {
  const auto filter_error = [](const std::string& body, int status = 200) {
    return attempt_error_of([&] { ScriptedExtender(ScriptedServer::reply(body, status)).filter(); });
  };
  const auto preempt_error = [](const std::string& nodes) {
    const std::string body = R"({"NodeNameToMetaVictims": )" + nodes + '}';
    return attempt_error_of([&] { ScriptedExtender(ScriptedServer::reply(body)).preempt(); });
  };
  CHECK(filter_error("{}", 503).ends_with("/v1/filter, code 503"));
  CHECK(filter_error(R"({"Error": "out of licences"})").ends_with("/v1/filter: out of licences"));
  CHECK(filter_error(R"({"NodeNames": ["x"]})").ends_with(R"(node "x", which was not in the request)"));
  CHECK(filter_error(R"({"FailedNodes": {"x": ""}})").ends_with(R"(node "x", which was not in the request)"));
  CHECK(filter_error(R"({"NodeNames": [1]})").find("NodeNames[0]") != std::string::npos);
  CHECK(preempt_error(R"({"c": {}})").ends_with(R"(node "c", which was not in the request)"));
  CHECK(preempt_error(R"({"b": {"Pods": [{"UID": "other-uid"}]}})").ends_with("which is not on node b"));
}

TEST_CASE("a reply past the client's limit is refused") {
  const ScriptedServer server(ScriptedServer::reply("12345"));
  CHECK(kube::HttpClient({.timeout = {}, .most_reply_bytes = 5}).post_json(server.url(), "{}").body ==
        "12345");
  CHECK_THROWS_AS(kube::HttpClient({.timeout = {}, .most_reply_bytes = 4}).post_json(server.url(), "{}"),
                  kube::HttpError);
}

TEST_CASE("an extender with managed resources is asked only about pods that name one") {
  const kube::HttpExtender extender({.managed_resources = {"example.com/gpu"}});
  TestPod by_limit("p");
  by_limit.spec().containers[0].resources.limits = resources({{"example.com/gpu", "0"}});
  CHECK(!extender.is_interested(TestPod("p").cpu("1").pod));
  CHECK(extender.is_interested(by_limit.pod));
  CHECK(extender.is_interested(TestPod("p").init_container({{"example.com/gpu", "1"}}).pod));
}

TEST_CASE("an object on the wire has the model's values and the fields that the model lacks") {
  TestPod pod = TestPod("p").cpu("0.5").label("new", "").claim("data-p").tolerate("a").tolerate("b");
  pod.spec().volumes[0].name = "data";
  pod.pod.json = std::make_shared<const std::string>(R"({"kind": "Pod", "metadata": {"labels": {"old": "x"}},
      "spec": {"nodeName": "left", "containers": [{"command": ["run"], "resources": {"requests": {"cpu": 0.5}}}],
               "tolerations": [{"key": "a", "tolerationSeconds": 9}],
               "volumes": [{"name": "data", "emptyDir": {}}, {"name": "tmp", "emptyDir": {}}]}})");
  const kube::Document document = kube::Document::parse_json(kube::pod_json(pod.pod, {}), "pod");
  const kube::Value spec = document.root()["spec"];
  CHECK(document.root()["metadata"]["labels"].json() == R"({"new":""})");
  CHECK(document.root()["metadata"]["uid"].string() == kube::wire_uid(pod.pod));
  CHECK(!spec["nodeName"]);
  CHECK((*spec["containers"].items())["command"].json() == R"(["run"])");
  CHECK((*spec["containers"].items())["resources"].json() == R"({"requests":{"cpu":"500m"}})");
  CHECK(spec["tolerations"].json() ==
        R"([{"key":"a","operator":"Exists","tolerationSeconds":9},{"key":"b","operator":"Exists"}])");
  CHECK(spec["volumes"].json() ==
        R"([{"name":"data","persistentVolumeClaim":{"claimName":"data-p"}},{"name":"tmp","emptyDir":{}}])");
}

TEST_CASE("threads share an extender" * doctest::test_suite("concurrent")) {
  const ScriptedExtender test(ScriptedServer::reply(R"({"NodeNames": ["b"]})"));
  std::atomic<int> right = 0;
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int call = 0; call < 5; ++call) right += test.filter().kept == Positions{1} ? 1 : 0;
      });
    }
  }
  CHECK(right == 20);
}

}  // namespace
}  // namespace stowage::testing
