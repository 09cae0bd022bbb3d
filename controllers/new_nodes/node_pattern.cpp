#include "controllers/new_nodes/node_pattern.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "controllers/admission/admission.h"
#include "controllers/cluster/displacing.h"
#include "controllers/cluster/pod_roles.h"
#include "controllers/new_nodes/transient_taints.h"
#include "controllers/workloads/daemon_set.h"
#include "controllers/workloads/ownership.h"
#include "kube/input/limits.h"

namespace stowage::controllers {
namespace {

constexpr const char* kHostNameLabel = "kubernetes.io/hostname";

// Its beginning is cut so that the name is a valid label value too.
model::Symbol new_node_name(const model::Symbol& pattern, std::int64_t serial) {
  return model::Symbol(fmt::format("{:.50}-new-{}", pattern.view(), serial));
}

// Null unless `objects` has the DaemonSet.
const model::Object* daemon_set_of(const model::Pod& pod, const model::ObjectStore& objects) {
  if (!is_daemon_pod(pod)) return nullptr;
  const std::optional<WorkloadName> name = direct_workload(pod);
  return name && name->kind == model::Kind::DaemonSet ? objects.find(name->kind, name->ns, name->name)
                                                      : nullptr;
}

}  // namespace

NodePattern::NodePattern(const engine::Cluster& cluster, const engine::Cluster& source,
                         const model::Symbol& node, const AdmissionPlugins& plugins, Injections injections)
    : node_(source.find_node(node)->node), injections_(std::move(injections)) {
  take_companions(source);
  if (&source != &cluster) take_companions(cluster);
  std::erase_if(residents_,
                [&](const model::PodRef& pod) { return daemon_set_of(*pod, cluster.objects()) != nullptr; });
  take_daemons(cluster, plugins);
}

// What an earlier source gave stands.
void NodePattern::take_companions(const engine::Cluster& source) {
  const auto* csi_node = source.objects().find<model::CSINode>(node_->name);
  if (csi_node != nullptr && !csi_node_) csi_node_ = std::make_shared<model::CSINode>(*csi_node);
  if (capacities_.empty()) take_capacities(source);
  if (slices_.empty()) slices_ = slices_of_node(node_->name, source.objects());
  const engine::NodeRecord* record = source.find_node(node_->name);
  if (record == nullptr || !residents_.empty()) return;
  for (const engine::PodRecord* resident : in_arrival_order(*record)) {
    if (belongs_to_node(*resident->pod) && !resident->pod->terminating) residents_.push_back(resident->pod);
  }
}

bool NodePattern::is_host_name(const model::Symbol& value) const {
  const model::Symbol* host = model::find(node_->labels, kHostNameLabel);
  return value == node_->name || (host != nullptr && value == *host);
}

// A driver publishes what is left on the node, so the volumes that it has made there are added back.
void NodePattern::take_capacities(const engine::Cluster& source) {
  const auto names_the_host = [this](const model::Requirement& requirement) {
    return requirement.op == model::Operator::In && requirement.values.size() == 1 &&
           is_host_name(requirement.values.front()) && requirement.matches(node_->labels);
  };
  source.objects().for_each<model::CSIStorageCapacity>([&](const model::CSIStorageCapacity& capacity) {
    if (model::matches(capacity.node_topology, node_->labels) &&
        std::ranges::any_of(capacity.node_topology->requirements, names_the_host)) {
      capacities_.push_back(capacity);
    }
  });
  if (capacities_.empty()) return;
  source.objects().for_each<model::PersistentVolume>([&](const model::PersistentVolume& volume) {
    if (!volume.node_affinity || volume.node_affinity->terms.size() != 1 ||
        std::ranges::none_of(volume.node_affinity->terms.front().match_expressions, names_the_host)) {
      return;
    }
    for (model::CSIStorageCapacity& capacity : capacities_) {
      if (capacity.storage_class_name != volume.storage_class_name || !capacity.capacity) continue;
      if (capacity.maximum_volume_size == capacity.capacity) *capacity.maximum_volume_size += volume.capacity;
      *capacity.capacity += volume.capacity;
    }
  });
}

// The pod on the pattern itself shows the size best. Only without one are the other nodes searched.
void NodePattern::take_daemons(const engine::Cluster& cluster, const AdmissionPlugins& plugins) {
  std::set<const model::Object*> without_pod;
  for (const auto& [name, object] : cluster.objects().all(model::Kind::DaemonSet)) {
    if (object->terminating) continue;
    daemon_sets_.push_back(std::static_pointer_cast<const model::Workload>(object));
    if (!object->applied) without_pod.insert(object.get());
  }
  PodAdmission admission(cluster.objects(), plugins);
  const auto look_at = [&](const engine::PodRecord* record) {
    if (record->node == nullptr || record->pod->terminating) return;
    if (without_pod.erase(daemon_set_of(*record->pod, cluster.objects())) > 0) {
      injections_.learn(*record->pod, cluster.objects(), admission);
    }
  };
  if (const engine::NodeRecord* own = cluster.find_node(node_->name))
    std::ranges::for_each(in_arrival_order(*own), look_at);
  if (!without_pod.empty()) std::ranges::for_each(cluster.pods(), look_at);
}

void NodePattern::check_limits(const engine::Cluster& cluster, std::int64_t count) const {
  const std::uint64_t pods_each = residents_.size() + daemon_sets_.size();
  const kube::Limits limits;
  if (cluster.node_count() + count > limits.nodes || cluster.pod_count() + count * pods_each > limits.pods) {
    throw Error(
        Error::Code::invalid_input,
        fmt::format("{} more nodes would pass the limit of 1,000,000 nodes or that of 10,000,000 pods",
                    count));
  }
}

std::vector<model::Symbol> NodePattern::add(ClusterReplica& replica, std::int64_t count) const {
  check_limits(replica.cluster(), count);
  std::vector<model::Symbol> names;
  for (std::int64_t serial = 1; std::ssize(names) < count; ++serial) {
    const model::Symbol name = new_node_name(node_->name, serial);
    if (replica.cluster().find_node(name) == nullptr) names.push_back(name);
  }
  create(replica, names);
  start_daemons(replica, names);
  return names;
}

void NodePattern::create(ClusterReplica& replica, const std::vector<model::Symbol>& names) const {
  engine::Cluster& cluster = replica.cluster();
  check_limits(cluster, std::ssize(names));
  for (const model::Symbol& name : names) {
    add_node(cluster, name);
    add_storage(cluster, name);
    for (const SliceRef& slice : slices_) cluster.put(slice_for_copy(*slice, name));
    for (const model::PodRef& resident : residents_) cluster.put_pod(copy_for(*resident, name));
  }
}

void NodePattern::add_node(engine::Cluster& cluster, const model::Symbol& name) const {
  auto node = std::make_shared<model::Node>(*node_);
  node->name = name;
  node->uid = {};
  node->json = nullptr;
  node->terminating = false;
  node->unschedulable = false;
  std::erase_if(node->taints, is_transient);
  for (model::Label& label : node->labels) {
    if (is_host_name(label.value)) label.value = name;
  }
  model::set(node->labels, kHostNameLabel, name);
  cluster.put_node(std::move(node));
}

void NodePattern::add_storage(engine::Cluster& cluster, const model::Symbol& name) const {
  if (csi_node_) {
    auto csi_node = std::make_shared<model::CSINode>(*csi_node_);
    csi_node->name = name;
    cluster.put(std::move(csi_node));
  }
  for (const model::CSIStorageCapacity& pattern : capacities_) {
    auto capacity = std::make_shared<model::CSIStorageCapacity>(pattern);
    capacity->name = model::Symbol(fmt::format("{}-{}", pattern.name.view(), name.view()));
    capacity->uid = {};
    for (model::Requirement& requirement : capacity->node_topology->requirements) {
      std::ranges::replace_if(
          requirement.values, [this](const model::Symbol& value) { return is_host_name(value); }, name);
    }
    cluster.put(std::move(capacity));
  }
}

model::PodRef NodePattern::copy_for(const model::Pod& pod, const model::Symbol& node) const {
  auto copy = std::make_shared<model::Pod>(pod);
  std::string_view stem = pod.name.view();
  if (stem.ends_with("-" + node_->name.str())) stem.remove_suffix(node_->name.view().size() + 1);
  copy->name = model::Symbol(fmt::format("{}-{}", stem, node.view()));
  copy->uid = {};
  copy->json = nullptr;
  copy->node_name = node;
  copy->status = {};
  return copy;
}

// They come before any other pod. One that does not fit takes no room; one that cannot be judged does.
void NodePattern::start_daemons(ClusterReplica& replica, const std::vector<model::Symbol>& names) const {
  if (names.empty() || daemon_sets_.empty()) return;
  engine::Cluster& cluster = replica.cluster();
  PodAdmission admission(cluster.objects(), replica.setup().admission);
  Injections injections = injections_;
  kube::Warnings unheard;  // A new node is expected to look like the old ones.
  std::vector<engine::PodId> ids;
  std::vector<model::Symbol> nodes;
  std::vector<DaemonPods> makers;
  makers.reserve(daemon_sets_.size());
  for (const auto& daemon_set : daemon_sets_) makers.emplace_back(*daemon_set);
  // Node by node, so that their daemons come in the same order if the nodes are added in several steps.
  for (const model::Symbol& name : names) {
    const model::Node& node = *cluster.find_node(name)->node;
    for (std::size_t i = 0; i < makers.size(); ++i) {
      if (!makers[i].runs_on(node)) continue;
      const auto pod = makers[i].make(
          node, model::Symbol(fmt::format("{}-{}", daemon_sets_[i]->name.view(), name.view())));
      injections.add_to(*pod, cluster.objects(), unheard);
      // Admitted as if it ran already, so that it takes its room even if the dump lacks its PriorityClass.
      pod->node_name = name;
      admission.admit(*pod, Arrival::state);
      pod->node_name = {};
      ids.push_back(cluster.put_pod(pod));
      nodes.push_back(name);
      renew_ephemeral_claims(cluster, *pod);
    }
  }
  const std::vector<engine::Decision> decisions =
      replica.place(ids, {.preemption = engine::Preemption::skip});
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (decisions[i].status == engine::Status::unschedulable) {
      cluster.remove_pod(ids[i]);
    } else if (!decisions[i].has_node()) {
      cluster.bind(ids[i], nodes[i]);
    }
  }
}

}  // namespace stowage::controllers
