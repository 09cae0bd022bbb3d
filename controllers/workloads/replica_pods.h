#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "model/pod.h"
#include "model/workload.h"

namespace stowage::controllers {

// Makes the pods of one ReplicaSet, ReplicationController or Job. They share one spec.
class ReplicaPods {
 public:
  explicit ReplicaPods(const model::Workload& workload);

  // The serial decides the name. In an indexed Job it is the index.
  std::shared_ptr<model::Pod> make(std::int64_t serial) const;

 private:
  model::Kind kind_;
  model::Symbol owner_;
  std::string prefix_;
  bool indexed_;
  model::Pod model_pod_;
};

// Of a pod of an indexed Job.
std::optional<std::int64_t> completion_index(const model::Pod& pod);

// The ReplicaSet for a Deployment's template, whose pods have this `pod-template-hash`.
std::shared_ptr<model::Workload> new_replica_set(const model::Workload& deployment,
                                                 const model::Symbol& hash);
// The Job of a CronJob's next run.
std::shared_ptr<model::Workload> next_job(const model::Workload& cron_job);

}  // namespace stowage::controllers
