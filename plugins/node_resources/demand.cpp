#include "plugins/node_resources/demand.h"

#include <bit>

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

void UnsureNodes::recheck(const engine::Cluster& cluster, const engine::Ranker& ranker,
                          const engine::Filter* filter) const {
  // They lie far apart, so the records of a run of them are fetched together before any is read.
  constexpr std::size_t kRun = 2 * engine::kWordBits;
  const engine::NodeRecord* records[kRun];
  std::size_t offsets[kRun];
  std::int64_t sums[kRun];
  for (std::size_t word = 0; word < tile_.words;) {
    std::size_t count = 0;
    for (; word < tile_.words && count + engine::kWordBits <= kRun; ++word) {
      for (engine::Word bits = unsure_[word] & tile_.nodes[word]; bits != 0; bits &= bits - 1, ++count) {
        offsets[count] = word * engine::kWordBits + std::countr_zero(bits);
        records[count] = &cluster.node(tile_.node(offsets[count]));
        parallel::prefetch_line(&records[count]->usage.cpu_milli);
        sums[count] = 0;
      }
    }
    ranker.rank({records, count}, 1, sums);
    for (std::size_t i = 0; i < count; ++i) {
      if (sums[i] < 0 && filter != nullptr && tile_.filter &&
          !filter->check(engine::NodeView(*records[i])).passed()) {
        tile_.nodes[offsets[i] / engine::kWordBits] &= ~(engine::Word{1} << offsets[i] % engine::kWordBits);
      } else if (tile_.scores != nullptr) {
        tile_.set_score(offsets[i],
                        sums[i] >= 0 ? sums[i] : ranker.score_node(engine::NodeView(*records[i])));
      }
    }
  }
}

void write_requests(const engine::Requests& requests, model::KeyWriter& key) {
  key.write(requests.cpu_milli, requests.memory_bytes, requests.ephemeral_bytes,
            static_cast<std::uint32_t>(requests.scalars.size()));
  for (const auto& [name, amount] : requests.scalars) key.write(name, amount);
}

}  // namespace stowage::plugins
