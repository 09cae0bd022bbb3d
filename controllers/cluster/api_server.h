#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "controllers/admission/admission.h"
#include "controllers/admission/quota.h"
#include "controllers/cluster/cluster_replica.h"
#include "controllers/cluster/injections.h"
#include "controllers/cluster/rejected_pod.h"
#include "controllers/cluster/template_claims.h"
#include "controllers/volumes/claim_binder.h"
#include "kube/decode/warnings.h"

namespace stowage::controllers {

// What is used of each quota, as the cluster stands. It may cost as much as the cluster has pods.
QuotaLedger quotas_in_use(const engine::Cluster& cluster);

// Creates and deletes pods and their claims as a cluster would: through admission and quotas, and with what
// follows at once. The cluster's classes, LimitRanges and quotas must not change while it lives.
class ApiServer {
 public:
  enum class Scope : std::uint8_t {
    pods,     // Only pods are admitted and charged. No claim binds, and no kubelet refuses a pod.
    objects,  // Every object is, and kubelets have their say.
    binding,  // Besides, new claims bind if they would at once.
  };
  explicit ApiServer(ClusterReplica& replica) : ApiServer(replica, quotas_in_use(replica.cluster())) {}
  ApiServer(ClusterReplica& replica, QuotaLedger quotas, Scope scope = Scope::binding);
  ApiServer(const ApiServer&) = delete;
  ApiServer& operator=(const ApiServer&) = delete;

  struct Created {
    const engine::PodRecord* record = nullptr;  // Null if it is refused.
    RejectedPod rejected;
  };
  // The pod waits, unless it states its node. It gets the claims of its ephemeral volumes.
  Created create_pod(std::shared_ptr<model::Pod> pod);
  // The same for a copy of a pod that exists, which needs no admission but that of quotas.
  Created create_admitted_pod(std::shared_ptr<model::Pod> pod);
  // It is gone at once, and so are those claims.
  void delete_pod(const engine::PodRecord& record);
  // For a victim of preemption, which the scheduler has removed.
  void note_evicted(const model::Pod& victim);

  // For an object that is not a pod. It replaces one of its name.
  Rejection apply(const std::shared_ptr<model::Object>& object);
  // For what a controller makes. If one of its name exists, that one stays.
  Rejection create(const std::shared_ptr<model::Object>& object);
  Rejection create_claim(const std::shared_ptr<model::PersistentVolumeClaim>& claim) { return create(claim); }
  void delete_object(model::Kind kind, const model::Symbol& ns, const model::Symbol& name);

  // Brings the status of the cluster's quotas up to date, so that a later ApiServer starts from here.
  void write_quota_status();

  engine::Cluster& cluster() const { return replica_.cluster(); }
  const QuotaLedger& quotas() const { return quotas_; }
  const AdmissionPlugins& admission_plugins() const { return replica_.setup().admission; }
  // What create_pod() adds to the pods of some workloads.
  Injections& injections() { return injections_; }
  bool learn_injections(const model::Pod& running) {
    return injections_.learn(running, cluster().objects(), admission_);
  }
  kube::Warnings& warnings() { return warnings_; }
  // The claims that were applied or created, in that order.
  const std::vector<model::ObjectRef>& new_claims() const { return new_claims_; }

  // Told of each pod that delete_pod() is about to delete.
  std::vector<std::function<void(const engine::PodRecord&)>> before_delete;

 private:
  Rejection admit(const model::Object& object, const model::Object* stored);
  void note_gone(const model::Pod& pod);
  void create_ephemeral_claims(const model::Pod& pod);
  void delete_ephemeral_claims(const model::Pod& pod);

  ClusterReplica& replica_;
  Scope scope_;
  QuotaLedger quotas_;
  PodAdmission admission_;
  Injections injections_;
  ClaimBinder binder_;
  kube::Warnings warnings_;
  TemplateClaims template_claims_{replica_.cluster(), quotas_, warnings_};
  std::vector<model::ObjectRef> new_claims_;
};

}  // namespace stowage::controllers
