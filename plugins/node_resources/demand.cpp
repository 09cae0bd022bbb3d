#include "plugins/node_resources/demand.h"

namespace stowage::plugins {
namespace {

Demand::Slot slot_of(const model::Symbol& resource) {
  if (resource == "cpu") return Demand::Slot::cpu;
  if (resource == "memory") return Demand::Slot::memory;
  return resource == "ephemeral-storage" ? Demand::Slot::ephemeral : Demand::Slot::scalar;
}

}  // namespace

Demand::Demand(const model::Symbol& resource, std::int64_t request, std::int64_t score_weight)
    : amount(request), weight(score_weight), slot(slot_of(resource)), name(resource) {}

Utilisation Demand::utilisation(const std::vector<float>& percent, const engine::Tile& tile) const {
  const std::size_t first = raw(tile.node(0));
  return {&percent[first], &floats->percent_per_unit[first], static_cast<float>(amount),
          static_cast<float>(weight)};
}

void add_scored(Demands& demands, const model::Symbol& resource, std::int64_t weight,
                const engine::Requests& requests) {
  Demand demand(resource, requests.of(resource), weight);
  if (demand.slot != Demand::Slot::scalar || demand.amount != 0) demands.push_back(std::move(demand));
}

void write_requests(const engine::Requests& requests, model::KeyWriter& key) {
  key.write(requests.cpu_milli, requests.memory_bytes, requests.ephemeral_bytes,
            static_cast<std::uint32_t>(requests.scalars.size()));
  for (const auto& [name, amount] : requests.scalars) key.write(name, amount);
}

}  // namespace stowage::plugins
