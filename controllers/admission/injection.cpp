#include "controllers/admission/injection.h"

#include <fmt/format.h>

#include <algorithm>

namespace stowage::controllers {
namespace {

const model::Container* container_named(const std::vector<model::Container>& containers,
                                        const model::Symbol& name) {
  const auto found = std::ranges::find(containers, name, &model::Container::name);
  return found != containers.end() ? &*found : nullptr;
}

// How long it tolerates does not count: that is a flag of the API server.
bool has_toleration(const std::vector<model::Toleration>& tolerations, model::Toleration wanted) {
  return std::ranges::any_of(tolerations, [&](const model::Toleration& own) {
    wanted.has_seconds = own.has_seconds;
    return own == wanted;
  });
}

bool refuses_sidecars(const model::Pod& pod) {
  const auto refuses = [](const model::Label& entry) {
    return entry.key.view().ends_with("/inject") && (entry.value == "false" || entry.value == "disabled");
  };
  return std::ranges::any_of(pod.labels, refuses) || std::ranges::any_of(pod.annotations, refuses);
}

// As a DaemonSet's pod is, by its controller.
bool is_pinned(const model::Affinity& affinity) {
  return affinity.node.required &&
         std::ranges::any_of(affinity.node.required->terms,
                             [](const model::NodeSelectorTerm& term) { return !term.match_fields.empty(); });
}

}  // namespace

Injection::Injection(const model::PodSpec& running, const model::PodSpec& expected) {
  compare(running.containers, expected.containers, containers_);
  compare(running.init_containers, expected.init_containers, init_containers_);
  init_containers_lead_ =
      !init_containers_.empty() && init_containers_[0].name == running.init_containers[0].name;
  // With such keys, a rule holds labels of this one pod.
  if (model::merged_label_keys(running).empty()) {
    if (running.affinity && !expected.affinity && !is_pinned(*running.affinity)) affinity_ = running.affinity;
    if (expected.topology_spread_constraints.empty())
      spread_constraints_ = running.topology_spread_constraints;
  }
  for (const model::Toleration& toleration : running.tolerations) {
    // Kubernetes' own taints are tolerated by its own controllers and plugins, which stowage models.
    if (toleration.key.view().starts_with("node.kubernetes.io/")) continue;
    if (!has_toleration(expected.tolerations, toleration)) tolerations_.push_back(toleration);
  }
  for (const model::Label& label : running.node_selector) {
    // A host name was chosen for that one pod.
    if (label.key == "kubernetes.io/hostname") continue;
    if (find(expected.node_selector, label.key) == nullptr) node_selector_.push_back(label);
  }
}

void Injection::compare(const std::vector<model::Container>& running,
                        const std::vector<model::Container>& expected, std::vector<model::Container>& added) {
  for (const model::Container& container : running) {
    const model::Container* original = container_named(expected, container.name);
    if (original == nullptr) {
      added.push_back(container);
      continue;
    }
    for (const model::Resource& request : container.resources.requests) {
      const model::Quantity* stated = find(original->resources.requests, request.name);
      if (stated != nullptr && *stated >= request.amount) continue;
      const model::Quantity* limit = find(container.resources.limits, request.name);
      requests_.push_back({container.name, request, limit != nullptr ? std::optional(*limit) : std::nullopt,
                           stated == nullptr});
    }
  }
}

std::string Injection::describe() const {
  std::vector<std::string> parts;
  parts.reserve(containers_.size() + init_containers_.size());
  for (const model::Container& added : containers_) parts.push_back("the container " + added.name.str());
  for (const model::Container& added : init_containers_)
    parts.push_back("the init container " + added.name.str());
  for (const Request& request : requests_) {
    parts.push_back(fmt::format("a request of {} {} for {}",
                                model::format_amount(request.amount.name, request.amount.amount),
                                request.amount.name.view(), request.container.view()));
  }
  for (const model::Toleration& added : tolerations_) {
    parts.push_back("a toleration of " + (added.key.empty() ? "every taint" : added.key.str()));
  }
  for (const model::Label& added : node_selector_) {
    parts.push_back(fmt::format("the node selector {}={}", added.key.view(), added.value.view()));
  }
  if (affinity_) parts.emplace_back("an affinity");
  if (!spread_constraints_.empty()) parts.emplace_back("topology spread constraints");
  return fmt::to_string(fmt::join(parts, ", "));
}

void Injection::add_requests(model::Container& container) const {
  auto& [requests, limits] = container.resources;
  for (const Request& request : requests_) {
    if (request.container != container.name) continue;
    const auto& [name, amount] = request.amount;
    const model::Quantity* limit = find(limits, name);
    const model::Quantity* own = find(requests, name);
    if (own == nullptr) own = limit;
    if (own != nullptr && (request.only_if_absent || *own >= amount)) continue;
    if (limit != nullptr ? *limit < amount : request.limit.has_value())
      entry(limits, name) = request.limit.value_or(amount);
    entry(requests, name) = amount;
  }
}

void Injection::add_to(model::Pod& pod) const {
  model::PodSpec& spec = pod.spec.edit();
  const auto add_missing = [&](const std::vector<model::Container>& added,
                               std::vector<model::Container>& containers) {
    for (const model::Container& sidecar : added) {
      if (container_named(spec.containers, sidecar.name) == nullptr &&
          container_named(spec.init_containers, sidecar.name) == nullptr) {
        containers.push_back(sidecar);
      }
    }
  };
  for (model::Container& container : spec.containers) add_requests(container);
  for (model::Container& container : spec.init_containers) add_requests(container);
  if (!refuses_sidecars(pod)) {
    add_missing(containers_, spec.containers);
    const std::ptrdiff_t own = std::ssize(spec.init_containers);
    add_missing(init_containers_, spec.init_containers);
    if (init_containers_lead_)
      std::rotate(spec.init_containers.begin(), spec.init_containers.begin() + own,
                  spec.init_containers.end());
  }
  if (!spec.affinity) spec.affinity = affinity_;
  if (spec.topology_spread_constraints.empty()) spec.topology_spread_constraints = spread_constraints_;
  for (const model::Toleration& toleration : tolerations_) {
    if (!has_toleration(spec.tolerations, toleration)) spec.tolerations.push_back(toleration);
  }
  for (const model::Label& label : node_selector_) {
    if (find(spec.node_selector, label.key) == nullptr) spec.node_selector.push_back(label);
  }
}

}  // namespace stowage::controllers
