#pragma once

#include <string>
#include <vector>

#include "api/plugins/custom_plugins.h"
#include "controllers/cluster/cluster_replica.h"
#include "controllers/kinds/kind_table.h"
#include "stowage/cluster.h"

namespace stowage::api {

using controllers::ClusterReplica;
using controllers::Commit;
using controllers::in_arrival_order;
using controllers::Undo;

// What Options come to: all that stays the same for the life of a cluster.
struct Setup : controllers::ReplicaSetup {
  explicit Setup(const Options& options);
  Setup(const Setup&) = delete;  // `registry` points at it.
  Setup& operator=(const Setup&) = delete;

  CustomPlugins custom_plugins;
  ApplyOptions apply;
  controllers::KindTable kinds;
  std::vector<std::string> warnings;
};

}  // namespace stowage::api
