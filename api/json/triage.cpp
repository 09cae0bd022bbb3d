#include "api/json/triage.h"

namespace stowage::api {

void add_causes(kube::JsonWriter& json, const Triage& triage, const Placements& rows) {
  json.add_rows("causes", triage.causes, [&](const Cause& cause) {
    json.add("cause", cause.text).add("status", to_string(cause.status)).add("count", cause.rows.size());
    add_fixes(json, triage.fixes.of(cause));
    json.add_list("owners", cause.owners, &Cause::Owner::name);
    json.add_list("pods", cause.rows, [&](std::size_t row) { return rows[row].pod.str(); });
  });
}

void add_fixes(kube::JsonWriter& json, const std::vector<Fix>* fixes) {
  if (fixes == nullptr) return;
  json.add_rows("fixes", *fixes, [&](const Fix& fix) {
    json.add("kind", fix.kind).add("message", fix.message);
    if (!fix.nodes_like.empty()) json.add_map("nodesLike", fix.nodes_like);
  });
}

}  // namespace stowage::api
