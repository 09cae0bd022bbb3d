#include "kube/client/snapshot.h"

#include <array>
#include <stdexcept>

#include "kube/client/listing.h"
#include "kube/client/paths.h"
#include "kube/input/document.h"

namespace stowage::kube {
namespace {

// Tools that apply a manifest keep a copy of it, or of a patch to it, in an annotation.
bool is_copy_of_manifest(std::string_view key, std::string_view text) {
  return key.ends_with("last-applied-configuration") || key.ends_with("/applied") ||
         key.ends_with("/last-applied") || text.find("\"env\"") != std::string_view::npos ||
         text.find("env:\n") != std::string_view::npos;
}

// `key` names the value, or the array that holds it.
std::string json_without_environment(std::string_view key, Value value) {
  if (value.is_array()) {
    std::string json = "[";
    for (const Value item : value.items()) {
      if (json.size() > 1) json += ',';
      json += json_without_environment(key, item);
    }
    return json + ']';
  }
  if (!value.is_object()) return value.json();
  JsonBuilder object;
  for (const auto [name, member] : value.members()) {
    if (key == "env" && name == "value") continue;
    if (key == "annotations" && member.is_string() && is_copy_of_manifest(name, member.string())) continue;
    object.add_json(name, json_without_environment(name, member));
  }
  return object.str();
}

struct ListedKind {
  std::string items;  // Each after a comma.
  ListResult result;
};

}  // namespace

std::string manifest_without_environment(model::Kind kind, Value object) {
  return json_without_environment({}, Document::parse_json(manifest_of(kind, object), "an object").root());
}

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
      if (!is_custom(kind) || (result.status != 403 && result.status != 404)) throw std::runtime_error(problem);
      if (result.status == 403) snapshot.warnings.push_back(problem);
    } else if (!items.empty()) {
      snapshot.json.append(items, std::exchange(is_first, false) ? 1 : 0);
    }
  }
  snapshot.json += "\n]}\n";
  return snapshot;
}

}  // namespace stowage::kube
