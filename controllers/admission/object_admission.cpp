#include "controllers/admission/admission.h"
#include "controllers/admission/limit_ranger.h"
#include "model/resource_claim.h"
#include "model/workload.h"

namespace stowage::controllers {
namespace {

bool is_default_storage_class(const model::StorageClass& storage_class) {
  for (const auto& [key, value] : storage_class.annotations) {
    if (value == "true" && (key == "storageclass.kubernetes.io/is-default-class" ||
                            key == "storageclass.beta.kubernetes.io/is-default-class")) {
      return true;
    }
  }
  return false;
}

// The DefaultStorageClass plugin.
void default_claim_class(model::PersistentVolumeClaim& claim, const model::ObjectStore& objects) {
  if (claim.storage_class_name || find(claim.annotations, "volume.beta.kubernetes.io/storage-class")) return;
  const model::StorageClass* newest = nullptr;
  objects.for_each<model::StorageClass>([&](const model::StorageClass& candidate) {
    if (is_default_storage_class(candidate) && (newest == nullptr || candidate.created > newest->created)) {
      newest = &candidate;
    }
  });
  if (newest != nullptr) claim.storage_class_name = newest->name;
}

// Each take_status() is for an object that is applied over `stored`, which is blank if there is none.
// Applying a manifest sets no status, and leaves alone what controllers wrote.

void take_status(model::PersistentVolumeClaim& claim, const model::PersistentVolumeClaim& stored) {
  claim.phase = stored.phase;
  if (!stored.uid.empty()) claim.uid = stored.uid;  // Its volume's claimRef names it.
  if (claim.volume_name.empty()) claim.volume_name = stored.volume_name;
  if (!claim.storage_class_name) claim.storage_class_name = stored.storage_class_name;
  for (const model::Label& annotation : stored.annotations) {
    if (find(claim.annotations, annotation.key) == nullptr) claim.annotations.push_back(annotation);
  }
}

void take_status(model::PersistentVolume& volume, const model::PersistentVolume& stored) {
  volume.phase = stored.phase;
  if (!volume.claim_ref) volume.claim_ref = stored.claim_ref;
}

void take_status(model::PodDisruptionBudget& budget, const model::PodDisruptionBudget& stored) {
  budget.disruptions_allowed = stored.disruptions_allowed;
  budget.disrupted_pods = stored.disrupted_pods;
  const bool is_same = budget.selector == stored.selector && budget.min_available == stored.min_available &&
                       budget.max_unavailable == stored.max_unavailable;
  budget.counts = is_same ? stored.counts : std::nullopt;
}

void take_status(model::ResourceClaim& claim, const model::ResourceClaim& stored) {
  claim.allocation = stored.allocation;
  claim.reserved_for = stored.reserved_for;
  claim.has_delete_protection |= stored.has_delete_protection;
}

void take_status(model::ResourceQuota& quota, const model::ResourceQuota& stored) {
  quota.used = stored.used;
  quota.used_is_current = stored.used_is_current;
}

template <class T>
void take_stored_status(model::Object& object, const model::ObjectStore& objects) {
  if (object.kind != T::kKind) return;
  const T* stored = objects.find<T>(object.ns, object.name);
  take_status(static_cast<T&>(object), stored != nullptr ? *stored : T{});
}

// A chart leaves `replicas` out when an autoscaler sets it, and applying the chart keeps the current count.
void take_stored_replicas(model::Object& object, const model::ObjectStore& objects) {
  using model::Kind;
  if (!model::is_workload(object.kind) || object.kind == Kind::Job || object.kind == Kind::CronJob) return;
  auto& workload = static_cast<model::Workload&>(object);
  const auto* stored = static_cast<const model::Workload*>(objects.find(object.kind, object.ns, object.name));
  if (!workload.replicas && stored != nullptr && !stored->applied) workload.replicas = stored->replicas;
}

}  // namespace

void admit_object(model::Object& object, Arrival arrival, const model::ObjectStore& objects) {
  if (is_already_admitted(object, arrival)) return;
  if (object.ns.empty() && model::info(object.kind).namespaced) object.ns = "default";
  if (arrival == Arrival::applied) {
    object.terminating = false;
    take_stored_status<model::PersistentVolumeClaim>(object, objects);
    take_stored_status<model::PersistentVolume>(object, objects);
    take_stored_status<model::PodDisruptionBudget>(object, objects);
    take_stored_status<model::ResourceClaim>(object, objects);
    take_stored_status<model::ResourceQuota>(object, objects);
    take_stored_replicas(object, objects);
  }

  switch (object.kind) {
    case model::Kind::Namespace:
      set(object.labels, "kubernetes.io/metadata.name", object.name);
      break;
    case model::Kind::LimitRange:
      default_limit_range(static_cast<model::LimitRange&>(object));
      break;
    case model::Kind::PersistentVolume: {
      // The volume controller does this as soon as it sees a volume that no existing claim holds.
      auto& volume = static_cast<model::PersistentVolume&>(object);
      const bool is_free = !volume.claim_ref || volume.claim_ref->uid.empty();
      if (volume.phase == model::PersistentVolume::Phase::Pending && is_free) {
        volume.phase = model::PersistentVolume::Phase::Available;
      }
      break;
    }
    case model::Kind::PersistentVolumeClaim:
      default_claim_class(static_cast<model::PersistentVolumeClaim&>(object), objects);
      break;
    default:
      break;
  }
}

}  // namespace stowage::controllers
