#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "api/pool.h"
#include "api/workspace.h"
#include "stowage/cluster.h"

namespace stowage {

struct Session::State {
  explicit State(std::shared_ptr<api::Pool> shared_pool) : pool(std::move(shared_pool)) {}
  // Opens a transaction or a trial.
  State(std::shared_ptr<api::Pool> shared_pool, api::Pool::Use use);
  ~State();
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  void end(bool commit);

  std::shared_ptr<api::Pool> pool;  // Null once a transaction has ended.

  // Only for a transaction.
  api::Pool::Slot* slot = nullptr;
  api::Workspace::Savepoint start;
  std::vector<std::pair<Transaction::Savepoint, api::Workspace::Savepoint>> savepoints;
  bool in_call = false;
};

namespace api {

enum class Intent : std::uint8_t {
  look,      // Only finds or lists objects.
  question,  // May work for long, but undoes what it changes.
  change,
};

// The use of a workspace for one call: a transaction's own, or one borrowed from the cluster's pool.
// Calls do not nest, which keeps callbacks from changing a cluster under the call that runs them.
class Call {
 public:
  Call(const Session& session, Intent intent);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  Workspace& workspace() const { return *slot_->workspace; }
  engine::Scheduler& scheduler() const { return workspace().scheduler(); }
  engine::Cluster& cluster() const { return workspace().cluster(); }
  const Setup& setup() const { return pool_->setup(); }

  // These throw Error unless there is such a pod or node.
  const engine::PodRecord& pod(std::string_view pod) const;
  const engine::PodRecord& waiting_pod(std::string_view pod) const;
  const engine::NodeRecord& node(std::string_view name) const;

 private:
  Pool* pool_;
  Pool::Slot* slot_;
  bool* in_call_ = nullptr;  // Null if the workspace is borrowed.
};

Error no_such_pod(std::string_view pod);
std::string why_not_waiting(const engine::PodRecord& record);
std::vector<const engine::PodRecord*> in_arrival_order(const engine::NodeRecord& node);

}  // namespace api
}  // namespace stowage
