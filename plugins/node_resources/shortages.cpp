#include "plugins/node_resources/shortages.h"

#include <algorithm>
#include <tuple>

namespace stowage::plugins {
namespace {

class ShortageExplainer final : public engine::MissExplainer {
 public:
  using NodeReport = engine::Explanation::NodeReport;

  explicit ShortageExplainer(std::vector<engine::ScalarRequest> by_bit) : by_bit_(std::move(by_bit)) {}

  std::vector<engine::Lack> lacks(const NodeReport& node, std::uint64_t reasons) const override {
    std::vector<engine::Lack> lacks;
    for (std::size_t bit = 0; bit < by_bit_.size(); ++bit) {
      if ((reasons >> bit & 1) != 0) lacks.push_back(lack_of(by_bit_[bit], node));
    }
    return lacks;
  }

  double shortfall(const NodeReport& node, std::uint64_t reasons) const override {
    double sum = 0;
    for (std::size_t bit = 0; bit < by_bit_.size(); ++bit) {
      if ((reasons >> bit & 1) == 0) continue;
      const auto& [resource, requested] = by_bit_[bit];
      sum += 1 - static_cast<double>(free_on(node, resource)) / static_cast<double>(requested);
    }
    return sum;
  }

 private:
  static std::int64_t held_by(const engine::Explanation::Resident& resident, const model::Symbol& resource) {
    return resource == "pods" ? 1 : resident.requests.of(resource);
  }

  static std::int64_t free_on(const NodeReport& node, const model::Symbol& resource) {
    const auto [allocatable, requested] = resource == "pods" ? node.usage.pods : node.usage.of(resource);
    std::int64_t free = allocatable - requested;
    for (const engine::Explanation::Resident& resident : node.residents) {
      if (resident.nominated) free -= held_by(resident, resource);
    }
    return free;
  }

  static engine::Lack lack_of(const engine::ScalarRequest& request, const NodeReport& node) {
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

  std::vector<engine::ScalarRequest> by_bit_;
};

}  // namespace

std::shared_ptr<const engine::MissExplainer> explain_shortages(std::vector<engine::ScalarRequest> by_bit) {
  return std::make_shared<ShortageExplainer>(std::move(by_bit));
}

}  // namespace stowage::plugins
