#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "controllers/cluster/cluster_replica.h"
#include "controllers/cluster/injections.h"
#include "controllers/cluster/node_slices.h"
#include "model/storage.h"
#include "model/workload.h"

namespace stowage::controllers {

// A node to make copies of, with all that comes with a new node.
class NodePattern {
 public:
  // `source` has the node. It is `cluster` itself, or holds a file that describes the node.
  // `injections` are those of the workloads that are applied, whose old templates `cluster` no longer has.
  // Make it before the cluster is changed, as a question may take that very node away.
  NodePattern(const engine::Cluster& cluster, const engine::Cluster& source, const model::Symbol& node,
              const AdmissionPlugins& plugins, Injections injections);

  const model::Node& node() const { return *node_; }

  // Adds copies, and returns their names. Throws Error if that would pass a limit.
  std::vector<model::Symbol> add(ClusterReplica& replica, std::int64_t count) const;
  // The same in two steps, under names that no node has. Where there are several patterns it is quicker to
  // create all copies first.
  void create(ClusterReplica& replica, const std::vector<model::Symbol>& names) const;
  void start_daemons(ClusterReplica& replica, const std::vector<model::Symbol>& names) const;

 private:
  void take_companions(const engine::Cluster& source);
  void take_capacities(const engine::Cluster& source);
  void take_daemons(const engine::Cluster& cluster, const AdmissionPlugins& plugins);
  bool is_host_name(const model::Symbol& value) const;

  void add_node(engine::Cluster& cluster, const model::Symbol& name) const;
  void add_storage(engine::Cluster& cluster, const model::Symbol& name) const;
  model::PodRef copy_for(const model::Pod& pod, const model::Symbol& node) const;
  void check_limits(const engine::Cluster& cluster, std::int64_t count) const;

  model::NodeRef node_;
  std::shared_ptr<const model::CSINode> csi_node_;
  std::vector<model::CSIStorageCapacity> capacities_;  // Those of this node alone, with its disks empty.
  std::vector<SliceRef> slices_;
  std::vector<model::PodRef> residents_;  // Its static pods, and daemon pods whose DaemonSet the input lacks.
  std::vector<std::shared_ptr<const model::Workload>> daemon_sets_;
  Injections injections_;  // What makes their running pods larger than their templates.
};

}  // namespace stowage::controllers
