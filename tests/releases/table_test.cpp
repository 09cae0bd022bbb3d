#include <doctest/doctest.h>

#include <array>
#include <stdexcept>
#include <string>

#include "model/release.h"
#include "tests/releases/run.h"

namespace stowage::release_test {
namespace {

using model::Release;

TEST_CASE("a version may have a v, a patch and a vendor's suffix") {
  for (const char* text : {"1.33", "v1.33", "1.33+", " 1.33\n"}) CHECK(Release(text).version.str() == "1.33");
  for (const char* text : {"1.33.4", "v1.33.4-eks-a1b2c3", "v1.33.4+k3s1", "1.33.4-gke.1200"})
    CHECK(Release(text).version.str() == "1.33.4");
  for (const char* text :
       {"33", "1.33.x", "1.33.", "1.-33", "2.33", "1,33", "latest", "1.3", "1.30", "1.38"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(Release{text}, std::invalid_argument);
  }
}

TEST_CASE("the default behaves as 1.34's latest patch") {
  Release named("1.34");
  named.is_assumed = true;
  CHECK(named == Release());
  CHECK_FALSE(named.names_untolerated_taint);
}

TEST_CASE("a gate is refused if it is unknown to the release, locked, misspelt or not modelled") {
  CHECK_THROWS_WITH(Release("1.31", "PodLevelResources=true"),
                    "Kubernetes 1.31 has no feature gate PodLevelResources");
  CHECK_THROWS_WITH(Release("1.37", "GangScheduling=true"),
                    "Kubernetes 1.37 has no feature gate GangScheduling");
  CHECK_THROWS_WITH(Release("1.36", "ImageVolume=false"),
                    "feature gate ImageVolume is locked to true in Kubernetes 1.36");
  CHECK_THROWS_WITH(Release("", "imagevolume=true"), "feature gate imagevolume is spelled ImageVolume");
  CHECK_THROWS_WITH(Release("1.37", "CompositePodGroup=true"),
                    "feature gate CompositePodGroup=true bears on placement, and is not modelled");
  for (const char* text : {"ImageVolume", "ImageVolume=yes", "=true", "AllBeta=false", "AllAlpha=true"}) {
    CHECK_THROWS_AS(Release("", text), std::invalid_argument);
  }
}

TEST_CASE("gates are read as Kubernetes reads them, and those that do not bear on placement do nothing") {
  CHECK(Release("", "SchedulerQueueingHints=false, SidecarContainers=true,,OpportunisticBatching=0") ==
        Release());
  CHECK(Release("", "ImageVolume=false,ImageVolume = T").image_volumes);
  CHECK_FALSE(Release("1.36", "GangScheduling=true").gang_scheduling);
  CHECK(Release("1.37", "GenericWorkload=true").gangs_preempt_as_one);
  CHECK(Release("1.34", "DRADeviceTaints=true").device_taint_rules);
  CHECK_FALSE(Release("1.36").device_taint_rules);
}

TEST_CASE("a field that a release drops gives a warning") {
  struct Row {
    const char* drops;
    const char* keeps;
    std::string state;
    const char* field;
  };
  const Row rows[] = {
      {"1.33", "1.34", pod("p", {.spec = "resources: {requests: {cpu: 2}}"}), "spec.resources"},
      {"1.33", "1.34", pod("p", {.spec = "resourceClaims: [{name: gpu, resourceClaimName: gpu}]"}),
       "resourceClaims"},
      {"1.32", "1.33",
       pod("p", {.status = "containerStatuses: [{name: main, resources: {requests: {cpu: 2}}}]"}),
       "resources"},
      {"1.34", "1.35", pod("p", {.spec = "volumes: [{name: v, image: {reference: data}}]"}),
       "volumes[0].image"},
      {"1.35", "1.36", node("a", {.status = "declaredFeatures: [A]"}), "declaredFeatures"},
      {"1.36", "1.37",
       object("storage.k8s.io/v1", "CSIDriver", "d", "spec: {preventPodSchedulingIfMissing: true}"),
       "IfMissing"},
      {"1.33", "1.34", object("v1", "PersistentVolumeClaim", "c", "spec: {volumeAttributesClassName: fast}"),
       "ClassName"},
      {"1.37", "1.37 GenericWorkload=true", pod("p", {.spec = "schedulingGroup: {podGroupName: g}"}),
       "schedulingGroup"},
  };
  for (const Row& row : rows) {
    CAPTURE(row.state);
    CHECK(Run(row.drops, row.state, "").warns_of(std::string(row.field) + ": this is"));
    CHECK_FALSE(Run(row.keeps, row.state, "").warns_of(row.field));
  }
}

TEST_CASE("the version that an input shows is its API server's, or else its newest kubelet's") {
  const std::string nodes = node("a", {.status = "nodeInfo: {kubeletVersion: v1.32.10-eks}"}) +
                            node("b", {.status = "nodeInfo: {kubeletVersion: v1.32.9}"}) + node("c");
  const std::string snapshot =
      nodes +
      object("v1", "Namespace", "kube-system, annotations: {stowage.io/kubernetes-version: v1.33.1}", "");
  const auto shown = [](const std::string& state) {
    return version_of(std::array{Input::from_bytes(state)}, 1);
  };
  CHECK(shown(node("a")).empty());
  CHECK(shown(nodes) == "v1.32.10-eks");
  CHECK(shown(snapshot) == "v1.33.1");
  CHECK(Run("", nodes, "").warns_of("--kubernetes-version"));
  CHECK(Run("", snapshot, "").warns_of("the API server is \"v1.33.1\""));
  CHECK_FALSE(Run("1.34", snapshot, "").warns_of("--kubernetes-version"));
}

}  // namespace
}  // namespace stowage::release_test
