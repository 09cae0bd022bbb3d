#include "kube/client/snapshot.h"

#include <absl/time/clock.h>

#include <array>
#include <stdexcept>

#include "kube/client/listing.h"
#include "kube/client/paths.h"
#include "kube/client/server_version.h"
#include "kube/decode/decoder.h"
#include "kube/input/document.h"
#include "kube/json/writer.h"
#include "model/release.h"
#include "model/workload.h"

namespace stowage::kube {
namespace {

// Where an API server of this version lists a kind. Empty if it cannot have it.
std::string path_to_list(model::Kind kind, const std::string& server_version) {
  if (!model::is_native_pod_group(kind)) return collection_path(kind);
  const std::optional<model::Version> version = model::Version::parse(server_version);
  if (!version || !version->is_supported()) return "";
  const model::Release release(server_version);
  if (!release.knows_gate("GenericWorkload") ||
      release.pod_groups_are_objects != (kind == model::Kind::NativePodGroup))
    return "";
  return release.pod_groups_are_beta ? "/apis/scheduling.k8s.io/v1beta1/podgroups" : collection_path(kind);
}

// Empty if the API server does not tell.
std::string ask_for_server_version(ApiClient& client, Snapshot& snapshot) {
  const Reply reply = client.call(server_version_request());
  ServerVersion server = server_version_in(reply);
  if (server.version.empty() && reply.status != 404)
    snapshot.warnings.push_back("cannot get the API server's version: " + server.error);
  return std::move(server.version);
}

// A List has no place for facts about itself that other tools would keep, so a namespace holds them.
std::string with_origin(std::string_view manifest, std::string_view version, std::string_view context) {
  const Document document = Document::parse_json(manifest, "a namespace");
  const Value metadata = document.root()["metadata"];
  JsonWriter annotations;
  annotations
      .add_all(metadata["annotations"],
               {kServerVersionAnnotation, kClusterNameAnnotation, kTakenAtAnnotation})
      .add_unless_empty(kServerVersionAnnotation, version)
      .add_unless_empty(kClusterNameAnnotation, context)
      .add(kTakenAtAnnotation, absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::Now(), absl::UTCTimeZone()));
  return JsonWriter()
      .add_all(document.root(), {"metadata"})
      .add("metadata", JsonWriter().add_all(metadata, {"annotations"}).add("annotations", annotations))
      .str();
}

}  // namespace

Snapshot take_snapshot(Connection connection, const std::optional<SnapshotRedaction>& redaction) {
  const std::string host = host_of(connection.server);
  const std::string context = connection.context;
  EventLoop loop;
  ApiClient client(loop, std::make_shared<Credentials>(std::move(connection)), {.tries = 4});
  std::string version;
  const auto write = [&](model::Kind kind, Value object) {
    std::string manifest = redaction ? redaction->manifest(kind, object) : manifest_of(kind, object);
    const bool holds_origin =
        kind == model::Kind::Namespace && object["metadata"]["name"].string() == "kube-system";
    return holds_origin ? with_origin(manifest, version, context) : manifest;
  };

  Snapshot snapshot;
  std::array<std::string, model::kKindCount> items;  // Each item follows a comma.
  std::size_t unfinished = 0;
  std::string failure;
  const auto conclude = [&](model::Kind kind, const ListResult& result) {
    --unfinished;
    if (result.error.empty() || (may_be_absent(kind) && result.status == 404)) return;
    const std::string problem = "cannot list " + resource_name(kind) + " at " + host + ": " + result.error;
    // A role that was written for an earlier release does not cover these.
    const bool is_optional = may_be_absent(kind) || kind == model::Kind::HorizontalPodAutoscaler ||
                             kind == model::Kind::ControllerRevision;
    if (is_optional && result.status == 403) return snapshot.warnings.push_back(problem);
    failure = problem;
  };
  const auto start_list = [&](std::size_t i) {
    const auto kind = static_cast<model::Kind>(i);
    std::string path = path_to_list(kind, version);
    if (path.empty()) return;
    ++unfinished;
    list(client, {.kind = kind,
                  .path = std::move(path),
                  .compressed = true,
                  .on_start = [&, i] { items[i].clear(); },
                  .on_item = [&, i, kind](Value item) { items[i].append(",\n").append(write(kind, item)); },
                  .on_end = [&, kind](const ListResult& result) { conclude(kind, result); }});
  };
  const auto await_lists = [&] {
    while (unfinished > 0 && failure.empty()) loop.turn();
    if (!failure.empty()) throw std::runtime_error(failure);
  };
  // The first kind goes alone, so that a bad address or certificate fails once and not for every kind.
  start_list(0);
  await_lists();
  version = ask_for_server_version(client, snapshot);
  for (std::size_t i = 1; i < items.size(); ++i) start_list(i);
  await_lists();

  snapshot.json = R"({"apiVersion":"v1","kind":"List","items":[)";
  bool is_first = true;
  for (std::string& of_kind : items) {
    if (!of_kind.empty())
      snapshot.json.append(std::exchange(of_kind, {}), std::exchange(is_first, false) ? 1 : 0);
  }
  snapshot.json += "\n]}\n";
  return snapshot;
}

}  // namespace stowage::kube
