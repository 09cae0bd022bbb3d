#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "kube/input/value.h"
#include "model/pod.h"

namespace stowage::kube::decode {

// The last value of one field, and what it was decoded to.
template <class Decoded>
class LastDecoded {
 public:
  // Calls `decode()` unless the value equals the last one, but for the strings in `ignored`.
  template <class Decode>
  const Decoded& get(Value value, Decode decode, std::span<const Value> ignored = {}) {
    value.write_fingerprint(candidate_, ignored);
    if (!decoded_ || candidate_ != fingerprint_) {
      decoded_ = decode();
      fingerprint_.swap(candidate_);
    }
    return *decoded_;
  }

 private:
  std::optional<Decoded> decoded_;
  std::string fingerprint_;
  std::string candidate_;  // Kept for its memory.
};

// The strings of a pod's spec in which replicas differ.
struct OwnStrings {
  // A pin to `own_node`, unless that is empty, counts as equal in all replicas.
  void find_in(Value spec, std::string_view own_node);

  // In the document's order. Most do not go into a model::PodSpec: the names of the node and the host, and
  // those of projected volumes and of mounts, since each pod gets a `kube-api-access-*` of its own.
  std::vector<Value> all;
  // Those that do, each after its length: the nodes in any other pin, and the names of claims.
  std::string kept;
  bool is_any_in_affinity = false;
  bool is_any_in_volumes = false;
};

// A dump lists the replicas of a workload together, so most of a stored pod repeats the pod before it.
// Comparing those parts is several times faster than decoding them again.
struct PreviousPod {
  // Call it for each pod. False while the pods come in no such order, when comparing specs would be in vain.
  bool is_among_replicas(const model::Pod& pod) {
    strangers =
        std::exchange(last_controller, pod.controller.get()) == pod.controller.get() ? 0 : strangers + 1;
    return strangers < 3;
  }

  const model::OwnerReference* last_controller = nullptr;
  int strangers = 0;  // So many pods in a row had another controller than the one before.
  LastDecoded<model::Labels> labels;
  LastDecoded<std::shared_ptr<const model::OwnerReference>> controller;
  LastDecoded<model::Shared<model::PodSpec>> spec;
  std::string kept_in_spec;  // Its OwnStrings::kept.
  OwnStrings own_strings;    // Of the pod being read. Kept for its memory.
};

}  // namespace stowage::kube::decode
