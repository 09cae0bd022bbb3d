#pragma once

#include <unordered_map>
#include <unordered_set>

#include "engine/cluster/records.h"
#include "model/gang.h"

namespace stowage::engine {

using model::gang_of;
using model::GangName;

// Whether a member counts as running.
inline bool runs_for_gang(const PodRecord& pod) {
  return pod.node != nullptr && pod.node->live && !pod.pod->terminating;
}

// The pods of each gang, whether they wait, run or have finished.
class GangIndex {
 public:
  using Members = std::unordered_set<const PodRecord*>;

  // Both pass over a pod that is in no gang.
  void add(PodRecord& pod);
  void remove(PodRecord& pod);

  bool empty() const { return gangs_.empty(); }
  // For a gang that has some.
  const Members& members(const GangName& gang) const { return gangs_.at(gang); }

 private:
  std::unordered_map<GangName, Members, GangName::Hash> gangs_;
};

}  // namespace stowage::engine
