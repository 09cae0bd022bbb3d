#include "controllers/cluster/api_server.h"

#include <fmt/core.h>

#include "controllers/admission/kubelet.h"
#include "controllers/admission/limit_ranger.h"
#include "controllers/workloads/expansion.h"
#include "plugins/volumes/claims.h"

namespace stowage::controllers {

QuotaLedger quotas_in_use(const engine::Cluster& cluster) {
  QuotaLedger quotas(cluster.objects());
  if (!quotas.needs_counting()) return quotas;
  for (const engine::PodRecord* record : cluster.pods()) quotas.count_existing(*record->pod);
  for (std::size_t kind = 0; kind < model::kKindCount; ++kind) {
    for (const auto& [name, object] : cluster.objects().all(static_cast<model::Kind>(kind))) {
      quotas.count_existing(*object);
    }
  }
  return quotas;
}

ApiServer::ApiServer(ClusterReplica& replica, QuotaLedger quotas, Scope scope)
    : replica_(replica),
      scope_(scope),
      quotas_(std::move(quotas)),
      admission_(replica.cluster().objects(), replica.setup().admission),
      binder_(replica.cluster()) {}

ApiServer::Created ApiServer::create_pod(std::shared_ptr<model::Pod> pod) {
  injections_.add_to(*pod, cluster().objects(), warnings_);
  if (Rejection rejection = admission_.admit(*pod, Arrival::applied)) {
    return {.rejected = {std::move(pod), std::move(*rejection)}};
  }
  return create_admitted_pod(std::move(pod));
}

ApiServer::Created ApiServer::create_admitted_pod(std::shared_ptr<model::Pod> pod) {
  if (Rejection rejection = quotas_.charge(*pod)) {
    return {.rejected = {std::move(pod), std::move(*rejection), true}};
  }
  if (!pod->node_name.empty() && scope_ != Scope::pods) {
    if (Rejection rejection = admit_by_kubelet(*pod, cluster())) {
      quotas_.give_back(*pod);
      return {.rejected = {std::move(pod), std::move(*rejection)}};
    }
  }
  if (!pod->spec->volumes.empty()) create_ephemeral_claims(*pod);
  const bool has_charged_claims = scope_ != Scope::pods && template_claims_.mark(*pod);
  const engine::PodRecord& record = cluster().pod(cluster().put_pod(std::move(pod)));
  if (has_charged_claims) template_claims_.create(record);
  return {.record = &record};
}

void ApiServer::delete_pod(const engine::PodRecord& record) {
  for (const auto& tell : before_delete) tell(record);
  const model::PodRef pod = record.pod;
  template_claims_.before_delete(record);
  replica_.remove(record);
  note_gone(*pod);
}

void ApiServer::note_evicted(const model::Pod& victim) {
  template_claims_.after_eviction(victim);
  note_gone(victim);
}

void ApiServer::note_gone(const model::Pod& pod) {
  quotas_.give_back(pod);
  if (scope_ != Scope::pods) delete_ephemeral_claims(pod);
  template_claims_.retry();
}

// A pod whose claim is refused is made all the same, and waits for it.
void ApiServer::create_ephemeral_claims(const model::Pod& pod) {
  for (const auto& claim : ephemeral_claims(pod)) {
    if (const Rejection rejection = create(claim)) {
      warnings_.add("ephemeral claim", fmt::format("the claim {} of pod {} is refused: {}",
                                                   claim->name.view(), pod.full_name(), *rejection));
    }
  }
}

void ApiServer::delete_ephemeral_claims(const model::Pod& pod) {
  for (const model::Volume& volume : pod.spec->volumes) {
    if (volume.source.type != model::VolumeSource::Type::Ephemeral) continue;
    const model::Symbol name = plugins::volumes::claim_name(pod, volume);
    const auto* claim = cluster().objects().find<model::PersistentVolumeClaim>(pod.ns, name);
    if (claim != nullptr && plugins::volumes::may_use(pod, volume, *claim))
      delete_object(claim->kind, pod.ns, name);
  }
}

Rejection ApiServer::admit(const model::Object& object, const model::Object* stored) {
  if (scope_ == Scope::pods) return std::nullopt;
  Rejection rejection;
  if (object.kind == model::Kind::PersistentVolumeClaim && stored == nullptr) {
    cluster().objects().for_each_in<model::LimitRange>(object.ns, [&](const model::LimitRange& range) {
      if (!rejection)
        rejection = check_limit_range(range, static_cast<const model::PersistentVolumeClaim&>(object));
    });
  }
  return rejection ? rejection : quotas_.charge(object, stored);
}

Rejection ApiServer::apply(const std::shared_ptr<model::Object>& object) {
  object->applied = true;
  admit_object(*object, Arrival::applied, cluster().objects());
  const model::Object* stored = cluster().objects().find(object->kind, object->ns, object->name);
  if (Rejection rejection = admit(*object, stored)) return rejection;
  if (object->kind == model::Kind::PersistentVolumeClaim) {
    auto& claim = static_cast<model::PersistentVolumeClaim&>(*object);
    if (stored == nullptr && scope_ == Scope::binding) binder_.bind(claim, warnings_);
    if (stored == nullptr || claim.volume_name.empty()) new_claims_.push_back(object);
  }
  cluster().put(object);
  return std::nullopt;
}

Rejection ApiServer::create(const std::shared_ptr<model::Object>& object) {
  return cluster().objects().find(object->kind, object->ns, object->name) != nullptr ? std::nullopt
                                                                                     : apply(object);
}

void ApiServer::delete_object(model::Kind kind, const model::Symbol& ns, const model::Symbol& name) {
  const model::Object* object = cluster().objects().find(kind, ns, name);
  if (object == nullptr) return;
  quotas_.give_back(*object);
  cluster().remove(kind, ns, name);
}

void ApiServer::write_quota_status() {
  for (model::ObjectRef& quota : quotas_.updated_quotas()) cluster().put(std::move(quota));
}

}  // namespace stowage::controllers
