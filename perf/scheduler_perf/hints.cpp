#include "perf/scheduler_perf/hints.h"

#include <algorithm>

#include "model/requests.h"

namespace stowage::perf {
namespace {

bool everyone(const model::Pod&) { return true; }

bool has_hard_constraint(const std::vector<model::TopologySpreadConstraint>& constraints) {
  return std::ranges::any_of(constraints, &model::TopologySpreadConstraint::do_not_schedule);
}

// Whether the node suits the pod, whatever runs there.
bool suits(const model::Node& node, const model::Pod& pod) {
  static const model::Taint cordon{.key = "node.kubernetes.io/unschedulable"};
  const std::vector<model::Toleration>& tolerations = pod.spec->tolerations;
  return (!node.unschedulable || model::tolerates(tolerations, cordon)) &&
         model::tolerates_hard_taints(tolerations, node.taints) &&
         model::RequiredNodeAffinity(*pod.spec).matches(node);
}

bool scales_down(const model::Pod& before, const model::Pod& after) {
  const model::ResourceList now = model::pod_requests(after);
  return std::ranges::any_of(model::pod_requests(before), [&](const model::Resource& was) {
    const model::Quantity* amount = model::find(now, was.name);
    return amount == nullptr || *amount < was.amount;
  });
}

}  // namespace

Hints::Hints(Queue& queue, const model::Configuration& configuration) : queue_(queue) {
  for (const model::Profile& profile : configuration.profiles) {
    has_hard_default_constraints_ |= has_hard_constraint(profile.args.spread.default_constraints);
  }
}

Queue::Interest Hints::interest_of(const model::Pod& pod) const {
  const model::Affinity* affinity = pod.spec->affinity.get();
  const bool has_terms =
      affinity != nullptr && !(affinity->pod.required.empty() && affinity->pod_anti.required.empty());
  const bool spreads = has_hard_constraint(pod.spec->topology_spread_constraints) || spreads_by_default(pod);
  return has_terms || spreads ? Queue::Interest::nodes_and_pods : Queue::Interest::nodes;
}

void Hints::node_changed(const model::Node* before, const model::Node* after) {
  // A node that leaves a topology domain takes its pods' anti-affinity with it.
  if (after == nullptr || (before != nullptr && before->labels != after->labels))
    return queue_.wake_if(everyone);
  queue_.wake_if(Queue::Interest::nodes_and_pods, everyone);
  queue_.wake_if(Queue::Interest::nodes, [&](const model::Pod& pod) { return suits(*after, pod); });
}

void Hints::pod_changed(const model::Pod* before, const model::Pod* after) {
  if (after == nullptr || (before != nullptr && scales_down(*before, *after)))
    return queue_.wake_if(everyone);
  if (!queue_.has_parked(Queue::Interest::nodes_and_pods)) return;
  queue_.wake_if(Queue::Interest::nodes_and_pods,
                 [&](const model::Pod& pod) { return is_affected(pod, before, after); });
}

void Hints::nomination_dropped() { queue_.wake_if(everyone); }

void Hints::object_changed(model::Kind kind) {
  if (kind >= model::Kind::PersistentVolume && kind <= model::Kind::VolumeAttachment) {
    queue_.wake_if([](const model::Pod& pod) { return !pod.spec->volumes.empty(); });
  } else if (kind >= model::Kind::Service && kind <= model::Kind::StatefulSet) {
    queue_.wake_if(Queue::Interest::nodes_and_pods,
                   [&](const model::Pod& pod) { return spreads_by_default(pod); });
  } else if (kind == model::Kind::Namespace) {
    queue_.wake_if(everyone);
  }
}

bool Hints::is_affected(const model::Pod& waiting, const model::Pod* before, const model::Pod* after) const {
  if (const model::Affinity* affinity = waiting.spec->affinity.get()) {
    const auto selects = [](const model::PodAffinityTerm& term, const model::Pod* pod) {
      return pod != nullptr && model::matches(term.label_selector, pod->labels);
    };
    for (const model::PodAffinityTerm& term : affinity->pod.required) {
      if (selects(term, before) != selects(term, after)) return true;
    }
    for (const model::PodAffinityTerm& term : affinity->pod_anti.required) {
      if (selects(term, before) && !selects(term, after)) return true;
    }
  }
  if (after->ns != waiting.ns) return false;
  if (spreads_by_default(waiting)) return true;
  return std::ranges::any_of(waiting.spec->topology_spread_constraints, [&](const auto& constraint) {
    const auto counts = [&](const model::Pod* pod) {
      return pod != nullptr && !pod->terminating && model::matches(constraint.label_selector, pod->labels);
    };
    return constraint.do_not_schedule && counts(before) != counts(after);
  });
}

bool Hints::spreads_by_default(const model::Pod& pod) const {
  return has_hard_default_constraints_ && pod.spec->topology_spread_constraints.empty();
}

}  // namespace stowage::perf
