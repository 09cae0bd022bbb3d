#include "plugins/pod_topology_spread/constraints.h"

#include <algorithm>

namespace stowage::plugins {
namespace {

using Constraint = model::TopologySpreadConstraint;

// The pod's controller, if it is of a kind whose pods are spread by default.
const model::Workload* spreading_owner(const model::Pod& pod, const model::ObjectStore& objects) {
  if (!pod.controller) return nullptr;
  for (const model::Kind kind :
       {model::Kind::ReplicaSet, model::Kind::StatefulSet, model::Kind::ReplicationController}) {
    if (pod.controller->kind != info(kind).name || pod.controller->api_version != info(kind).api_version)
      continue;
    const auto* owner = static_cast<const model::Workload*>(objects.find(kind, pod.ns, pod.controller->name));
    return owner != nullptr && owner->selector ? owner : nullptr;
  }
  return nullptr;
}

model::LabelSelector default_selector(const model::Pod& pod, const ServiceIndex& services,
                                      const engine::Cluster& cluster) {
  model::Labels labels;
  services.for_each_selecting(pod, [&](const model::Service& service) {
    for (const model::Label& label : service.selector) model::set(labels, label.key, label.value);
  });
  model::LabelSelector selector = model::LabelSelector::from_map(labels);
  if (const model::Workload* owner = spreading_owner(pod, cluster.objects())) {
    for (const model::Requirement& requirement : owner->selector->requirements) {
      // A ReplicationController's selector is a map, which overwrites the Services' values.
      std::erase_if(selector.requirements, [&](const model::Requirement& other) {
        return other == requirement ||
               (owner->kind == model::Kind::ReplicationController && other.key == requirement.key);
      });
      selector.requirements.push_back(requirement);
    }
  }
  return selector;
}

}  // namespace

SpreadConstraints::SpreadConstraints(const model::PodTopologySpreadArgs& args)
    : system_defaults_(args.system_defaults), defaults_(args.default_constraints) {
  if (!system_defaults_) return;
  defaults_ = {{.topology_key = "kubernetes.io/hostname", .max_skew = 3, .do_not_schedule = false},
               {.topology_key = "topology.kubernetes.io/zone", .max_skew = 5, .do_not_schedule = false}};
}

void SpreadConstraints::catch_up(engine::Cluster& cluster) {
  ServiceIndex& services = cluster.shared_index<ServiceIndex>();
  services.catch_up(cluster.objects());
  services_ = &services;
}

std::vector<Constraint> SpreadConstraints::of(const model::Pod& pod, const engine::Cluster& cluster) const {
  std::vector<Constraint> constraints = pod.spec->topology_spread_constraints;
  for (Constraint& constraint : constraints) {
    for (const model::Symbol& key : constraint.match_label_keys) {
      const model::Symbol* value = model::find(pod.labels, key);
      if (value != nullptr && constraint.label_selector) {
        constraint.label_selector->requirements.push_back({key, model::Operator::In, {*value}});
      }
    }
  }
  if (constraints.empty()) {
    const model::LabelSelector selector = default_selector(pod, *services_, cluster);
    if (!selector.requirements.empty()) constraints = defaults_;
    for (Constraint& constraint : constraints) constraint.label_selector = selector;
  }
  return constraints;
}

void SpreadConstraints::write(const model::Pod& pod, const engine::Cluster& cluster,
                              model::KeyWriter& key) const {
  enum Item : std::uint8_t { kConstraint, kService, kOwner, kEnd };
  const model::PodSpec& spec = *pod.spec;
  const std::size_t start = key.size();
  for (const Constraint& one : spec.topology_spread_constraints) {
    key.write(kConstraint, one.topology_key, one.max_skew, one.min_domains, one.do_not_schedule,
              one.honor_node_affinity, one.honor_node_taints, one.label_selector,
              model::matches(one.label_selector, pod.labels), one.match_label_keys);
    for (const model::Symbol& label : one.match_label_keys) {
      const model::Symbol* value = model::find(pod.labels, label);
      key.write(value != nullptr);
      if (value != nullptr) key.write(*value);
    }
  }
  const bool has_own = key.size() != start;
  if (!has_own && !defaults_.empty()) {
    services_->for_each_selecting(
        pod, [&](const model::Service& service) { key.write(kService, service.selector); });
    if (const model::Workload* owner = spreading_owner(pod, cluster.objects())) {
      key.write(kOwner, owner->kind, *owner->selector, owner->selector->matches(pod.labels));
    }
  }
  if (key.size() == start) return;

  const std::vector<Constraint>& applying = has_own ? spec.topology_spread_constraints : defaults_;
  key.write(kEnd, pod.ns, spec.node_selector, spec.affinity && spec.affinity->node.required);
  if (spec.affinity && spec.affinity->node.required) key.write(*spec.affinity->node.required);
  if (std::any_of(applying.begin(), applying.end(),
                  [](const Constraint& one) { return one.honor_node_taints; })) {
    key.write(spec.tolerations);
  }
}

}  // namespace stowage::plugins
