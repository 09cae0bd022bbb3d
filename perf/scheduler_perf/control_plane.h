#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "controllers/admission/admission.h"
#include "controllers/queue/queueing_hints.h"
#include "engine/scheduler.h"
#include "perf/scheduler_perf/metrics.h"
#include "perf/scheduler_perf/object_template.h"
#include "perf/scheduler_perf/pods_by_namespace.h"

namespace stowage::perf {

struct ObjectKey {
  model::Kind kind;
  Symbol ns;
  Symbol name;
};

// An API server and a scheduler in one, without kubelets or controllers. Each request is an incremental
// update of the engine. One that the API server would refuse throws WorkloadFailure.
class ControlPlane {
 public:
  ControlPlane(const model::Configuration& configuration, engine::SchedulerOptions options);

  // A kind without namespaces ignores `ns`. Gives nothing for a kind that placement does not read.
  std::optional<ObjectKey> create(Draft draft, const Symbol& ns);
  void update(const Draft& draft, const Symbol& ns);
  // Takes only the containers' resources from the draft.
  void resize(const Draft& draft, const Symbol& ns);
  enum class Grace : std::uint8_t { as_specified, none };
  // Does nothing if the object is gone.
  void remove(const ObjectKey& key, Grace grace = Grace::as_specified);

  // Allocates the open claims of a namespace, each on a random node that can serve it.
  void allocate_claims(const Symbol& ns);

  // Gives the object a name from its `generateName`, if it has none.
  void name(Draft& draft);
  void ensure_namespace(const Symbol& ns);
  bool exists(const ObjectKey& key) const;

  // Tries the next pod of the queue. False if none is ready. Throws NotModelled.
  bool attempt_next(Duration now, Collector* collector);
  // Why a waiting pod has no node.
  std::string diagnose(const engine::PodRecord& pod);

  const model::Release& release() const { return configuration_.release; }
  engine::Cluster& cluster() { return scheduler_.cluster(); }
  // When a pod that is not ready next becomes so by itself.
  Duration next_due() const { return queue_.next_due().time_since_epoch(); }
  PodsByNamespace& pods() { return pods_; }

 private:
  void store(const std::shared_ptr<model::Object>& object);
  void admit(model::Pod& pod);
  void create_pod(std::shared_ptr<model::Pod> pod, DeletionDelays deletion_delays);
  const engine::PodRecord& existing_pod(const Symbol& ns, const Symbol& name) const;
  void replace_pod(const engine::PodRecord& record, std::shared_ptr<model::Pod> next);
  void remove_pod(const engine::PodRecord& record, Grace grace, bool preempted = false);
  bool belongs_in_queue(const engine::PodRecord& record) const;
  void handle_failure(const engine::PodRecord& record, const engine::Decision& decision, Duration now);

  struct QueuedPod : controllers::QueueEntry {
    const engine::PodRecord* record = nullptr;
  };
  QueuedPod& queued(const engine::PodRecord& record);

  const model::Configuration configuration_;
  engine::Registry registry_;
  engine::Scheduler scheduler_;
  std::deque<QueuedPod> queued_;  // By the pod's id.
  controllers::SchedulingQueue queue_;
  controllers::QueueingHints hints_;
  PodsByNamespace pods_;
  // Dropped whenever an object that it may read changes.
  std::optional<controllers::PodAdmission> admission_;
  std::uint64_t generated_names_ = 0;
};

}  // namespace stowage::perf
