#include "kube/client/snapshot_redaction.h"

#include <doctest/doctest.h>

#include "kube/input/document.h"

namespace stowage::live {
namespace {

std::string redacted(model::Kind kind, const std::string& yaml) {
  const std::string json =
      kube::SnapshotRedaction().manifest(kind, kube::Document::parse(yaml, "test").root());
  return json.substr(json.find("\"metadata\""));
}

TEST_CASE("A snapshot keeps the annotations that are read, and those that are short and plain") {
  CHECK(
      redacted(model::Kind::Namespace,
               "metadata: {name: a, managedFields: [{}], annotations: {openshift.io/node-selector: a=b, "
               "other: a=b, time: '2026-01-01T00:00:00Z', words: --password hunter2, long: " +
                   std::string(64, 'a') + "}}") ==
      R"("metadata":{"name":"a","annotations":{"openshift.io/node-selector":"a=b","time":"2026-01-01T00:00:00Z"}}})");
}

TEST_CASE("Of a custom resource, a snapshot keeps no environment and no free text") {
  CHECK(redacted(model::Kind::VolcanoPodGroup,
                 "{metadata: {name: a}, spec: {minMember: 2, queue: gold, script: login hunter2, args: [a, "
                 "b=hunter2], "
                 "env: [{name: A, value: hunter2}], driver: {extraEnvVars: {A: hunter2}}}}") ==
        R"("metadata":{"name":"a"},"spec":{"minMember":2,"queue":"gold","args":["a"],"driver":{}}})");
}

}  // namespace
}  // namespace stowage::live
