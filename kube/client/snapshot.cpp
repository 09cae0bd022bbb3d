#include "kube/client/snapshot.h"

#include <array>
#include <stdexcept>

#include "kube/client/listing.h"
#include "kube/client/paths.h"
#include "kube/decode/redaction.h"
#include "kube/input/document.h"

namespace stowage::kube {
namespace {

struct ListedKind {
  std::string items;  // Each after a comma.
  ListResult result;
};

std::string manifest_without_environment(model::Kind kind, Value object) {
  return *decode::redacted_json(Document::parse_json(manifest_of(kind, object), "an object").root());
}

}  // namespace

Snapshot take_snapshot(Connection connection, Environment environment) {
  const std::string host = host_of(connection.server);
  EventLoop loop;
  ApiClient client(loop, std::make_shared<Credentials>(std::move(connection)), {.tries = 4});
  const auto write = environment == Environment::keep ? manifest_of : manifest_without_environment;

  std::array<ListedKind, model::kKindCount> kinds;
  std::size_t unfinished = kinds.size();
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    const auto kind = static_cast<model::Kind>(i);
    ListedKind& listed = kinds[i];
    list(client, {.kind = kind,
                  .compressed = true,
                  .on_start = [&] { listed.items.clear(); },
                  .on_item = [&, kind](Value item) { listed.items.append(",\n").append(write(kind, item)); },
                  .on_end =
                      [&](const ListResult& result) {
                        listed.result = result;
                        --unfinished;
                      }});
  }
  while (unfinished > 0) loop.turn();

  Snapshot snapshot{.json = R"({"apiVersion":"v1","kind":"List","items":[)"};
  bool is_first = true;
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    const auto kind = static_cast<model::Kind>(i);
    const auto [items, result] = std::move(kinds[i]);
    if (!result.error.empty()) {
      const std::string problem = "cannot list " + resource_name(kind) + " at " + host + ": " + result.error;
      if (!is_custom(kind) || (result.status != 403 && result.status != 404))
        throw std::runtime_error(problem);
      if (result.status == 403) snapshot.warnings.push_back(problem);
    } else if (!items.empty()) {
      snapshot.json.append(items, std::exchange(is_first, false) ? 1 : 0);
    }
  }
  snapshot.json += "\n]}\n";
  return snapshot;
}

}  // namespace stowage::kube
