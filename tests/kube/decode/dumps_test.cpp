#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "tests/kube/decode/reading.h"

namespace stowage::kube {
namespace {

// What a Reader makes of a folder with these files.
struct FolderReading {
  explicit FolderReading(const std::map<std::string, std::string>& files,
                         ReadRequest request = {.recursive = true}) {
    request.path = (std::filesystem::temp_directory_path() / "stowage-dump-XXXXXX").string();
    REQUIRE(mkdtemp(request.path.data()) != nullptr);
    for (const auto& [name, text] : files) {
      const std::filesystem::path path = std::filesystem::path(request.path) / name;
      std::filesystem::create_directories(path.parent_path());
      std::ofstream(path) << text;
    }
    const parallel::Workers workers(1);
    Reader reader(workers);
    try {
      for (const Manifest::Entry& entry : reader.read(request).entries)
        objects += describe(*entry.object) + ';';
    } catch (const InputError& thrown) {
      error = thrown.what();
    }
    for (const std::string& warning : reader.warnings()) warnings += warning;
    std::filesystem::remove_all(request.path);
  }

  std::string objects;
  std::string warnings;
  std::string error;
};

const std::string kUntypedNode = R"({"metadata": {"name": "n"}})";
const std::string kUntypedPod =
    R"({"metadata": {"name": "p", "namespace": "shop"}, "spec": {"containers": [{}]}})";

std::string typed_list(const std::string& kind, const std::string& items) {
  return R"({"kind": ")" + kind + R"(List", "apiVersion": "v1", "items": [)" + items + "]}\n";
}

bool mentions(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

TEST_CASE("the folder of kubectl cluster-info dump loads, also where its lists state no kind") {
  std::map<std::string, std::string> files = {
      {"nodes.json", R"({"metadata": {}, "items": [)" + kUntypedNode + "]}"},
      {"shop/pods.json", typed_list("Pod", kUntypedPod)},
      {"shop/events.json", R"({"metadata": {}, "items": [{"reason": "Pulled"}]})"},
      {"shop/replication-controllers.json", R"({"metadata": {}, "items": null})"},
      {"shop/p/logs.txt", "==== START logs"}};
  CHECK(FolderReading(files).objects == "Node n;Pod shop/p;");
  CHECK(FolderReading(files).warnings == "");
  CHECK(mentions(FolderReading(files, {}).warnings, "-R reads them"));

  SUBCASE("another file is skipped with a warning") {
    files["notes.json"] = R"({"ticket": 7})";
    CHECK(FolderReading(files).objects == "Node n;Pod shop/p;");
    CHECK(mentions(FolderReading(files).warnings, "notes.json"));
  }
  SUBCASE("a file that was added is read, and checked") {
    files["more.yaml"] = "{apiVersion: v1, kind: Node, metadata: {name: m}}";
    CHECK(FolderReading(files).objects == "Node m;Node n;Pod shop/p;");
    files["more.yaml"] = "{apiVersion: v1, kind: Node, metadata: {name: m}, spec: {taints: 1}}";
    CHECK(mentions(FolderReading(files).error, "spec.taints"));
  }
  SUBCASE("a file of the dump that is cut short is an error") {
    files["shop/pods.json"].resize(70);
    CHECK(mentions(FolderReading(files).error, "cut short"));
  }
  SUBCASE("what is applied is never taken for a dump") {
    CHECK(mentions(FolderReading(files, {.recursive = true, .decode = {.applied = true}}).error, "kind"));
  }
}

TEST_CASE("what kubectl cluster-info dump prints loads with its logs") {
  const std::string log =
      "==== START logs for container c of pod shop/p ====\n{\"kind\": \xff\nno line break"
      "==== END logs for container c of pod shop/p ====\n";
  const std::string dump = typed_list("Pod", kUntypedPod) + log + log + typed_list("Node", kUntypedNode);
  CHECK(testing::Reading(dump + "Cluster info dumped to standard output\n").summary() ==
        "Pod shop/p, Node n");
  CHECK(mentions(testing::Reading(dump + log.substr(0, 60)).error, "cut short"));
}

TEST_CASE("a support bundle loads without what it copied from hosts") {
  std::map<std::string, std::string> files = {
      {"bundle/analysis.json", R"([{"name": "check"}])"},
      {"bundle/cluster-info/cluster_version.json", R"({"string": "v1.34.3"})"},
      {"bundle/cluster-resources/groups.json", R"([{"name": "apps"}])"},
      {"bundle/cluster-resources/auth-cani-list/shop.json", R"([{"verbs": []}])"},
      {"bundle/cluster-resources/nodes.json", "[" + kUntypedNode + "]"},
      {"bundle/cluster-resources/pods/nodes.json", "[" + kUntypedPod + "]"},  // A namespace of that name.
      {"bundle/cluster-resources/pvcs/shop.json", "null"},
      {"bundle/cluster-resources/storage-classes.json",
       R"([{"metadata": {"name": "fast"}, "provisioner": "a"}])"},
      {"bundle/host/manifests/etcd.yaml", testing::sample_pod_json("etcd")}};
  CHECK(FolderReading(files).objects == "Node n;Pod shop/p;StorageClass fast;");
  CHECK(FolderReading(files).warnings == "");
  files["bundle/cluster-resources/pods-errors.json"] = R"({"ml": "pods is forbidden"})";
  CHECK(mentions(FolderReading(files).warnings, "pods-errors.json"));
}

TEST_CASE("a must-gather loads without its metrics and static pods") {
  const FolderReading reading(
      {{"image/cluster-scoped-resources/core/nodes/n.yaml", typed_list("Node", kUntypedNode)},
       {"image/etcd_info/member_list.json", R"({"members": []})"},
       {"image/static-pods/etcd.yaml", testing::sample_pod_json("etcd")},
       {"image/namespaces/shop/core/pods.yaml", typed_list("Pod", kUntypedPod)},
       {"image/namespaces/shop/apps/daemonsets.yaml",
        "---\napiVersion: apps/v1\nitems: null\nkind: DaemonSetList\n"}});
  CHECK(reading.objects == "Node n;Pod shop/p;");
  CHECK(reading.warnings == "");
}

}  // namespace
}  // namespace stowage::kube
