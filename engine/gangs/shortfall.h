#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/cluster/cluster.h"
#include "model/gang.h"

namespace stowage::engine {

// How many more members a gang needs, in all and in each of its roles.
class Shortfall {
 public:
  // Counts the members that run or, where the gang's style says so, have succeeded.
  Shortfall(const Cluster& cluster, const model::GangName& gang, std::int64_t minimum,
            std::span<const model::PodGroup::Role> roles);

  // The fewest further members that could complete the gang.
  std::int64_t count() const;
  // The first role that still needs members, with their number. Null if there is none.
  const model::PodGroup::Role* first_short_role() const;
  // False for a member of a role that has enough, if the other roles need every place that is left.
  bool is_lowered_by(const Pod& member) const;

  void add(const Pod& member);
  void need_at_least_one();

 private:
  // A position in `roles_`, or its size if the member is in no role that needs more.
  std::size_t short_role_of(const Pod& member) const;

  model::GangStyle style_;
  std::int64_t in_all_;
  std::int64_t in_roles_ = 0;
  std::vector<model::PodGroup::Role> roles_;  // With what each still needs.
};

}  // namespace stowage::engine
