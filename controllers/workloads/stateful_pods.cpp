#include "controllers/workloads/stateful_pods.h"

#include <algorithm>

#include "controllers/workloads/pod_template.h"

namespace stowage::controllers {
namespace {

model::Symbol stateful_claim_name(const model::Object& claim_template, const model::Symbol& pod) {
  return model::Symbol(claim_template.name.str() + '-' + pod.str());
}

}  // namespace

StatefulPods::StatefulPods(const model::Workload& stateful_set, const model::Pod& pod_template,
                           const model::Symbol& revision)
    : stateful_set_(&stateful_set), model_pod_(pod_from_template(stateful_set, pod_template)) {
  set(model_pod_.labels, "controller-revision-hash", revision);
}

model::Symbol StatefulPods::name(std::int64_t ordinal) const {
  return model::Symbol(stateful_set_->name.str() + '-' + std::to_string(ordinal));
}

std::shared_ptr<model::Pod> StatefulPods::make(std::int64_t ordinal) const {
  static const model::Symbol kNameKey = "statefulset.kubernetes.io/pod-name";
  static const model::Symbol kIndexKey = "apps.kubernetes.io/pod-index";
  auto pod = std::make_shared<model::Pod>(model_pod_);
  pod->name = name(ordinal);
  set(pod->labels, kNameKey, pod->name);
  set(pod->labels, kIndexKey, model::Symbol(std::to_string(ordinal)));
  if (!stateful_set_->claim_templates.empty()) pod->spec.edit().volumes = volumes_of(pod->name);
  return pod;
}

std::vector<model::Volume> StatefulPods::volumes_of(const model::Symbol& pod) const {
  const auto& claim_templates = stateful_set_->claim_templates;
  std::vector<model::Volume> volumes;
  volumes.reserve(claim_templates.size() + model_pod_.spec->volumes.size());
  for (const model::PersistentVolumeClaim& claim : claim_templates) {
    volumes.push_back(
        {claim.name,
         {.type = model::VolumeSource::Type::PersistentVolumeClaim, .id = stateful_claim_name(claim, pod)}});
  }
  for (const model::Volume& own : model_pod_.spec->volumes) {
    const auto replaces = [&](const model::Object& claim) { return claim.name == own.name; };
    if (std::ranges::none_of(claim_templates, replaces)) volumes.push_back(own);
  }
  return volumes;
}

std::vector<std::shared_ptr<model::PersistentVolumeClaim>> StatefulPods::claims(std::int64_t ordinal) const {
  std::vector<std::shared_ptr<model::PersistentVolumeClaim>> claims;
  for (const model::PersistentVolumeClaim& claim_template : stateful_set_->claim_templates) {
    auto claim = std::make_shared<model::PersistentVolumeClaim>(claim_template);
    claim->ns = stateful_set_->ns;
    claim->name = stateful_claim_name(claim_template, name(ordinal));
    claims.push_back(std::move(claim));
  }
  return claims;
}

std::optional<std::int64_t> ordinal_of(const model::Pod& pod, const model::Symbol& stateful_set) {
  const std::string_view name = pod.name.view();
  const std::size_t dash = name.rfind('-');
  if (dash == std::string_view::npos || name.substr(0, dash) != stateful_set.view()) return std::nullopt;
  return model::parse_integer(name.substr(dash + 1));
}

}  // namespace stowage::controllers
