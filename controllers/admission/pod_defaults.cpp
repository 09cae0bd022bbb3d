#include "controllers/admission/pod_defaults.h"

#include <fmt/core.h>

#include <algorithm>

#include "controllers/admission/messages.h"
#include "model/requests.h"

namespace stowage::controllers {
namespace {

constexpr model::RequestOptions kContainersOnly{.use_pod_level = false, .add_overhead = false};

void default_container(model::Container& container, bool host_network) {
  fill_missing(container.resources.requests, container.resources.limits);
  if (!host_network) return;
  for (model::ContainerPort& port : container.ports) {
    if (port.host_port == 0) port.host_port = port.container_port;
  }
}

void default_pod_level_requests(model::Pod& pod, const model::Release& release) {
  model::ResourceRequirements& own = pod.spec.edit().resources;
  if (own.requests.empty() && own.limits.empty()) return;
  for (const model::Resource& limit : model::pod_limits(pod, kContainersOnly)) {
    if (release.pod_level_huge_pages && model::is_huge_pages(limit.name.view()) &&
        find(own.requests, limit.name) == nullptr) {
      fill_missing(own.limits, {limit});
    }
  }
  if (own.limits.empty() && !release.pod_level_defaults_after_admission) return;
  for (const model::Resource& request : model::pod_requests(pod, kContainersOnly)) {
    if (request.name == "cpu" || request.name == "memory") fill_missing(own.requests, {request});
  }
  for (const model::Resource& limit : own.limits) {
    if (model::is_pod_level_resource(limit.name)) fill_missing(own.requests, {limit});
  }
}

// A resource that every container limits gets a pod-level limit, if it has a pod-level request.
void default_pod_level_limits(model::Pod& pod) {
  model::PodSpec& spec = pod.spec.edit();
  for (const auto& [name, sum] : model::pod_limits(pod, kContainersOnly)) {
    const auto has_limit = [&resource = name](const model::Container& container) {
      return find(container.resources.limits, resource) != nullptr;
    };
    const model::Quantity* request = find(spec.resources.requests, name);
    if (request != nullptr && std::ranges::all_of(spec.containers, has_limit) &&
        std::ranges::all_of(spec.init_containers, has_limit)) {
      fill_missing(spec.resources.limits, {{name, std::max(sum, *request)}});
    }
  }
}

// `path` is only called for a message.
template <class Path>
void check_requests_against_limits(const model::ResourceRequirements& resources, Path path,
                                   std::vector<std::string>& problems) {
  for (const auto& [name, limit] : resources.limits) {
    const model::Quantity* request = find(resources.requests, name);
    if (request == nullptr || *request == limit) continue;
    const bool must_equal = model::is_huge_pages(name.view()) || model::is_extended_resource(name.view());
    if (!must_equal && *request < limit) continue;
    problems.push_back(fmt::format(R"({}.requests: Invalid value: "{}": must be {} {} limit of {})", path(),
                                   model::format_amount(name, *request),
                                   must_equal ? "equal to" : "less than or equal to", name.view(),
                                   model::format_amount(name, limit)));
  }
}

void check_pod_level_resources(const model::Pod& pod, std::vector<std::string>& problems) {
  const model::ResourceRequirements& own = pod.spec->resources;
  if (own.requests.empty() && own.limits.empty()) return;
  check_requests_against_limits(
      own, [] { return "spec.resources"; }, problems);
  for (const auto& [name, sum] : model::pod_requests(pod, kContainersOnly)) {
    const model::Quantity* request = find(own.requests, name);
    if (request == nullptr || *request >= sum) continue;
    problems.push_back(
        fmt::format(R"(spec.resources.requests[{}]: Invalid value: "{}": must be greater than or equal to )"
                    "aggregate container requests of {}",
                    name.view(), model::format_amount(name, *request), model::format_amount(name, sum)));
  }
  for (std::size_t i = 0; i < pod.spec->containers.size(); ++i) {
    for (const auto& [name, limit] : pod.spec->containers[i].resources.limits) {
      const model::Quantity* most = find(own.limits, name);
      if (most == nullptr || limit <= *most) continue;
      problems.push_back(
          fmt::format(R"(spec.resources.containers[{}][{}].limits: Invalid value: "{}": must be less than )"
                      "or equal to pod limits of {}",
                      i, name.view(), model::format_amount(name, limit), model::format_amount(name, *most)));
    }
  }
}

void require_own_values(std::optional<model::LabelSelector>& selector, const std::vector<model::Symbol>& keys,
                        model::Operator op, const model::Labels& labels) {
  if (!selector) return;
  for (const model::Symbol& key : keys) {
    if (const model::Symbol* value = find(labels, key)) selector->requirements.push_back({key, op, {*value}});
  }
}

}  // namespace

void fill_missing(model::ResourceList& list, const model::ResourceList& defaults) {
  for (const model::Resource& resource : defaults) {
    if (find(list, resource.name) == nullptr) list.push_back(resource);
  }
}

void default_pod(model::Pod& pod, const model::Release& release) {
  model::PodSpec& spec = pod.spec.edit();
  for (model::Container& container : spec.containers) default_container(container, spec.host_network);
  for (model::Container& container : spec.init_containers) default_container(container, spec.host_network);
  if (!release.pod_level_defaults_after_admission) default_pod_level_requests(pod, release);
}

void default_admitted_pod(model::Pod& pod, const model::Release& release) {
  if (!release.pod_level_defaults_after_admission || pod.spec->resources == model::ResourceRequirements{})
    return;
  default_pod_level_requests(pod, release);
  default_pod_level_limits(pod);
}

Rejection validate_tolerations(const model::PodSpec& spec, const model::Release& release) {
  using Comparison = model::Toleration::Comparison;
  for (std::size_t i = 0; i < spec.tolerations.size() && !release.toleration_comparisons; ++i) {
    const Comparison comparison = spec.tolerations[i].comparison;
    if (comparison == Comparison::None) continue;
    return fmt::format(
        R"(spec.tolerations[{}].operator: Unsupported value: "{}": supported values: "Equal", "Exists")", i,
        comparison == Comparison::Gt ? "Gt" : "Lt");
  }
  return std::nullopt;
}

Rejection validate_resources(const model::Pod& pod) {
  std::vector<std::string> problems;
  const auto check_all = [&](const std::vector<model::Container>& containers, std::string_view field) {
    for (std::size_t i = 0; i < containers.size(); ++i) {
      const auto path = [&] { return fmt::format("spec.{}[{}].resources", field, i); };
      check_requests_against_limits(containers[i].resources, path, problems);
    }
  };
  check_all(pod.spec->containers, "containers");
  check_all(pod.spec->init_containers, "initContainers");
  check_pod_level_resources(pod, problems);
  return join_problems(problems);
}

void merge_label_keys(model::PodSpec& spec, const model::Labels& labels, const model::Release& release) {
  for (auto& constraint : spec.topology_spread_constraints) {
    if (!release.stores_merged_spread_selectors) break;  // The scheduler merges them in any case.
    require_own_values(constraint.label_selector, constraint.match_label_keys, model::Operator::In, labels);
  }
  if (!spec.affinity) return;
  bool has_keys = false;
  for_each_affinity_term(*spec.affinity, [&](const model::PodAffinityTerm& term) {
    has_keys |= !term.match_label_keys.empty() || !term.mismatch_label_keys.empty();
  });
  if (!has_keys) return;
  auto affinity = std::make_shared<model::Affinity>(*spec.affinity);
  for_each_affinity_term(*affinity, [&](model::PodAffinityTerm& term) {
    require_own_values(term.label_selector, term.match_label_keys, model::Operator::In, labels);
    require_own_values(term.label_selector, term.mismatch_label_keys, model::Operator::NotIn, labels);
  });
  spec.affinity = std::move(affinity);
}

}  // namespace stowage::controllers
