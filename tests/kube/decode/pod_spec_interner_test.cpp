#include <doctest/doctest.h>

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

}  // namespace stowage::kube
