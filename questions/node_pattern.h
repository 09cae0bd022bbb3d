#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "questions/asking.h"

namespace stowage::questions {

// A node to make copies of, with all that comes with a new node.
class NodePattern {
 public:
  // Call it before the cluster is changed, as the question may take that very node away.
  NodePattern(engine::Cluster& cluster, const WhatIfQuestion& question, engine::Cluster* node_file);

  // Adds copies, and returns their names.
  std::vector<model::Symbol> add(ClusterReplica& replica, std::int64_t count) const;

 private:
  const model::Symbol& name() const { return node_->name; }
  void take_companions(const engine::Cluster& source);
  void add_node(engine::Cluster& cluster, const model::Symbol& name) const;
  void start_daemons(ClusterReplica& replica, const std::vector<model::Symbol>& names) const;
  std::shared_ptr<model::Pod> copy_for(const model::Pod& pod, const model::Symbol& node) const;

  model::NodeRef node_;
  std::shared_ptr<const model::CSINode> csi_node_;
  // Its static pods, and those of DaemonSets that the input lacks.
  std::vector<model::PodRef> residents_;
};

}  // namespace stowage::questions
