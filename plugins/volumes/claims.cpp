#include "plugins/volumes/claims.h"

#include "model/go_quote.h"

namespace stowage::plugins::volumes {
namespace {

constexpr std::string_view kBetaClassAnnotation = "volume.beta.kubernetes.io/storage-class";

}  // namespace

bool names_claim(const model::Volume& volume) {
  return volume.source.type == SourceType::PersistentVolumeClaim;
}

bool has_claim(const model::Volume& volume) {
  return names_claim(volume) || volume.source.type == SourceType::Ephemeral;
}

Symbol claim_name(const Pod& pod, const model::Volume& volume) {
  if (volume.source.type != SourceType::Ephemeral) return volume.source.id;
  return Symbol(pod.name.str() + "-" + volume.name.str());
}

bool may_use(const Pod& pod, const model::Volume& volume, const Claim& claim) {
  if (volume.source.type != SourceType::Ephemeral) return true;
  if (!claim.controller) return false;
  // A pod that has not been through an API server has only its name to go by.
  if (pod.uid.empty()) return claim.controller->kind == "Pod" && claim.controller->name == pod.name;
  return claim.controller->uid == pod.uid;
}

std::string not_owner_message(const Pod& pod, const Claim& claim) {
  return "PVC " + claim.full_name() + " was not created for pod " + pod.full_name() + " (pod is not owner)";
}

std::string not_found_message(std::string_view resource, const Symbol& name) {
  return std::string(resource) + " " + model::go_quote(name.view()) + " not found";
}

std::unique_ptr<engine::Rule> refuse(std::string message) {
  return engine::Rule::refusing(engine::Refusal::Kind::unschedulable, std::move(message));
}

Symbol class_name(const Claim& claim) {
  const Symbol* annotated = find_label(claim.annotations, kBetaClassAnnotation);
  return annotated ? *annotated : claim.storage_class_name.value_or(Symbol());
}

Symbol class_name(const PersistentVolume& volume) {
  const Symbol* annotated = find_label(volume.annotations, kBetaClassAnnotation);
  return annotated ? *annotated : volume.storage_class_name;
}

std::vector<Symbol> split(const Symbol& text, std::string_view separator) {
  std::vector<Symbol> parts;
  std::string_view rest = text.view();
  for (std::size_t at = 0; (at = rest.find(separator)) != std::string_view::npos;) {
    parts.emplace_back(rest.substr(0, at));
    rest.remove_prefix(at + separator.size());
  }
  parts.emplace_back(rest);
  return parts;
}

const Symbol* find_label(const model::Labels& labels, std::string_view key) {
  for (const model::Label& label : labels) {
    if (label.key == key) return &label.value;
  }
  return nullptr;
}

}  // namespace stowage::plugins::volumes
