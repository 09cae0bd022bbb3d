#include "planning/prices.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "kube/input/error.h"
#include "model/node_zone.h"
#include "questions/node_selection.h"

namespace stowage::planning {
namespace {

std::optional<double> stated_price(const model::Node& node) {
  static const model::Symbol kKey = "stowage.io/price";
  const model::Symbol* stated = model::find(node.annotations, kKey);
  if (stated == nullptr) stated = model::find(node.labels, kKey);
  if (stated == nullptr) return std::nullopt;
  const std::string_view text = stated->view();
  constexpr double kHighest = 1e15;
  double price = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), price);
  if (error == std::errc() && end == text.data() + text.size() && price >= 0 && price <= kHighest)
    return price;
  throw Error(Error::Code::invalid_input,
              fmt::format("Node {}: stowage.io/price: {} is not a price; write a number such as 0.384",
                          node.name.view(), kube::quote(text)));
}

std::pair<model::Symbol, model::Symbol> type_and_zone(const model::Node& node) {
  const model::Symbol* type = model::find(node.labels, "node.kubernetes.io/instance-type");
  if (type == nullptr) type = model::find(node.labels, "beta.kubernetes.io/instance-type");
  return {type != nullptr ? *type : model::Symbol(), model::zone_of(node)};
}

}  // namespace

Prices::Prices(engine::Cluster& cluster, engine::Cluster* catalogue) {
  for (const engine::NodeRecord* node : questions::live_nodes(cluster))
    cluster_cpu_milli_ += static_cast<double>(node->usage.cpu_milli.allocatable);
  if (catalogue == nullptr) return;
  for (const engine::NodeRecord* node : questions::live_nodes(*catalogue)) {
    const auto key = type_and_zone(*node->node);
    const std::optional<double> price = stated_price(*node->node);
    if (price && !key.first.empty()) by_type_and_zone_.emplace(key, *price);
  }
}

// In the node's own zone if the catalogue has that, and otherwise in the first.
std::optional<double> Prices::listed_price(const model::Node& node) const {
  const auto key = type_and_zone(node);
  auto listed = by_type_and_zone_.find(key);
  if (listed == by_type_and_zone_.end()) listed = by_type_and_zone_.lower_bound({key.first, {}});
  if (listed == by_type_and_zone_.end() || listed->first.first != key.first) return std::nullopt;
  return listed->second;
}

double Prices::of(const model::Node& node) {
  std::optional<double> price = stated_price(node);
  if (!price) price = listed_price(node);
  if (price) {
    ++priced_;
    return *price;
  }
  if (unpriced_++ == 0) first_unpriced_ = node.name;
  constexpr double kOneCore = 1000;
  return static_cast<double>(engine::Requests::from(node.allocatable).cpu_milli) /
         std::max(cluster_cpu_milli_, kOneCore);
}

void Prices::add_warning(std::vector<std::string>& warnings) const {
  if (priced_ == 0 || unpriced_ == 0) return;
  warnings.push_back(
      fmt::format("{} of {} nodes have no price, such as {}, and cost their share of the cluster's CPU "
                  "beside the prices of the others",
                  unpriced_, priced_ + unpriced_, first_unpriced_.view()));
}

double rounded_cost(double cost) {
  constexpr double kSteps = 1e6;
  return std::round(cost * kSteps) / kSteps + 0.0;  // The sum turns -0 into 0.
}

}  // namespace stowage::planning
