#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "api/session/access.h"

namespace stowage::api {

// Keeps the last attempts of the pods that PlaceOptions::explain_on names.
class KeptAttempts {
 public:
  using NodesByPod = std::map<std::string, std::vector<std::string>>;

  explicit KeptAttempts(const NodesByPod& wanted) : wanted_(wanted) {}

  // What is to receive the attempt that is about to begin. Null for a pod that is not wanted.
  engine::Explanation* begin(const engine::PodRecord& pod);
  void note_outcomes(std::span<const engine::Decision> decisions);
  std::vector<Explanation> explanations() &&;

 private:
  struct Kept {
    std::size_t serial = 0;
    Attempt attempt;
    engine::Decision outcome;
  };

  const NodesByPod& wanted_;
  std::map<std::string, Kept> kept_;
  std::size_t attempts_ = 0;
};

}  // namespace stowage::api
