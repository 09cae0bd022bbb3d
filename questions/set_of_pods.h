#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "controllers/volumes/claim_binder.h"
#include "engine/cluster/cluster.h"
#include "model/resource_claim.h"

namespace stowage::questions {

// Admitted pods to make copies of, with the claims and gangs that each copy needs for itself.
class SetOfPods {
 public:
  // `applied_claims` came with the pods. The pods' other claims are shared by all copies.
  SetOfPods(std::vector<model::PodRef> pods, std::span<const model::ObjectRef> applied_claims,
            const model::ObjectStore& objects);

  const std::vector<model::PodRef>& pods() const { return pods_; }
  // The ResourceClaims that one copy comes with, and those that its templates give.
  const std::vector<model::ResourceClaim>& device_claims() const { return device_claims_; }

  // Adds one copy of each pod, in order. Copy 0 is the set itself.
  std::vector<engine::PodId> add_copy(engine::Cluster& cluster, std::int64_t serial) const;

 private:
  model::PodRef copy_of(const model::Pod& pod, engine::Cluster& cluster, std::int64_t serial) const;

  std::vector<model::PodRef> pods_;
  std::map<model::ObjectName, model::PersistentVolumeClaim> own_claims_;  // Unbound.
  std::map<model::ObjectName, model::ResourceClaim> own_device_claims_;
  std::vector<model::ResourceClaim> device_claims_;
};

// Binds the claims that came with these pods, if they would bind at once.
void bind_new_claims(engine::Cluster& cluster, std::span<const engine::PodId> pods,
                     controllers::ClaimBinder& binder, kube::Warnings& warnings);

}  // namespace stowage::questions
