#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "model/pod.h"
#include "model/workload.h"

namespace stowage::controllers {

// Makes the pods and claims of one revision of a StatefulSet, which must outlast it.
class StatefulPods {
 public:
  StatefulPods(const model::Workload& stateful_set, const model::Pod& pod_template,
               const model::Symbol& revision);

  model::Symbol name(std::int64_t ordinal) const;
  std::shared_ptr<model::Pod> make(std::int64_t ordinal) const;
  // Those that the pod mounts. The controller makes each unless one of its name exists.
  std::vector<std::shared_ptr<model::PersistentVolumeClaim>> claims(std::int64_t ordinal) const;

 private:
  std::vector<model::Volume> volumes_of(const model::Symbol& pod) const;

  const model::Workload* stateful_set_;
  model::Pod model_pod_;
};

// Nothing unless the pod is named as one of that StatefulSet's.
std::optional<std::int64_t> ordinal_of(const model::Pod& pod, const model::Symbol& stateful_set);

}  // namespace stowage::controllers
