#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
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

// A dump lists the replicas of a workload together, so most of a stored pod repeats the pod before it.
// Comparing those parts is several times faster than decoding them again.
struct PreviousPod {
  LastDecoded<model::Labels> labels;
  LastDecoded<std::shared_ptr<const model::OwnerReference>> controller;
  LastDecoded<model::Shared<model::PodSpec>> spec;
  std::vector<Value> own_strings;  // Kept for its memory.
};

// The strings of a pod's spec in which replicas differ, and which do not go into a model::PodSpec: the node's
// name, and the names of projected volumes and of mounts, since each pod gets a `kube-api-access-*` of its
// own.
void find_own_strings(Value spec, std::vector<Value>& strings);

}  // namespace stowage::kube::decode
