#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "controllers/apply/pod_rows.h"
#include "controllers/cluster/api_server.h"
#include "stowage/placement.h"

namespace stowage::controllers {

class WorkloadController;

// A pod as its controller sees it. It outlasts the pod.
struct ControlledPod {
  WorkloadController* controller;
  model::PodRef pod;
  engine::PodId id;
  std::int64_t slot;  // Its ReplicaSet, ordinal or node, as its controller numbers them.
  PodRows::Row row = PodRows::kNoRow;
  model::Symbol node = {};  // Empty while it waits.
  model::Time start_time = model::kNoTime;
  std::uint64_t arrival = 0;
  bool ready = false;
  bool cannot_end = false;  // Its node is unreachable, so no kubelet would confirm that it has stopped.
  bool gone = false;
};

bool is_on_unreachable_node(const engine::PodRecord& record);
// What a controller says that must see such a pod gone.
std::string waits_for_end(const model::Pod& pod);

// What the controllers of one ControllerManager share.
struct ControllerContext {
  ApiServer& api;
  PodRows& rows;
  absl::flat_hash_map<const model::Pod*, ControlledPod*> pods = {};
  std::uint64_t changes = 0;  // Grows when a pod is made, deleted or placed.
};

// What the controllers of all kinds have in common: they make and delete pods, and hear what becomes of them.
class WorkloadController {
 public:
  explicit WorkloadController(ControllerContext& context) : context_(context) {}
  virtual ~WorkloadController() = default;
  WorkloadController(const WorkloadController&) = delete;
  WorkloadController& operator=(const WorkloadController&) = delete;

  // Makes and deletes every pod that it can until another gets a node. It is quick if there is none.
  virtual void sync() = 0;
  // Writes what it has come to into the cluster's objects.
  virtual void write_status() {}

  void note_placed(ControlledPod& pod, const engine::PodRecord& record);
  enum class Cause : std::uint8_t { controller, preemption, eviction };
  void note_gone(ControlledPod& pod, Cause cause);

  // The rows of the pods that it made since the last call, and that still wait.
  std::vector<PodRows::Row> take_new_pods();
  // The rows of its pods that wait, oldest first: at most this many.
  std::vector<PodRows::Row> waiting_pods(std::size_t most = SIZE_MAX);

  bool is_done() const;
  // Fills in a row once the pods that wait have had their last attempt, and lists those that it cannot make.
  void report(WorkloadResult& row, std::vector<RejectedPod>& rejected);
  // For a hook: its pods end, and keep their rows.
  void end();

 protected:
  struct Progress {
    std::int64_t wanted = 0;
    std::int64_t placed = 0;
  };
  virtual Progress progress() const = 0;
  // Why it goes no further, besides a pod that has no node or is refused. It may be empty.
  virtual std::string hindrance() const { return {}; }
  // The pods that it wants now and cannot make.
  virtual void list_refused(std::vector<RejectedPod>& rejected) = 0;

  // `pod.node` and `pod.ready` are up to date in each.
  virtual void on_added(ControlledPod& pod) = 0;
  virtual void on_placed(ControlledPod& pod) = 0;
  virtual void on_gone(ControlledPod& pod, Cause cause) = 0;

  // Lets the pods that are being deleted go, unless their node is unreachable. Returns all the others.
  std::vector<const engine::PodRecord*> without_terminated(std::span<const engine::PodRecord* const> pods);
  ControlledPod& adopt(const engine::PodRecord& record, std::int64_t slot);
  // Nothing if it is made.
  std::optional<RejectedPod> create_pod(std::shared_ptr<model::Pod> pod, std::int64_t slot);
  void delete_pod(ControlledPod& pod);

  ApiServer& api() const { return context_.api; }
  engine::Cluster& cluster() const { return context_.api.cluster(); }

 private:
  void note_change();

  ControllerContext& context_;
  std::deque<ControlledPod> pods_;
  std::size_t first_new_ = 0;
  std::deque<ControlledPod*> waiting_;  // It may hold some that no longer wait.
  std::int64_t waiting_count_ = 0;
  bool has_changed_ = false;
};

}  // namespace stowage::controllers
