#include "questions/node_pattern.h"

#include <fmt/core.h>

#include <algorithm>

#include "controllers/admission/admission.h"
#include "controllers/workloads/expansion.h"
#include "kube/input/error.h"
#include "kube/input/limits.h"
#include "questions/asking.h"
#include "questions/outage.h"
#include "questions/usage.h"

namespace stowage::questions {
namespace {

// Such a taint tells of one node's present condition, which a new node does not share.
bool is_condition_taint(const model::Taint& taint) {
  return taint.key.view().starts_with("node.kubernetes.io/") ||
         taint.key == "ToBeDeletedByClusterAutoscaler" || taint.key == "DeletionCandidateOfClusterAutoscaler";
}

// Its beginning is cut so that the name is a valid label value too.
model::Symbol new_node_name(const model::Symbol& pattern, std::int64_t serial) {
  return model::Symbol(fmt::format("{:.50}-new-{}", pattern.view(), serial));
}

struct DaemonPod {
  model::PodRef pod;
  model::Symbol node;
};

std::vector<DaemonPod> daemon_pods(ClusterReplica& replica, const std::vector<model::Symbol>& nodes) {
  const engine::Cluster& cluster = replica.cluster();
  std::vector<DaemonPod> pods;
  controllers::PodAdmission admission(cluster.objects(), replica.setup().admission);
  for (const auto& [key, daemon_set] : cluster.objects().all(model::Kind::DaemonSet)) {
    if (daemon_set->terminating) continue;
    for (const model::Symbol& node : nodes) {
      const std::shared_ptr<model::Pod> pod = controllers::daemon_pod(
          static_cast<const model::Workload&>(*daemon_set), *cluster.find_node(node)->node);
      if (!pod) continue;
      pod->name = model::Symbol(fmt::format("{}-{}", key.name.view(), node.view()));
      // Admitted as if it ran already, so that it takes its room even if the dump lacks its PriorityClass.
      pod->node_name = node;
      admission.admit(*pod, controllers::Arrival::state);
      pod->node_name = {};
      pods.push_back({pod, node});
    }
  }
  return pods;
}

}  // namespace

NodePattern::NodePattern(engine::Cluster& cluster, const WhatIfQuestion& question,
                         engine::Cluster* node_file) {
  if (!question.like_input) {
    node_ = cluster.find_node(select_nodes(cluster, {.names = {question.like_node}}).front())->node;
    take_companions(cluster);
  } else {
    const std::vector<const engine::NodeRecord*> nodes = live_nodes(*node_file);
    if (nodes.size() != 1) {
      throw Error(Error::Code::invalid_input,
                  fmt::format("{}: holds {} nodes, where exactly one is needed to copy",
                              question.like_input->path, nodes.size()));
    }
    node_ = nodes.front()->node;
    take_companions(*node_file);
    take_companions(cluster);
  }
  std::erase_if(residents_, [&](const model::PodRef& pod) {
    return is_daemon_pod(*pod) &&
           cluster.objects().find(model::Kind::DaemonSet, pod->ns, pod->controller->name) != nullptr;
  });
}

// What an earlier source gave stands.
void NodePattern::take_companions(const engine::Cluster& source) {
  if (const auto* csi_node = source.objects().find<model::CSINode>(name());
      csi_node != nullptr && !csi_node_) {
    csi_node_ = std::make_shared<model::CSINode>(*csi_node);
  }
  const engine::NodeRecord* record = source.find_node(name());
  if (record == nullptr || !residents_.empty()) return;
  for (const engine::PodRecord* resident : controllers::in_arrival_order(*record)) {
    const model::Pod& pod = *resident->pod;
    if ((is_static_pod(pod) || is_daemon_pod(pod)) && !pod.terminating) residents_.push_back(resident->pod);
  }
}

std::vector<model::Symbol> NodePattern::add(ClusterReplica& replica, std::int64_t count) const {
  engine::Cluster& cluster = replica.cluster();
  const std::uint64_t pods_each = residents_.size() + cluster.objects().all(model::Kind::DaemonSet).size();
  const kube::Limits limits;
  if (cluster.node_count() + count > limits.nodes || cluster.pod_count() + count * pods_each > limits.pods) {
    throw Error(Error::Code::invalid_input,
                fmt::format("{} more nodes would pass the limit of 1,000,000 nodes or "
                            "that of 10,000,000 pods",
                            count));
  }
  std::vector<model::Symbol> names;
  for (std::int64_t serial = 1; std::ssize(names) < count; ++serial) {
    const model::Symbol name = new_node_name(node_->name, serial);
    if (cluster.find_node(name) != nullptr) continue;
    add_node(cluster, name);
    names.push_back(name);
  }
  start_daemons(replica, names);
  return names;
}

void NodePattern::add_node(engine::Cluster& cluster, const model::Symbol& name) const {
  auto node = std::make_shared<model::Node>(*node_);
  node->name = name;
  node->uid = {};
  node->json = nullptr;
  node->terminating = false;
  node->unschedulable = false;
  std::erase_if(node->taints, is_condition_taint);
  for (model::Label& label : node->labels) {
    // Storage drivers have host name labels of their own, such as topology.topolvm.io/node.
    if (label.value == node_->name && label.key.view().ends_with("/node")) label.value = name;
  }
  model::set(node->labels, "kubernetes.io/hostname", name);
  cluster.put_node(std::move(node));
  if (csi_node_) {
    auto csi_node = std::make_shared<model::CSINode>(*csi_node_);
    csi_node->name = name;
    cluster.put(std::move(csi_node));
  }
  for (const model::PodRef& resident : residents_) {
    const std::shared_ptr<model::Pod> pod = copy_for(*resident, name);
    pod->node_name = name;
    cluster.put_pod(pod);
  }
}

std::shared_ptr<model::Pod> NodePattern::copy_for(const model::Pod& pod, const model::Symbol& node) const {
  auto copy = std::make_shared<model::Pod>(pod);
  std::string_view stem = pod.name.view();
  if (stem.ends_with("-" + name().str())) stem.remove_suffix(name().view().size() + 1);
  copy->name = model::Symbol(fmt::format("{}-{}", stem, node.view()));
  copy->uid = {};
  copy->json = nullptr;
  copy->status = {};
  return copy;
}

// They come before any other pod. One that does not fit takes no room; one that cannot be judged does.
void NodePattern::start_daemons(ClusterReplica& replica, const std::vector<model::Symbol>& names) const {
  engine::Cluster& cluster = replica.cluster();
  const std::vector<DaemonPod> pods = daemon_pods(replica, names);
  std::vector<engine::PodId> ids;
  ids.reserve(pods.size());
  for (const DaemonPod& daemon : pods) {
    ids.push_back(cluster.put_pod(daemon.pod));
    renew_ephemeral_claims(cluster, *daemon.pod);
  }
  const std::vector<engine::Decision> decisions =
      replica.place(ids, {.preemption = engine::Preemption::report, .messages = false});
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (decisions[i].status == engine::Status::unschedulable) {
      cluster.remove_pod(ids[i]);
    } else if (!decisions[i].has_node()) {
      cluster.bind(ids[i], pods[i].node);
    }
  }
}

}  // namespace stowage::questions
