#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "controllers/admission/admission_plugins.h"
#include "controllers/cluster/reserve_log.h"
#include "engine/scheduler.h"
#include "stowage/error.h"

namespace stowage::controllers {

// What all replicas of one cluster are made from.
struct ReplicaSetup {
  model::Configuration configuration;
  engine::SchedulerOptions scheduler;
  AdmissionPlugins admission;
  std::shared_ptr<const parallel::Workers> workers;
  // Gives the built-in plugins and the host's, which report to the log.
  std::function<engine::Registry(ReserveLog&)> registry;
  Unreserve unreserve = nullptr;
  bool keeps_manifests = false;  // So that saved_state() can write them.
};

// The volumes that an assumed pod took, to give back if it is forgotten.
struct TakenVolumes {
  engine::PodId pod{};
  std::uint64_t arrival = 0;                                 // Tells it from later pods with that id.
  std::shared_ptr<const engine::Decision::Details> details;  // Null: none.
};

// What takes one replica to the state of another.
struct Commit {
  std::vector<engine::Change> changes;
  std::vector<TakenVolumes> volumes;
  std::size_t cursor = 0;
};

// One copy of the cluster with its scheduler, for one thread at a time.
class ClusterReplica : public std::enable_shared_from_this<ClusterReplica> {
 public:
  // `setup` must outlive it.
  explicit ClusterReplica(const ReplicaSetup& setup);

  const ReplicaSetup& setup() const { return setup_; }
  engine::Scheduler& scheduler() { return scheduler_; }
  engine::Cluster& cluster() { return scheduler_.cluster(); }
  ReserveLog& reserves() { return reserves_; }

  // ---- Pods. These keep volumes and plugins' reserves in step with the engine's changes.

  // By UID or namespace/name.
  const engine::PodRecord* find_pod(std::string_view pod) const;
  // The pod that the cluster would replace with this one.
  const engine::PodRecord* find_version_of(const model::Pod& pod) const;
  // Whether it was placed here and is not yet confirmed: its record has a node, and its object names none.
  static bool is_assumed(const engine::PodRecord& record) {
    return record.node != nullptr && record.pod->node_name.empty();
  }

  std::vector<engine::Decision> place(std::span<const engine::PodId> pods,
                                      const engine::PlaceOptions& options);
  void update(const engine::PodRecord& record, model::PodRef pod);
  void confirm(const engine::PodRecord& assumed);
  void forget(const engine::PodRecord& assumed);
  // Makes a pod on a node wait, as the one that its controller would make in its place.
  void displace(const engine::PodRecord& record);
  void remove(const engine::PodRecord& record);

  // ---- Savepoints. Either call closes one, and those opened after it.

  struct Savepoint {
    engine::Scheduler::Savepoint scheduler;
    std::size_t depth = 0;
    std::size_t volumes_undo = 0;
    std::size_t reserves = 0;
    std::size_t recorded_changes = 0;
    std::size_t recorded_volumes = 0;
  };
  Savepoint savepoint();
  // Putting pods back can need memory. If there is none, the replica is left half way and is broken.
  void rollback(const Savepoint& savepoint) noexcept;
  void release(const Savepoint& savepoint);

  // A broken replica refuses to place, to open a savepoint and to be copied.
  bool is_broken() const { return is_broken_; }
  void throw_if_broken() const;
  static Error broken();

  // ---- Copies.

  // From an empty cluster to this one as it is, and as it was before its outermost open savepoint.
  Commit current_state() const;
  Commit committed_state() const;
  void apply(const Commit& commit);
  void start_recording();
  // Nothing if it was not recording.
  std::optional<Commit> finish_recording();

 private:
  TakenVolumes exchange_volumes(const TakenVolumes& taken);
  void set_volumes(const TakenVolumes& taken);
  std::shared_ptr<const engine::Decision::Details> drop_volumes(const engine::PodRecord& record);
  void give_back(const engine::PodRecord& assumed);
  void replace_in_place(const engine::PodRecord& record, model::PodRef pod);

  const ReplicaSetup& setup_;
  ReserveLog reserves_;
  engine::Registry registry_;
  engine::Scheduler scheduler_;

  std::unordered_map<engine::PodId, TakenVolumes> volumes_;
  std::vector<TakenVolumes> volumes_undo_;
  std::size_t open_savepoints_ = 0;
  std::size_t committed_cursor_ = 0;  // While a savepoint is open.
  std::optional<Commit> recording_;
  bool is_broken_ = false;
};

// Rolls back to where it was made, unless it is kept.
class Undo {
 public:
  explicit Undo(ClusterReplica& replica) : replica_(&replica), savepoint_(replica.savepoint()) {}
  ~Undo() {
    if (replica_ != nullptr) replica_->rollback(savepoint_);
  }
  Undo(const Undo&) = delete;
  Undo& operator=(const Undo&) = delete;

  void keep() { std::exchange(replica_, nullptr)->release(savepoint_); }

 private:
  ClusterReplica* replica_;
  ClusterReplica::Savepoint savepoint_;
};

std::vector<const engine::PodRecord*> in_arrival_order(const engine::NodeRecord& node);

}  // namespace stowage::controllers
