#include "controllers/queue/pod_needs.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace stowage::controllers {
namespace {

bool has_hard_constraint(const std::vector<model::TopologySpreadConstraint>& constraints) {
  return std::ranges::any_of(constraints, &model::TopologySpreadConstraint::do_not_schedule);
}

bool runs_the_node_filters(const model::Profile& profile) {
  constexpr std::array<std::string_view, 4> kNodeFilters = {"NodeUnschedulable", "TaintToleration",
                                                            "NodeAffinity", "NodeResourcesFit"};
  return std::ranges::all_of(kNodeFilters, [&](std::string_view name) {
    return std::ranges::find(profile.filter, name) != profile.filter.end();
  });
}

const model::Profile& profile_serving(const model::Pod& pod, const model::Configuration& configuration) {
  const auto found =
      std::ranges::find(configuration.profiles, pod.spec->scheduler_name, &model::Profile::scheduler_name);
  return found == configuration.profiles.end() ? configuration.profiles.front() : *found;
}

}  // namespace

PodNeeds::PodNeeds(const engine::PodRecord& record, const model::Configuration& configuration, bool has_nodes)
    : pod_(record.pod), node_affinity_(*record.pod->spec) {
  const model::PodSpec& spec = *pod_->spec;
  const model::Profile& profile = profile_serving(*pod_, configuration);
  if (record.has_plain_requests) requests_ = record.requests;
  const model::NodeResourcesFitArgs& fit = profile.args.fit;
  const bool devices_may_serve =
      configuration.release.device_extended_resources && !record.requests.scalars.empty();
  uses_devices_ = devices_may_serve || !spec.resource_claims.empty();
  if (devices_may_serve || !fit.ignored_resources.empty() || !fit.ignored_resource_groups.empty())
    requests_.scalars.clear();

  // Without nodes no filter has run, so the first node changes the pod's message even if it is of no help.
  is_unpredictable_ = !has_nodes || !configuration.extenders.empty() || !runs_the_node_filters(profile);
  spreads_by_default_ = spec.topology_spread_constraints.empty() &&
                        has_hard_constraint(profile.args.spread.default_constraints);
  const model::Affinity* affinity = spec.affinity.get();
  const bool has_terms =
      affinity != nullptr && !(affinity->pod.required.empty() && affinity->pod_anti.required.empty());
  depends_on_other_pods_ = has_terms || spreads_by_default_ || record.in_gang || is_unpredictable_ ||
                           has_hard_constraint(spec.topology_spread_constraints);
}

bool PodNeeds::is_suited_by(const model::Node& node) const {
  static const model::Taint cordon{.key = "node.kubernetes.io/unschedulable"};
  const std::vector<model::Toleration>& tolerations = pod_->spec->tolerations;
  return (!node.unschedulable || model::tolerates(tolerations, cordon)) &&
         model::tolerates_hard_taints(tolerations, node.taints) && node_affinity_.matches(node);
}

bool PodNeeds::fits(const engine::NodeUsage& usage, bool counts_requested) const {
  const auto has = [&](const engine::NodeUsage::Amounts& amounts, std::int64_t wanted) {
    return wanted <= 0 || wanted <= amounts.allocatable - (counts_requested ? amounts.requested : 0);
  };
  return has(usage.cpu_milli, requests_.cpu_milli) && has(usage.memory_bytes, requests_.memory_bytes) &&
         has(usage.pods, 1) && has(usage.ephemeral_bytes, requests_.ephemeral_bytes) &&
         std::ranges::all_of(requests_.scalars, [&](const engine::ScalarRequest& request) {
           return has(usage.scalar(request.name), request.amount);
         });
}

}  // namespace stowage::controllers
