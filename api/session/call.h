#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "api/session/replica_pool.h"
#include "controllers/cluster/cluster_replica.h"
#include "stowage/cluster.h"

namespace stowage {

struct Session::State {
  explicit State(std::shared_ptr<api::ReplicaPool> shared_pool) : pool(std::move(shared_pool)) {}
  // Opens a transaction or a trial.
  State(std::shared_ptr<api::ReplicaPool> shared_pool, api::ReplicaPool::Use use);
  ~State();
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  void end(bool commit);

  std::shared_ptr<api::ReplicaPool> pool;  // Null once a transaction has ended.

  // Only for a transaction.
  api::ReplicaPool::Slot* slot = nullptr;
  api::ClusterReplica::Savepoint start;
  std::vector<std::pair<Transaction::Savepoint, api::ClusterReplica::Savepoint>> savepoints;
  bool in_call = false;
};

namespace api {

enum class Intent : std::uint8_t {
  look,            // Only finds or lists objects.
  brief_question,  // About one pod. Such calls share one replica and its caches.
  question,        // May work for long, but undoes what it changes.
  change,
};

// The use of a replica for one call: a transaction's own, or one borrowed from the cluster's pool.
// Calls do not nest, which keeps callbacks from changing a cluster under the call that runs them.
class Call {
 public:
  Call(const Session& session, Intent intent);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  ClusterReplica& replica() const { return *slot_->replica; }
  engine::Scheduler& scheduler() const { return replica().scheduler(); }
  engine::Cluster& cluster() const { return replica().cluster(); }
  const Setup& setup() const { return pool_->setup(); }

  // These throw Error unless there is such a pod or node.
  const engine::PodRecord& pod(std::string_view pod) const;
  const engine::PodRecord& waiting_pod(std::string_view pod) const;
  const engine::NodeRecord& node(std::string_view name) const;

 private:
  ReplicaPool* pool_;
  ReplicaPool::Slot* slot_;
  bool* in_call_ = nullptr;  // Null if the replica is borrowed.
};

Error no_such_pod(std::string_view pod);
std::string why_not_waiting(const engine::PodRecord& record);

}  // namespace api
}  // namespace stowage
