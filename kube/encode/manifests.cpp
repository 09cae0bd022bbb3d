#include "kube/encode/manifests.h"

#include <absl/time/time.h>

#include "kube/decode/decoder.h"
#include "kube/decode/template_digest.h"
#include "kube/encode/parts.h"
#include "kube/extender/object_json.h"
#include "kube/extender/overlay.h"
#include "kube/input/document.h"
#include "model/names.h"
#include "model/policy.h"

namespace stowage::kube {

model::Symbol encode::uid_or_made_up(model::Kind kind, const model::Symbol& ns, const model::Symbol& name,
                                     const model::Symbol& uid) {
  if (!uid.empty()) return uid;
  model::Object object(kind);
  object.ns = ns;
  object.name = name;
  return model::Symbol(model::made_up_uid(object));
}

JsonWriter encode::map_json(const model::Labels& labels) {
  JsonWriter json;
  for (const auto& [key, value] : labels) json.add(key.view(), value);
  return json;
}

JsonWriter encode::resource_list_json(const model::ResourceList& list) {
  JsonWriter json;
  for (const auto& [name, amount] : list) json.add(name.view(), amount.str());
  return json;
}

namespace {

using model::Kind;

std::optional<std::string> time_text(model::Time time) {
  if (time >= model::kNoTime) return std::nullopt;
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(time), absl::UTCTimeZone());
}

// With a UID an object is taken as it stands. The others lose nothing if they are admitted again.
bool needs_uid(const model::Object& object) {
  return object.kind == Kind::Pod || object.kind == Kind::PersistentVolumeClaim ||
         object.kind == Kind::ResourceClaim || model::is_workload(object.kind) ||
         !model::is_dns_subdomain(object.name.view());
}

JsonWriter owner_json(const model::OwnerReference& owner, const model::Symbol& ns) {
  const std::optional<Kind> kind = find_kind(owner.api_version.view(), owner.kind.view());
  return JsonWriter()
      .add("apiVersion", owner.api_version)
      .add("kind", owner.kind)
      .add("name", owner.name)
      .add("uid", kind ? encode::uid_or_made_up(*kind, ns, owner.name, owner.uid) : owner.uid)
      .add("controller", true);
}

void add_annotations(JsonWriter& metadata, const model::Object& object) {
  model::Labels annotations = object.annotations;
  const model::TemplateDigests* digests = nullptr;
  if (model::is_workload(object.kind)) digests = &static_cast<const model::Workload&>(object).digests;
  if (object.kind == Kind::ControllerRevision)
    digests = &static_cast<const model::ControllerRevision&>(object).digests;
  if (digests != nullptr && !digests->lacks_env_values) {
    model::set(annotations, model::Symbol(decode::kTemplateDigestAnnotation),
               model::Symbol(decode::digests_text(*digests)));
  }
  if (object.kind == Kind::ResourceClaim) {
    encode::add_own_metadata(metadata, annotations, static_cast<const model::ResourceClaim&>(object));
  }
  metadata.add_unless_empty("annotations", encode::map_json(annotations));
}

JsonWriter head_json(const model::Object& object) {
  JsonWriter metadata;
  metadata.add("name", object.name).add_unless_empty("namespace", object.ns);
  if (needs_uid(object) || !object.uid.empty()) {
    metadata.add("uid", encode::uid_or_made_up(object.kind, object.ns, object.name, object.uid));
  } else {
    metadata.add("uid", nullptr);
  }
  metadata.add("creationTimestamp", time_text(object.created));
  if (object.terminating) {
    metadata.add("deletionTimestamp", time_text(0));  // Only its presence is read.
  } else {
    metadata.add("deletionTimestamp", nullptr);
  }
  metadata.add("labels", encode::map_json(object.labels));
  add_annotations(metadata, object);
  if (object.controller)
    metadata.key("ownerReferences").open_list().value(owner_json(*object.controller, object.ns)).close();
  const model::KindInfo& kind = model::info(object.kind);
  return JsonWriter().add("apiVersion", kind.api_version).add("kind", kind.name).add("metadata", metadata);
}

// Without the fields that the model's must replace, not merge with.
std::string cleared(const std::string& manifest, bool of_template) {
  JsonWriter nulls;
  nulls.add("metadata", JsonWriter().add("ownerReferences", nullptr));
  if (of_template) nulls.add("spec", JsonWriter().add("template", nullptr));
  return overlay_json(manifest, nulls.str());
}

JsonWriter pod_status_json(const model::Pod& pod, const model::Symbol& node_name) {
  JsonWriter status;
  encode::add_claim_status(status, pod.status.claims.get());
  if (node_name.empty() && !pod.is_finished())
    return status.add("conditions", nullptr).add("startTime", nullptr);
  const bool was_placed = pod.node_name.empty() || pod.applied;
  if (pod.is_finished() || (!was_placed && !pod.status.unready)) return status;
  if (was_placed) {
    status.add("phase", "Running").add("startTime", nullptr).add("nominatedNodeName", nullptr);
    status.add("containerStatuses", nullptr).add("initContainerStatuses", nullptr);
  }
  const JsonWriter ready = JsonWriter().add("type", "Ready").add("status", was_placed ? "True" : "False");
  return status.key("conditions").open_list().value(ready).close();
}

// The model knows only that a toleration has a time limit. Where the manifest states none, admission added
// it.
JsonWriter toleration_limits_json(const model::Pod& pod, const std::string& manifest) {
  constexpr int kDefaultSeconds = 300;
  const Document document = Document::parse_json(manifest, "a pod");
  JsonWriter spec;
  spec.key("tolerations").open_list();
  std::size_t position = 0;
  for (const Value written : document.root()["spec"]["tolerations"].items()) {
    const bool has_limit =
        position < pod.spec->tolerations.size() && pod.spec->tolerations[position++].has_seconds;
    spec.open_map();
    if (has_limit && !written["tolerationSeconds"]) spec.add("tolerationSeconds", kDefaultSeconds);
    spec.close();
  }
  return spec.close();
}

JsonWriter budget_status_json(const model::PodDisruptionBudget& budget) {
  JsonWriter status;
  status.add("disruptionsAllowed", budget.disruptions_allowed);
  if (budget.counts) {
    status.add("currentHealthy", budget.counts->current_healthy)
        .add("desiredHealthy", budget.counts->desired_healthy);
    return status.add("expectedPods", budget.counts->expected_pods);
  }
  return status.add("currentHealthy", nullptr).add("desiredHealthy", nullptr).add("expectedPods", nullptr);
}

// False if nothing but its metadata can have changed.
bool add_own_fields(JsonWriter& json, const model::Object& object) {
  if (model::is_workload(object.kind)) {
    encode::add_fields(json, static_cast<const model::Workload&>(object));
    return true;
  }
  switch (object.kind) {
    case Kind::ControllerRevision:
      encode::add_fields(json, static_cast<const model::ControllerRevision&>(object));
      return true;
    case Kind::PersistentVolumeClaim:
      encode::add_fields(json, static_cast<const model::PersistentVolumeClaim&>(object));
      return true;
    case Kind::PersistentVolume:
      encode::add_fields(json, static_cast<const model::PersistentVolume&>(object));
      return true;
    case Kind::CSIStorageCapacity:
      encode::add_fields(json, static_cast<const model::CSIStorageCapacity&>(object));
      return true;
    case Kind::ResourceClaim:
      encode::add_fields(json, static_cast<const model::ResourceClaim&>(object));
      return true;
    case Kind::ResourceSlice:
      encode::add_fields(json, static_cast<const model::ResourceSlice&>(object));
      return true;
    case Kind::PodDisruptionBudget:
      json.add("status", budget_status_json(static_cast<const model::PodDisruptionBudget&>(object)));
      return true;
    case Kind::ResourceQuota:
      json.add("status",
               JsonWriter().add("used", encode::resource_list_json(
                                            static_cast<const model::ResourceQuota&>(object).used)));
      return true;
    default:
      return object.kind == Kind::Node;
  }
}

}  // namespace

std::string pod_manifest(const model::Pod& pod, const model::Symbol& node_name) {
  const std::string original = cleared(pod_json(pod, node_name), false);
  return overlay_json(original, head_json(pod)
                                    .add("spec", toleration_limits_json(pod, original))
                                    .add("status", pod_status_json(pod, node_name))
                                    .str());
}

std::string object_manifest(const model::Object& object) {
  JsonWriter modelled = head_json(object);
  if (!add_own_fields(modelled, object) && !object.json) return {};
  const std::string original = object.kind == Kind::Node ? node_json(static_cast<const model::Node&>(object))
                               : object.json             ? *object.json
                                                         : "{}";
  return overlay_json(cleared(original, model::is_workload(object.kind)), modelled.str());
}

}  // namespace stowage::kube
