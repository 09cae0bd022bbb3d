#include "engine/probe.h"

#include <algorithm>
#include <cassert>
#include <vector>

#include "engine/cycle/cycle.h"
#include "engine/cycle/reservation.h"
#include "engine/framework/attempt_error.h"

namespace stowage::engine {
namespace {

// The cluster frees a pod's resource claims when the pod leaves, so they can follow its moves. Volumes
// cannot.
bool deals_in_resource_claims(const PreparedRule& prepared) {
  return std::ranges::count(prepared.plugin->info.reads_kinds, Kind::ResourceClaim) > 0;
}

}  // namespace

struct Probe::Impl {
  SchedulerState& state;
  Cycle& cycle;
  std::vector<PodClass*> classes = {};  // By pod id.

  const PodRecord* pod = nullptr;
  const Plan* plan = nullptr;  // Null if it cannot be tried.
  FilterBits ignored = 0;
  PrivateNode without_some = {};
  NodeSet eligible = {};
};

Probe::Probe(Scheduler& scheduler, std::span<const PodId> pods)
    : impl_(std::make_unique<Impl>(Impl{scheduler.state(), scheduler.cycle()})) {
  impl_->cycle.begin_batch();
  std::vector<PodClass*> classes(pods.size());
  impl_->cycle.classes().classify(pods, classes, [](std::size_t, const PodRecord&) {});
  impl_->classes.resize(scheduler.cluster().pod_id_limit());
  for (std::size_t i = 0; i < pods.size(); ++i) impl_->classes[raw(pods[i])] = classes[i];
}

Probe::~Probe() = default;

bool Probe::lift(PodId pod) {
  Cluster& cluster = impl_->state.cluster;
  impl_->pod = &cluster.pod(pod);
  if (impl_->pod->node != nullptr) cluster.unbind(pod);
  impl_->ignored = 0;
  impl_->plan = impl_->cycle.plan_if_triable(*impl_->pod, impl_->classes[raw(pod)]);
  return impl_->plan != nullptr;
}

void Probe::ignore(std::string_view plugin) {
  if (impl_->plan == nullptr) return;
  for (std::size_t i = 0; i < std::min<std::size_t>(impl_->plan->filters.size(), 64); ++i) {
    if (impl_->plan->filters[i]->plugin->info.name == plugin) impl_->ignored |= FilterBits{1} << i;
  }
}

bool Probe::fits(NodeIndex node, std::span<const PodId> without) {
  const Cluster& cluster = impl_->state.cluster;
  const NodeRecord& record = cluster.node(node);
  if (impl_->plan == nullptr || !record.live) return false;
  if (!without.empty()) impl_->without_some.copy(NodeView(record));
  for (const PodId gone : without) impl_->without_some.remove(cluster.pod(gone));
  const NodeView view = without.empty() ? NodeView(record) : impl_->without_some.view();
  NodeFilter filter(*impl_->plan, *impl_->pod, impl_->state.profiles);
  try {
    if (impl_->ignored == 0) return !filter.check(view).failed();
    for (std::size_t i = 0; i < impl_->plan->filters.size(); ++i) {
      if (!has_filter(impl_->ignored, i) && filter.check(view, i, i + 1).failed()) return false;
    }
    return true;
  } catch (const AttemptError&) {
    return false;
  }
}

NodeIndex Probe::best() {
  if (impl_->plan == nullptr) return kNoNode;
  try {
    return impl_->cycle.best_node(*impl_->plan, *impl_->pod);
  } catch (const AttemptError&) {
    return kNoNode;
  }
}

const NodeSet& Probe::eligible() {
  SchedulerState& state = impl_->state;
  NodeSet& nodes = impl_->eligible = state.cluster.live();
  if (impl_->plan == nullptr) nodes.clear();
  if (impl_->plan == nullptr) return nodes;
  const ColumnCache::Alone alone(state.cache);
  try {
    for (const PreparedRule* prepared : impl_->plan->filters) {
      if (prepared->plugin->info.reads != Reads::node_spec || deals_in_resource_claims(*prepared)) continue;
      if (prepared->verdicts != nullptr) {
        nodes.intersect(state.verdicts(*prepared)->passed());
      } else {
        prepared->filter().narrow(state.cluster, nodes);
      }
    }
  } catch (const AttemptError&) {
    nodes.clear();
  }
  state.cache.trim();
  return nodes;
}

void Probe::put(NodeIndex node) {
  Cluster& cluster = impl_->state.cluster;
  const PodRecord& pod = *impl_->pod;
  assert(pod.node == nullptr);
  // Pods may have left the node since this one was lifted, and their devices with them.
  const bool may_claim =
      impl_->plan != nullptr && std::ranges::any_of(impl_->plan->reservers, [](const PreparedRule* one) {
        return deals_in_resource_claims(*one);
      });
  if (const Plan* plan =
          may_claim ? impl_->cycle.plan_if_triable(pod, impl_->classes[raw(pod.id)]) : nullptr) {
    for (const PreparedRule* prepared : plan->reservers) {
      if (!deals_in_resource_claims(*prepared)) continue;
      try {
        store_objects(cluster, prepared->reserver().reserve(pod, NodeView(cluster.node(node))));
      } catch (const AttemptError&) {  // It goes without.
      } catch (const ReserveRefused&) {
      }
    }
  }
  cluster.bind(pod.id, node);
}

}  // namespace stowage::engine
