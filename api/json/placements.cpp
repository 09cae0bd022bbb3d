#include "api/json/placements.h"

#include <fmt/core.h>

#include <cstddef>

namespace stowage::api {

void add_row_fields(kube::JsonWriter& json, const Placement& row, VictimsShown shown) {
  json.add("pod", row.pod.str()).add_unless_empty("uid", row.pod.uid).add("status", to_string(row.status));
  json.add_unless_empty("node", row.node).add_unless_empty("message", row.message);
  json.add_unless_empty("isError", row.is_error);
  if (row.status == Status::placed || row.status == Status::unschedulable || row.evaluated_nodes > 0) {
    json.add("evaluatedNodes", row.evaluated_nodes).add("feasibleNodes", row.feasible_nodes);
  }
  if (row.status == Status::placed || shown == VictimsShown::proposed_too) {
    json.add_list_unless_empty("victims", row.victims, &PodName::str);
  }
  json.add_unless_empty("nominatedNode", row.nominated_node);
  if (row.evicted_by) json.add("evictedBy", row.evicted_by->str());
  if (!row.reservations.empty()) {
    json.add_rows("reservations", row.reservations, [&](const Placement::Reservation& reservation) {
      json.add("claim", reservation.claim).add_unless_empty("volume", reservation.volume);
    });
  }
  json.add_unless_empty("gang", row.gang);
  if (!row.workload_kind.empty()) {
    json.add("workload", fmt::format("{}/{}/{}", row.pod.ns, row.workload_kind, row.workload_name));
  }
  if (row.devices.empty()) return;
  json.add_rows("devices", row.devices, [&](const Placement::Device& it) {
    json.add("claim", it.claim)
        .add("request", it.request)
        .add("driver", it.driver)
        .add("pool", it.pool)
        .add("device", it.device);
  });
}

void add_pod_rows(kube::JsonWriter& json, const Placements& rows,
                  std::span<const std::string> displaced_from) {
  std::size_t position = 0;
  json.add_rows("pods", rows, [&](const Placement& row) {
    add_row_fields(json, row);
    if (position < displaced_from.size()) json.add("displacedFrom", displaced_from[position]);
    ++position;
  });
}

void add_pod_fields(kube::JsonWriter& json, const PodInfo& pod) {
  json.add("namespace", pod.ns).add("name", pod.name).add("uid", pod.uid).add("node", pod.node);
  json.add("nominatedNode", pod.nominated_node).add("schedulerName", pod.scheduler_name);
  json.add("priority", pod.priority).add("waiting", pod.waiting).add("assumed", pod.assumed);
}

}  // namespace stowage::api
