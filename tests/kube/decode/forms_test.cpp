#include <doctest/doctest.h>
#include <zlib.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "model/pod.h"
#include "tests/kube/decode/reading.h"

namespace stowage::kube {
namespace {

using testing::Reading;
using testing::repeated;
using testing::sample_pod_json;

std::string gzipped(std::string text) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string with_each(const std::string& text, const std::string& before, const std::string& after) {
  std::string result;
  for (const char c : text) result.append(before).append(1, c).append(after);
  return result;
}

std::string with_line_ends(const std::string& text, std::string_view end) {
  std::string result;
  for (const char c : text) result += c == '\n' ? end : std::string_view(&c, 1);
  return result;
}

std::string yaml_pod(const std::string& name) {
  return "apiVersion: v1\nkind: Pod\nmetadata:\n  name: " + name + "\nspec:\n  containers:\n  - name: main\n";
}

std::string kindless_pod(const std::string& name) {
  return R"({"metadata": {"name": ")" + name + R"("}, "spec": {"containers": [{"name": "main"}]}})";
}

TEST_CASE("files as people save them give the same objects") {
  const std::string a = sample_pod_json("a");
  const std::string b = sample_pod_json("b");
  const std::string list =
      "{\"apiVersion\": \"v1\",\n\"items\": [\n" + a + ",\n" + b + "\n],\n\"kind\": \"List\"}\n";
  const std::string yaml = yaml_pod("a") + "---\n" + yaml_pod("b");
  const std::string bare = kindless_pod("a") + ", " + kindless_pod("b");
  const std::string mark = "\xef\xbb\xbf";
  const std::string zero(1, '\0');
  const std::pair<std::string, std::string> forms[] = {
      {"list", list},
      {"documents", yaml},
      {"stream", a + b},
      {"lines of JSON", a + "\n\n" + b + "\n"},
      {"JSON documents", "# Source: a\n---\n" + a + "\n--- # b\n" + b + "\n---"},
      {"JSON, then YAML", a + "\n---\n" + yaml_pod("b")},
      {"array", "[" + a + ", null, " + b + "]"},
      {"array of lists", "[" + list + "]"},
      {"YAML array", "- " + a + "\n-\n- " + b},
      {"typed list", R"({"kind": "PodList", "apiVersion": "v1", "items": [)" + bare + "]}"},
      {"typed list, sorted", R"({"apiVersion": "v1", "items": [)" + bare + R"(], "kind": "PodList"})"},
      {"typed YAML list, sorted", "apiVersion: v1\nitems: [" + bare + "]\nkind: PodList\n"},
      {"appended YAML lists", "apiVersion: v1\nitems: [" + kindless_pod("a") + "]\nkind: PodList\n" +
                                  "apiVersion: v1\nitems: [" + b + "]\nkind: List\nmetadata: {}\n"},
      {"empty documents", "---\n---\n# nothing\n---\nnull\n---\n{}\n---\n" + yaml + "...\n---\n"},
      {"empty lists", R"({"kind": "List", "items": null}{"kind": "List", "items": []})" + a + b},
      {"other kinds", yaml + "---\n{apiVersion: example.com/v1, kind: Pod, items: [1], spec: 5}\n" +
                          "---\n{apiVersion: v1, kind: SecretList, items: [{data: {}}]}"},
      {"Helm's notice", "Pulled: registry.example/chart:1\nDigest: sha256:1\n---\n" + yaml},
      {"directive", "%YAML 1.1\n---\n" + yaml},
      {"indented", "\n  " + with_line_ends(yaml_pod("a"), "\n  ") + "\n---\n" + b},
      {"flow style", R"({"apiVersion": v1, kind: 'List', items: [)" + a + ", " + b + ",]}"},
      {"trailing commas",
       R"({"items": [)" + sample_pod_json("a", R"("priority": 1,)") + "," + b + R"(,], "kind": "List",})"},
      {"huge number", sample_pod_json("a", R"("terminationGracePeriodSeconds": 100000000000000000000)") + b},
      {"CRLF", with_line_ends(yaml, "\r\n")},
      {"CRLF JSON", with_line_ends(list, "\r\n")},
      {"CR", with_line_ends("# old Mac\n" + yaml, "\r")},
      {"byte order mark", mark + list},
      {"joined byte order marks", mark + yaml_pod("a") + "---\n" + mark + yaml_pod("b")},
      {"joined JSON with byte order marks", mark + a + mark + b},
      {"UTF-16 from PowerShell", "\xff\xfe" + with_each(with_line_ends(list, "\r\n"), "", zero)},
      {"UTF-16, appended", "\xff\xfe" + with_each(a, "", zero) + "\xff\xfe" + with_each(b, "", zero)},
      {"UTF-16BE", "\xfe\xff" + with_each(yaml, zero, "")},
      {"UTF-16 without a mark", with_each(yaml, "", zero)},
      {"UTF-32", with_each(yaml, "", zero + zero + zero)},
      {"code page", "# caf\xe9\n" + yaml + "# \x93quoted\x94"},
      {"code page in JSON", sample_pod_json("a", "\"hostname\": \"caf\xe9\"") + b},
      {"gzip", gzipped(list)},
      {"gzip of UTF-16", gzipped("\xff\xfe" + with_each(yaml, "", zero))},
      {"joined gzip", gzipped(a) + gzipped(b)},
  };
  for (const auto& form : forms) {
    CAPTURE(form.first);
    const Reading reading(form.second);
    CHECK(reading.summary() == "Pod default/a, Pod default/b");
    CHECK(reading.warnings.empty());
  }
}

TEST_CASE("a null field is absent, a null entry is empty or zero, and of equal keys the last counts") {
  const Reading reading(R"(
apiVersion: v1
kind: Pod
metadata: {name: a, namespace: , creationTimestamp: null, labels: {app: x, gone: x, app: web, gone: ~}}
spec:
  tolerations:
  -
  nodeSelector:
  containers:
  - {name: main, ports: , resources: {requests: {cpu: null}, limits: null}}
status:)");
  const auto& pod = reading.at<model::Pod>(0);
  CHECK(pod.ns == "default");
  CHECK(pod.labels == model::Labels{{"app", "web"}, {"gone", ""}});
  CHECK(pod.spec->tolerations.empty());
  CHECK(pod.spec->containers.at(0).resources.requests == model::ResourceList{{"cpu", {}}});
  CHECK(reading.warnings.size() == 2);
}

TEST_CASE("a time is read as Kubernetes and YAML libraries write it") {
  for (const std::string time :
       {"2025-01-31T09:30:00Z", "2025-01-31T04:00:00.25-05:30", "2025-01-31 09:30:00+00:00",
        "2025-01-31 09:30:00", "2025-01-31 09:30:00.000000000 Z", "2025-01-31T10:30:00+0100"}) {
    CAPTURE(time);
    const Reading reading("apiVersion: v1\nkind: Node\nmetadata:\n  name: a\n  creationTimestamp: " + time);
    CHECK(reading.at<model::Node>(0).created == 1738315800);
  }
}

TEST_CASE("a file that is cut anywhere is refused as cut short") {
  const std::string list =
      R"({"apiVersion": "v1", "items": [)" + sample_pod_json("a") + R"(, null], "kind": "List", "n": 1})";
  const std::string packed = gzipped(list);
  for (const std::string& whole : {list, sample_pod_json("a"), packed}) {
    for (std::size_t size = 2; size < whole.size(); ++size) {
      CAPTURE(whole.substr(0, size));
      CHECK(Reading(whole.substr(0, size)).error.find("cut short") != std::string::npos);
    }
  }
  const std::string yaml =
      "apiVersion: v1\nitems:\n- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: \"a\"\nkind: List";
  for (std::size_t size = yaml.find("items:") + 6; size < yaml.size(); ++size) {
    CAPTURE(yaml.substr(0, size));
    CHECK(Reading(yaml.substr(0, size)).error.find("cut short") != std::string::npos);
  }
}

TEST_CASE("a folder gives its JSON and YAML files in name order") {
  std::string folder = std::filesystem::temp_directory_path() / "stowage-XXXXXX";
  REQUIRE(mkdtemp(folder.data()) != nullptr);
  std::filesystem::create_directories(folder + "/inner/empty");
  std::filesystem::create_directory_symlink(folder, folder + "/loop");
  std::ofstream(folder + "/b.YML") << "\n" << yaml_pod("b") << "  nodeName: one\n";
  std::ofstream(folder + "/a.json.gz") << gzipped(sample_pod_json("a"));
  std::ofstream(folder + "/inner/c.yaml") << yaml_pod("c");
  std::ofstream(folder + "/README.md") << "*not* a manifest";
  std::ofstream(folder + "/._a.json") << "\x05\x16";
  std::ofstream(folder + "/nothing.yaml") << "# disabled\n";

  const parallel::Workers workers(1);
  Reader reader(workers);
  const Manifest flat = reader.read({.path = folder});
  REQUIRE(flat.entries.size() == 2);
  CHECK(flat.entries[0].object->name == "a");
  CHECK(flat.origin(flat.entries[1]).file == folder + "/b.YML");
  CHECK(flat.origin(flat.entries[1]).line == 2);
  CHECK(reader.read({.path = folder, .recursive = true}).entries.size() == 3);
  CHECK(reader.warnings().empty());
  CHECK(reader.read({.path = folder + "/nothing.yaml"}).entries.empty());
  CHECK(reader.warnings() == std::vector{folder + "/nothing.yaml: there are no objects in it"});
  CHECK_THROWS_WITH(reader.read({.path = folder + "/inner/empty"}),
                    doctest::Contains("has no .json, .yaml or .yml"));
  CHECK_THROWS_WITH(reader.read({.path = folder + "/gone"}),
                    doctest::Contains("gone: cannot be read: No such file"));
  std::filesystem::remove_all(folder);
}

TEST_CASE("a selector takes only the objects whose labels match") {
  const parallel::Workers workers(1);
  const std::string nodes =
      "- {apiVersion: v1, kind: Node, metadata: {name: a, labels: {pool: x}}}\n"
      "- {apiVersion: v1, kind: Node, metadata: {name: b}}";
  const Manifest manifest = Reader(workers).read({.bytes = nodes, .selector = "pool!=x"});
  REQUIRE(manifest.entries.size() == 1);
  CHECK(manifest.entries[0].object->name == "b");
}

TEST_SUITE("concurrent") {
  // About 1 MB, so several batches. Each pod is on a line of its own.
  std::string many_pods(std::size_t count, const std::string& type, const std::string& separator) {
    std::string text;
    for (std::size_t i = 0; i < count; ++i) {
      text += (i == 0 ? "" : separator) + "{" + type + R"("metadata": {"generateName": "p-", "uid": ")" +
              std::to_string(i) + R"(", "annotations": {"a": ")" + repeated(R"(]}\"\\)", 150 + i % 50) +
              R"("}}})";
    }
    return text;
  }

  TEST_CASE("a large input gives the same objects in the same order on any number of threads") {
    constexpr std::size_t kCount = 900;
    const std::string type = R"("apiVersion": "v1", "kind": "Pod", )";
    const std::string forms[] = {
        "{\"items\": [\n" + many_pods(kCount, type, ",\n") + "]}",
        "\n" + many_pods(kCount, type, "\n"),
        "{\"apiVersion\": \"v1\", \"items\": [\n" + many_pods(kCount, "", ",\n") + R"(], "kind": "PodList"})",
        "items:\n- " + many_pods(kCount, type, "\n- "),
    };
    const std::string expected = Reading(forms[0]).summary();
    for (const std::string& form : forms) {
      CAPTURE(form.substr(0, 60));
      const Reading reading(form, {}, 2);
      REQUIRE(reading.manifest.entries.size() == kCount);
      CHECK(reading.summary() == expected);
      CHECK(reading.at<model::Pod>(kCount - 1).uid == "899");
      CHECK(reading.manifest.entries.back().line == kCount + 1);
    }
  }

  TEST_CASE("of several faults the first is named, on any number of threads") {
    const std::string good = many_pods(300, R"("apiVersion": "v1", "kind": "Pod", )", "\n") + "\n";
    const std::string text =
        good + sample_pod_json("A") + "\n" + good + sample_pod_json("B") + good + "{\"cut";
    for (const int threads : {1, 2})
      CHECK(Reading(text, {}, threads).error.starts_with("in.yaml:301: Pod default/A:"));
  }
}

}  // namespace
}  // namespace stowage::kube
