#include "planning/amounts.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace stowage::planning {
namespace {

constexpr std::size_t kFirstOther = Dimensions::kPods + 1;

}  // namespace

Dimensions::Dimensions(std::span<const engine::PodRecord* const> pods) {
  std::map<model::Symbol, std::size_t> askers;
  std::set<model::Symbol> not_offered;
  for (const engine::PodRecord* pod : pods) {
    const auto note = [&](const model::Symbol& name) {
      ++askers[name];
      if (pod->node != nullptr && pod->node->usage.of(name).allocatable == 0) not_offered.insert(name);
    };
    if (pod->requests.ephemeral_bytes > 0) note("ephemeral-storage");
    for (const engine::ScalarRequest& scalar : pod->requests.scalars) note(scalar.name);
  }
  for (const auto& [name, count] : askers) {
    if (!not_offered.contains(name)) others_.push_back(name);
  }
  std::ranges::stable_sort(others_, std::greater(), [&](const model::Symbol& name) { return askers[name]; });
  others_.resize(std::min(others_.size(), Amounts::kSize - kFirstOther));
}

Amounts Dimensions::of(const engine::Requests& requests) const {
  Amounts amounts = {
      {static_cast<double>(requests.cpu_milli), static_cast<double>(requests.memory_bytes), 1}};
  for (std::size_t i = 0; i < others_.size(); ++i)
    amounts[kFirstOther + i] = static_cast<double>(requests.of(others_[i]));
  return amounts;
}

Amounts Dimensions::free_on(const engine::NodeRecord& node) const {
  const auto free = [](engine::NodeUsage::Amounts amounts) {
    return static_cast<double>(amounts.allocatable) - static_cast<double>(amounts.requested);
  };
  Amounts amounts = {{free(node.usage.cpu_milli), free(node.usage.memory_bytes), free(node.usage.pods)}};
  for (std::size_t i = 0; i < others_.size(); ++i) amounts[kFirstOther + i] = free(node.usage.of(others_[i]));
  return amounts;
}

}  // namespace stowage::planning
