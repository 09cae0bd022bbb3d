#include "api/json/comparison.h"

#include "api/json/placements.h"

namespace stowage::api {

void add_changed_pods(kube::JsonWriter& json, const std::vector<questions::ChangedPod>& changes) {
  const auto add_side = [&](std::string_view name, const std::optional<Placement>& row) {
    if (!row) return;
    json.key(name).open_map(kube::JsonWriter::Layout::one_line);
    add_row_fields(json, *row);
    json.close();
  };
  json.add_rows("pods", changes, [&](const questions::ChangedPod& change) {
    json.add("pod", change.pod).add("noLongerFits", change.is_lost());
    json.add_unless_empty("plugin", change.plugin).add("reason", change.reason);
    json.add_unless_empty("follows", change.follows);
    add_side("from", change.from);
    add_side("to", change.to);
  });
}

}  // namespace stowage::api
