#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "controllers/admission/quota.h"
#include "engine/cluster/cluster.h"
#include "kube/decode/warnings.h"
#include "model/resource_claim.h"

namespace stowage::controllers {

// The claims that the pod's templates give, without names. A missing template gives none.
std::vector<model::ResourceClaim> claims_from_templates(const model::Pod& pod,
                                                        const model::ObjectStore& objects);

// A pod's claims are usually made once it has a node. But a ResourceQuota charges a claim when it is created,
// so in a namespace whose quota counts claims, this makes them along with the pod.
class TemplateClaims {
 public:
  TemplateClaims(engine::Cluster& cluster, QuotaLedger& quotas, kube::Warnings& warnings)
      : cluster_(cluster), quotas_(quotas), warnings_(warnings) {}

  // Marks a pod that is about to be created, if its claims are charged. If so, create() must follow.
  bool mark(model::Pod& pod) const;
  // A pod whose claim is refused waits for it.
  void create(const engine::PodRecord& pod);

  // For a pod that is about to be deleted, and for one that ran and is gone. Both give back the quota.
  void before_delete(const engine::PodRecord& pod);
  void after_eviction(const model::Pod& pod);
  // Tries the refused claims again, oldest pod first, if quota was given back.
  void retry();

 private:
  bool create_missing(const engine::PodRecord& pod);

  engine::Cluster& cluster_;
  QuotaLedger& quotas_;
  kube::Warnings& warnings_;
  bool has_given_back_ = false;
  // The pods that may lack a claim. It is filled from the cluster when it is first needed.
  std::optional<std::vector<model::PodRef>> refused_;
};

}  // namespace stowage::controllers
