#include <algorithm>
#include <array>

#include "kube/decode/parts.h"
#include "kube/decode/redaction.h"
#include "model/gang.h"

namespace stowage::kube::decode {
namespace {

// Every other annotation is dropped: they are large, and may hold secrets.
constexpr auto kReadAnnotations = std::to_array<std::string_view>({
    "argocd.argoproj.io/hook",
    "argocd.argoproj.io/hook-delete-policy",
    "controller.kubernetes.io/pod-deletion-cost",
    "deployment.kubernetes.io/desired-replicas",
    "deployment.kubernetes.io/max-replicas",
    "deployment.kubernetes.io/revision",
    "batch.kubernetes.io/job-index-failure-count",
    "cluster-autoscaler.kubernetes.io/daemonset-pod",
    "cluster-autoscaler.kubernetes.io/safe-to-evict",
    "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes",
    "cluster-autoscaler.kubernetes.io/scale-down-disabled",
    "deprecated.daemonset.template.generation",
    "helm.sh/hook",
    "helm.sh/hook-delete-policy",
    "karpenter.sh/do-not-disrupt",
    "karpenter.sh/do-not-evict",
    "kubernetes.io/config.mirror",
    "kubernetes.io/config.source",
    "openshift.io/node-selector",
    "pv.kubernetes.io/bind-completed",
    "pv.kubernetes.io/bound-by-controller",
    "scheduler.alpha.kubernetes.io/defaultTolerations",
    "scheduler.alpha.kubernetes.io/node-selector",
    "scheduler.alpha.kubernetes.io/tolerationsWhitelist",
    "storage.alpha.kubernetes.io/migrated-plugins",
    "storageclass.beta.kubernetes.io/is-default-class",
    "storageclass.kubernetes.io/is-default-class",
    "stowage.io/price",
    kClusterNameAnnotation,
    kServerVersionAnnotation,
    kTakenAtAnnotation,
    "volume.beta.kubernetes.io/storage-class",
    "volume.kubernetes.io/selected-node",
});

model::Labels read_annotations(DecodeContext& context, Value value) {
  model::Labels annotations;
  if (context.options.keep_annotations) {
    for (const auto& [key, text] : value.distinct_members()) {
      if (!holds_a_manifest(key)) annotations.push_back({context.symbols.intern(key), context.symbol(text)});
    }
    return annotations;
  }
  for (const auto [key, text] : value.members()) {
    if (is_read_annotation(key)) {
      model::set(annotations, context.symbols.intern(key), context.symbol(text));
    }
  }
  return annotations;
}

std::shared_ptr<const model::OwnerReference> read_controller(DecodeContext& context, Value owners) {
  for (const Value owner : owners.items()) {
    if (!owner["controller"].boolean()) continue;
    model::OwnerReference reference;
    for (const auto [key, value] : owner.members()) {
      if (key == "apiVersion") {
        reference.api_version = context.symbol(value);
      } else if (key == "kind") {
        reference.kind = context.symbol(value);
      } else if (key == "name") {
        reference.name = context.symbol(value);
      } else if (key == "uid") {
        reference.uid = context.symbol(value);
      }
    }
    return std::make_shared<const model::OwnerReference>(std::move(reference));
  }
  return nullptr;
}

void check_object_name(const DecodeContext& context, model::Kind kind, Value name) {
  using model::Kind;
  if (kind == Kind::PodDisruptionBudget || kind == Kind::CSIDriver) return;  // These have looser rules.
  const bool is_label = kind == Kind::Namespace || kind == Kind::Service;
  check_syntax(context, is_label ? Syntax::dns_label : Syntax::dns_subdomain, name.string(), name);
}

}  // namespace

bool is_read_annotation(std::string_view key) {
  return std::ranges::find(kReadAnnotations, key) != kReadAnnotations.end() || model::is_gang_annotation(key);
}

void read_metadata(DecodeContext& context, Value metadata, model::Object& object) {
  Value name;
  Value ns;
  Value uid;
  Value labels;
  Value owners;
  for (const auto [key, value] : metadata.members()) {
    if (key == "name") {
      name = value;
    } else if (key == "namespace") {
      ns = value;
    } else if (key == "uid") {
      uid = value;
    } else if (key == "labels") {
      labels = value;
    } else if (key == "creationTimestamp") {
      object.created = read_time(value);
    } else if (key == "deletionTimestamp") {
      object.terminating = read_time(value) != model::kNoTime;
    } else if (key == "annotations") {
      object.annotations = read_annotations(context, value);
    } else if (key == "ownerReferences") {
      owners = value;
    }
  }
  // Names and UIDs are unique, and would only push shared strings out of the interner.
  object.uid = model::Symbol(uid.string());
  object.name = model::Symbol(name.string());
  context.is_manifest = context.options.applied || object.uid.empty();
  if (!object.name.empty()) check_object_name(context, object.kind, name);
  if (context.is_namespaced) {
    object.ns = ns.string().empty() ? context.symbols.intern(context.options.default_namespace)
                                    : read_name(context, Syntax::dns_label, ns);
  }
  const auto decode_labels = [&] { return read_labels(context, labels); };
  const auto decode_controller = [&] { return read_controller(context, owners); };
  if (object.kind == model::Kind::Pod && context.may_repeat_previous_pod()) {
    object.labels = context.previous_pod.labels.get(labels, decode_labels);
    object.controller = context.previous_pod.controller.get(owners, decode_controller);
  } else {
    object.labels = decode_labels();
    object.controller = decode_controller();
  }
  if (context.options.keep_manifests && object.kind != model::Kind::Pod && object.kind != model::Kind::Node) {
    object.json = redacted_json(context.root);
  }
}

void read_template_metadata(DecodeContext& context, Value metadata, model::Object& object) {
  object.name = context.symbol(metadata["name"]);
  object.labels = read_labels(context, metadata["labels"]);
  object.annotations = read_annotations(context, metadata["annotations"]);
}

}  // namespace stowage::kube::decode
