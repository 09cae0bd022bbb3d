#include <algorithm>
#include <cmath>

#include "model/requests.h"
#include "tests/plain/plugin.h"

namespace stowage::plain {
namespace {

bool is_scored(const Symbol& resource, const NodeInfo& info, const Amounts& asked) {
  if (info.allocatable.of(resource) == 0) return false;
  return !model::is_scalar_resource(resource.view()) || asked.of(resource) != 0;
}

struct NodeResourcesFit : Plugin {
  using Plugin::Plugin;
  using Strategy = model::NodeResourcesFitArgs::Strategy;

  bool is_ignored(const Symbol& resource) const {
    const std::string_view name = resource.view();
    const Symbol group(name.substr(0, name.find('/')));
    return model::is_extended_resource(name) &&
           (std::ranges::count(args.fit.ignored_resources, resource) > 0 ||
            std::ranges::count(args.fit.ignored_resource_groups, group) > 0);
  }

  Verdict filter(const NodeInfo& info) const override {
    Verdict verdict;
    if (std::ssize(info.pods) + 1 > info.allocatable.of("pods"))
      verdict.reasons.emplace_back("Too many pods");
    for (const auto& [resource, amount] : filtered.entries) {
      const std::int64_t allocatable = info.allocatable.of(resource);
      if (amount == 0 || amount <= allocatable - info.requested(resource) || is_ignored(resource)) continue;
      verdict.reasons.push_back("Insufficient " + resource.str());
      verdict.unresolvable |= amount > allocatable && release.request_above_allocatable_is_unresolvable;
    }
    return verdict;
  }

  std::int64_t on_shape(std::int64_t utilization) const {
    const auto& shape = args.fit.shape;
    for (std::size_t i = 0; i < shape.size(); ++i) {
      if (utilization > shape[i].utilization) continue;
      if (i == 0) return shape[0].score * 10;
      const auto [x0, y0] = shape[i - 1];
      return y0 * 10 + (shape[i].score - y0) * 10 * (utilization - x0) / (shape[i].utilization - x0);
    }
    return shape.back().score * 10;
  }

  std::int64_t score_resource(std::int64_t used, std::int64_t allocatable) const {
    used = std::min(used, allocatable);
    if (args.fit.strategy == Strategy::LeastAllocated) return (allocatable - used) * 100 / allocatable;
    if (args.fit.strategy == Strategy::MostAllocated) return used * 100 / allocatable;
    return on_shape(used * 100 / allocatable);
  }

  std::int64_t score_node(const NodeInfo& info, const Amounts& asked) const {
    const bool shaped = args.fit.strategy == Strategy::RequestedToCapacityRatio;
    std::int64_t sum = 0;
    std::int64_t weights = 0;
    for (const auto& [resource, weight] : args.fit.resources) {
      if (!is_scored(resource, info, asked)) continue;
      const bool has_default = resource == "cpu" || resource == "memory";
      const std::int64_t used = has_default ? info.non_zero_requested(resource) : info.requested(resource);
      const std::int64_t score = score_resource(used + asked.of(resource), info.allocatable.of(resource));
      if (shaped && score == 0) continue;
      sum += score * weight;
      weights += weight;
    }
    if (weights == 0) return 0;
    return shaped ? std::llround(static_cast<double>(sum) / static_cast<double>(weights)) : sum / weights;
  }

  Scores score(const NodeList& scored) const override {
    const Amounts asked(model::pod_requests(pod, {.use_pod_level = release.fit_scores_pod_level_requests,
                                                  .default_cpu = true,
                                                  .default_memory = true}));
    Scores scores;
    for (const NodeInfo* info : scored) scores.push_back(score_node(*info, asked));
    return scores;
  }

  const Amounts filtered{model::pod_requests(pod)};
};

struct BalancedAllocation : Plugin {
  using Plugin::Plugin;

  static double deviation(const std::vector<double>& fractions) {
    if (fractions.size() < 2) return 0;
    if (fractions.size() == 2) return std::abs((fractions[0] - fractions[1]) / 2);
    const auto count = static_cast<double>(fractions.size());
    double sum = 0;
    for (const double fraction : fractions) sum += fraction;
    double squares = 0;
    for (const double fraction : fractions) squares += (fraction - sum / count) * (fraction - sum / count);
    return std::sqrt(squares / count);
  }

  std::int64_t balance(const NodeInfo& info, bool with_pod) const {
    std::vector<double> fractions;
    for (const Symbol& resource : args.balanced_resources) {
      if (!is_scored(resource, info, asked)) continue;
      const auto used = static_cast<double>(info.requested(resource) + (with_pod ? asked.of(resource) : 0));
      fractions.push_back(std::min(1.0, used / static_cast<double>(info.allocatable.of(resource))));
    }
    return static_cast<std::int64_t>((1 - deviation(fractions)) * 100);
  }

  Scores score(const NodeList& scored) const override {
    const auto is_not_asked = [&](const Symbol& name) { return asked.of(name) == 0; };
    if (release.balance_skips_pods_without_requests &&
        std::ranges::all_of(args.balanced_resources, is_not_asked))
      return {};
    Scores scores;
    for (const NodeInfo* info : scored) {
      const std::int64_t after = balance(*info, true);
      scores.push_back(release.balance_scores_the_change ? 50 + (50 + after - balance(*info, false)) / 2
                                                         : after);
    }
    return scores;
  }

  const Amounts asked{model::pod_requests(pod, {.use_status = true}, release)};
};

}  // namespace

void add_resource_plugins(Plugins& plugins, const PluginContext& context) {
  plugins["NodeResourcesFit"] = std::make_unique<NodeResourcesFit>(context);
  plugins["NodeResourcesBalancedAllocation"] = std::make_unique<BalancedAllocation>(context);
}

}  // namespace stowage::plain
