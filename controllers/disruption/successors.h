#pragma once

#include <cstdint>
#include <map>

#include "model/object_store.h"
#include "model/workload.h"

namespace stowage::controllers {

// How a pod that is deleted comes to its end.
enum class PodEnd : std::uint8_t {
  stopped,    // Its kubelet stops the containers.
  collected,  // Its node is gone, so no container reports an exit code.
  never,      // Its node is unreachable, and it stays terminating.
};

enum class Successor : std::uint8_t {
  made,        // Its controller makes another.
  not_needed,  // The pod was terminating before, and nothing waits for its end.
  none,        // The pod is lost.
};

// Says whether controllers make a new pod for one that is deleted. It counts the failures of Jobs' pods.
class Successors {
 public:
  explicit Successors(const model::ObjectStore& objects) : objects_(objects) {}

  // Whether note_deleted() may matter.
  bool counts_failures() const { return !objects_.all(model::Kind::Job).empty(); }
  // Call it for all the pods that are deleted together before successor_of() for any, as one of them may
  // fail the Job of another.
  void note_deleted(const model::Pod& pod, PodEnd end);
  Successor successor_of(const model::Pod& pod, PodEnd end) const;

 private:
  struct JobFailures {
    std::int64_t pods = 0;
    std::int64_t indexes = 0;
    bool by_rule = false;
  };

  const model::Workload* controller_of(const model::Pod& pod) const;
  bool has_failed(const model::Workload& job) const;

  const model::ObjectStore& objects_;
  std::map<const model::Workload*, JobFailures> failures_;
};

}  // namespace stowage::controllers
