#include <absl/strings/str_replace.h>
#include <doctest/doctest.h>

#include "kube/decode/sharing/daemon_pin.h"
#include "model/pod.h"
#include "tests/kube/decode/reading.h"

namespace stowage::kube {
namespace {

bool share_a_spec(const std::string& first, const std::string& second) {
  const testing::Reading reading(testing::sample_pod_json("a", first) + '\n' +
                                 testing::sample_pod_json("b", second));
  REQUIRE(reading.error == "");
  return &*reading.at<model::Pod>(0).spec == &*reading.at<model::Pod>(1).spec;
}

std::string preferring_zone(const std::string& zone) {
  return R"("affinity":{"nodeAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":[{"weight":1,)"
         R"("preference":{"matchExpressions":[{"key":"zone","operator":"In","values":[")" +
         zone + R"("]}]}}]}})";
}

}  // namespace

TEST_CASE("pods that are read together share a spec only if all of it is equal") {
  CHECK(share_a_spec("", ""));
  CHECK(share_a_spec(R"("nodeName":"x")", R"("nodeName":"y")"));
  CHECK(share_a_spec(preferring_zone("a"), preferring_zone("a")));
  CHECK_FALSE(share_a_spec(preferring_zone("a"), preferring_zone("b")));
  CHECK_FALSE(share_a_spec(preferring_zone("a"), ""));
  CHECK_FALSE(share_a_spec(R"("hostNetwork":true)", ""));
  CHECK_FALSE(share_a_spec(R"("tolerations":[{"key":"x"}])", R"("tolerations":[{"key":"y"}])"));
}

TEST_CASE("a stored pod takes from the pod before it only what is equal") {
  const std::string pattern =
      R"({"apiVersion":"v1","kind":"Pod","metadata":{"name":"p","uid":"u","labels":{"app":"web"},)"
      R"("ownerReferences":[{"kind":"ReplicaSet","name":"web-1","controller":true}]},)"
      R"("spec":{"nodeName":"node-a","containers":[{"name":"main","image":"app:1","volumeMounts":[{"name":"token-a"}]}],)"
      R"("volumes":[{"name":"token-a","projected":{}},{"name":"data","persistentVolumeClaim":{"claimName":"claim-a"}}],)"
      R"("hostname":"host-a","priority":1,"hostNetwork":true,"nodeSelector":{"a":"bc"},"schedulerName":"last"}})";
  struct Edit {
    std::string from;
    std::string to;
    bool keeps_spec;
  };
  const Edit edits[] = {{"node-a", "a-longer-node-name", true},
                        {"token-a", "token-bb", true},
                        {"host-a", "host-bb", true},
                        {R"("app":"web")", R"("app":"db")", true},
                        {"web-1", "web-2", true},
                        {R"("controller":true)", R"("controller":false)", true},
                        {R"("node-a")", "null", true},
                        {"main", "side", false},
                        {"app:1", "app:2", false},
                        {R"("data")", R"("logs")", false},
                        {"claim-a", "claim-b", false},
                        {R"("priority":1)", R"("priority":2)", false},
                        {R"("hostNetwork":true)", R"("hostNetwork":false)", false},
                        {R"("a":"bc")", R"("ab":"c")", false},
                        {"last", "lass", false}};
  for (const Edit& edit : edits) {
    CAPTURE(edit.to);
    const std::string edited = absl::StrReplaceAll(pattern, {{edit.from, edit.to}});
    const testing::Reading both(pattern + edited);
    const testing::Reading alone(edited);
    const auto& got = both.at<model::Pod>(1);
    const auto& wanted = alone.at<model::Pod>(0);
    CHECK(*got.spec == *wanted.spec);
    CHECK((&*got.spec == &*both.at<model::Pod>(0).spec) == edit.keeps_spec);
    CHECK(got.node_name == wanted.node_name);
    CHECK(got.labels == wanted.labels);
    CHECK((got.controller ? got.controller->name : "") == (wanted.controller ? wanted.controller->name : ""));
  }
}

TEST_CASE("each stored pod of a DaemonSet keeps the node that it is for") {
  const std::string pattern =
      R"({"apiVersion":"v1","kind":"Pod","metadata":{"name":"p","uid":"u"},"spec":{"affinity":{"nodeAffinity":{)"
      R"("requiredDuringSchedulingIgnoredDuringExecution":{"nodeSelectorTerms":[{"matchFields":[)"
      R"({"key":"metadata.name","operator":"In","values":["NODE"]}]}]}}},"containers":[{"name":"main"}]}})";
  const std::vector<std::string> nodes = {"a", "b", "b", "a", "a-much-longer-name"};
  std::string text;
  for (const std::string& node : nodes) text += absl::StrReplaceAll(pattern, {{"NODE", node}});
  const testing::Reading reading(text);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const model::PodSpec& spec = *reading.at<model::Pod>(i).spec;
    CHECK(spec.affinity->node.required->terms.at(0).match_fields.at(0).values.at(0).str() == nodes[i]);
    CHECK(spec.containers.size() == 1);
  }
}

TEST_CASE("a DaemonSet's running pods share a spec, and get their own pins back") {
  const std::string pattern =
      R"({"apiVersion":"v1","kind":"Pod","metadata":{"name":"p","uid":"u","ownerReferences":[)"
      R"({"kind":"DaemonSet","name":"agent","controller":true}]},"spec":{"nodeName":"ON","affinity":{"nodeAffinity":{)"
      R"("requiredDuringSchedulingIgnoredDuringExecution":{"nodeSelectorTerms":[{"matchFields":[)"
      R"({"key":"metadata.name","operator":"In","values":["FOR"]}]}]}}},"containers":[{"name":"main"}]}})";
  const std::vector<std::pair<std::string, std::string>> pods = {
      {"a", "a"}, {"b", "b"}, {"", "c"}, {"d", "e"}, {"f", "f"}};
  std::string text;
  for (const auto& [on, pin] : pods) text += absl::StrReplaceAll(pattern, {{"ON", on}, {"FOR", pin}});
  const testing::Reading reading(text);
  for (std::size_t i = 0; i < pods.size(); ++i) {
    model::Pod pod = reading.at<model::Pod>(i);
    CHECK((&*pod.spec == &*reading.at<model::Pod>(0).spec) == (pods[i].first == pods[i].second));
    if (!pod.node_name.empty()) restore_pin(pod);
    CHECK(pod.spec->affinity->node.required->terms.at(0).match_fields.at(0).values.at(0).str() ==
          pods[i].second);
  }
}

}  // namespace stowage::kube
