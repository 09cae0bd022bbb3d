#include "kube/client/snapshot.h"

#include <array>
#include <stdexcept>

#include "kube/client/listing.h"
#include "kube/client/paths.h"

namespace stowage::kube {

Snapshot take_snapshot(Connection connection, const std::optional<SnapshotRedaction>& redaction) {
  const std::string host = host_of(connection.server);
  EventLoop loop;
  ApiClient client(loop, std::make_shared<Credentials>(std::move(connection)), {.tries = 4});
  const auto write = [&](model::Kind kind, Value object) {
    return redaction ? redaction->manifest(kind, object) : manifest_of(kind, object);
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
  for (std::size_t i = 0; i < items.size(); ++i) {
    const auto kind = static_cast<model::Kind>(i);
    ++unfinished;
    list(client, {.kind = kind,
                  .compressed = true,
                  .on_start = [&, i] { items[i].clear(); },
                  .on_item = [&, i, kind](Value item) { items[i].append(",\n").append(write(kind, item)); },
                  .on_end = [&, kind](const ListResult& result) { conclude(kind, result); }});
    // The first kind goes alone, so that a bad address or certificate fails once and not for every kind.
    if (i > 0 && i + 1 < items.size()) continue;
    while (unfinished > 0 && failure.empty()) loop.turn();
    if (!failure.empty()) throw std::runtime_error(failure);
  }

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
