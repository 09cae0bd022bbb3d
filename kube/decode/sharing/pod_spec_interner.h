#pragma once

#include <cstddef>

#include "engine/cluster/key_map.h"
#include "model/key_writer.h"
#include "model/pod.h"

namespace stowage::kube {

// Makes pods with equal specs share one, as the replicas of an expanded workload do. That halves their
// memory, and admission runs once for each spec. Use one for each thread.
class PodSpecInterner {
 public:
  // No other pod may share the pod's spec yet.
  void intern(model::Pod& pod);

 private:
  // The table is emptied at this size, so that specs which never repeat cannot make it grow.
  static constexpr std::size_t kMostKept = 4096;

  absl::flat_hash_map<std::size_t, model::Shared<model::PodSpec>> by_hash_;
  model::KeyWriter key_;
};

}  // namespace stowage::kube
