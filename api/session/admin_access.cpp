#include "api/session/admin_access.h"

#include <map>

#include "model/resource_claim.h"

namespace stowage::api {
namespace {

bool asks_for_admin_access(const model::Object& object) {
  if (object.kind == model::Kind::ResourceClaim)
    return static_cast<const model::ResourceClaim&>(object).spec->has_admin_access();
  return object.kind == model::Kind::ResourceClaimTemplate &&
         static_cast<const model::ResourceClaimTemplate&>(object).spec->has_admin_access();
}

}  // namespace

void check_admin_access(const engine::Cluster& cluster, const Manifests& manifests) {
  std::map<model::Symbol, const model::Object*> new_namespaces;
  std::vector<std::pair<const kube::Manifest*, const kube::Manifest::Entry*>> asking;
  for_each_entry(manifests, [&](const kube::Manifest& manifest, const kube::Manifest::Entry& entry) {
    const model::Object& object = *entry.object;
    if (object.kind == model::Kind::Namespace) new_namespaces[object.name] = &object;
    if (asks_for_admin_access(object) && (object.applied || object.uid.empty()))
      asking.emplace_back(&manifest, &entry);
  });
  for (const auto& [manifest, entry] : asking) {
    const model::Symbol& name = entry->object->ns;
    const model::Labels labels = new_namespaces.contains(name) ? new_namespaces[name]->labels
                                                               : cluster.objects().namespace_labels(name);
    if (model::contains_all(labels, {{"resource.kubernetes.io/admin-access", "true"}})) continue;
    throw kube::InputError(
        manifest->origin(*entry), kube::describe(*entry->object), "adminAccess",
        "is allowed only in a namespace with the label resource.kubernetes.io/admin-access: \"true\"");
  }
}

}  // namespace stowage::api
