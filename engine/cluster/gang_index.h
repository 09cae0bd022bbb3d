#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "engine/cluster/records.h"

namespace stowage::engine {

struct GangName {
  enum class Style : std::uint8_t { scheduler_plugins, volcano, kueue };
  struct Hash {
    std::size_t operator()(const GangName& gang) const { return gang.ns.hash() * 31 + gang.name.hash(); }
  };

  Style style;
  Symbol ns;
  Symbol name;
  bool operator==(const GangName&) const = default;
};

struct DeclaredGang {
  GangName::Style style{};
  const Symbol* name = nullptr;  // The pod's own label or annotation. Null if it is in no gang.
};

// Of several gangs that a pod names, the one whose style is listed first.
DeclaredGang declared_gang(const Pod& pod);
std::optional<GangName> gang_of(const Pod& pod);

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
