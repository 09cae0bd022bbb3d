#include "plugins/node_resources/shortages.h"

#include <algorithm>
#include <bit>
#include <tuple>

namespace stowage::plugins {
namespace {

class ShortageExplainer final : public engine::MissExplainer {
 public:
  using NodeState = engine::Explanation::NodeState;

  ShortageExplainer(std::vector<engine::ScalarRequest> requests, std::shared_ptr<const ShortageCodes> codes)
      : requests_(std::move(requests)), codes_(std::move(codes)) {}

  std::vector<engine::Lack> lacks(const NodeState& node, std::uint64_t reasons) const override {
    std::vector<engine::Lack> lacks;
    for (const std::size_t i : shortages_in(reasons, codes_.get()))
      lacks.push_back(lack_of(requests_[i], node));
    return lacks;
  }

  double shortfall(const NodeState& node, std::uint64_t reasons) const override {
    double sum = 0;
    for (const std::size_t i : shortages_in(reasons, codes_.get())) {
      const auto& [resource, requested] = requests_[i];
      sum += 1 - static_cast<double>(free_on(node, resource)) / static_cast<double>(requested);
    }
    return sum;
  }

 private:
  static std::int64_t held_by(const engine::Explanation::Resident& resident, const model::Symbol& resource) {
    return resource == "pods" ? 1 : resident.requests.of(resource);
  }

  static std::int64_t free_on(const NodeState& node, const model::Symbol& resource) {
    const auto [allocatable, requested] = resource == "pods" ? node.usage.pods : node.usage.of(resource);
    std::int64_t free = allocatable - requested;
    for (const engine::Explanation::Resident& resident : node.residents) {
      if (resident.nominated) free -= held_by(resident, resource);
    }
    return free;
  }

  static engine::Lack lack_of(const engine::ScalarRequest& request, const NodeState& node) {
    const auto quantity = [&](std::int64_t amount) {
      return (request.name == "cpu" ? model::Quantity::from_milli(amount)
                                    : model::Quantity::from_units(amount))
          .str();
    };
    const std::int64_t free = free_on(node, request.name);
    engine::Lack lack = {.what = request.name.str(),
                         .requested = quantity(request.amount),
                         .free = quantity(std::max<std::int64_t>(free, 0)),
                         .missing = quantity(request.amount - free)};
    std::vector<std::tuple<std::int64_t, std::string, bool>> holders;
    for (const engine::Explanation::Resident& resident : node.residents) {
      const std::int64_t amount = held_by(resident, request.name);
      if (amount > 0) holders.emplace_back(-amount, resident.pod->full_name(), resident.nominated);
    }
    std::ranges::sort(holders);
    for (const auto& [negated, pod, nominated] : holders)
      lack.holders.push_back({pod, quantity(-negated), nominated});
    return lack;
  }

  std::vector<engine::ScalarRequest> requests_;
  std::shared_ptr<const ShortageCodes> codes_;
};

}  // namespace

std::uint64_t ShortageCodes::code_of(std::vector<std::size_t> shortages) {
  if (shortages.empty()) return 0;
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = codes_.try_emplace(std::move(shortages), by_code_.size() + 1);
  if (is_new) by_code_.push_back(&entry->first);
  return entry->second;
}

std::vector<std::size_t> ShortageCodes::shortages_of(std::uint64_t code) const {
  const std::lock_guard lock(mutex_);
  return *by_code_.at(code - 1);
}

std::vector<std::size_t> shortages_in(std::uint64_t reasons, const ShortageCodes* codes) {
  if (codes != nullptr) return codes->shortages_of(reasons);
  std::vector<std::size_t> shortages;
  for (; reasons != 0; reasons &= reasons - 1) shortages.push_back(std::countr_zero(reasons));
  return shortages;
}

std::shared_ptr<const engine::MissExplainer> explain_shortages(std::vector<engine::ScalarRequest> requests,
                                                               std::shared_ptr<const ShortageCodes> codes) {
  return std::make_shared<ShortageExplainer>(std::move(requests), std::move(codes));
}

}  // namespace stowage::plugins
