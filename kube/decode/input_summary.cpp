#include "kube/decode/input_summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "kube/decode/decoder.h"
#include "kube/input/error.h"
#include "model/pod.h"
#include "model/workload.h"

namespace stowage::kube {
namespace {

using model::Kind;

bool is_default_version(std::string_view text) {
  const std::optional<model::Version> version = model::Version::parse(text);
  return text.empty() || (version && version->minor == model::kDefaultVersion.minor);
}

bool uses_claims(const model::PodSpec& spec) {
  return std::any_of(spec.volumes.begin(), spec.volumes.end(), [](const model::Volume& volume) {
    using Type = model::VolumeSource::Type;
    return volume.source.type == Type::PersistentVolumeClaim || volume.source.type == Type::Ephemeral;
  });
}

std::string plural_name(Kind kind) {
  const std::string name(model::info(kind).name);
  return name + (name.ends_with('s') ? "es" : "s");
}

}  // namespace

void InputSummary::count(const model::Object& object, bool applied) {
  ++counts_[static_cast<std::size_t>(object.kind)];
  if (!applied) in_state_[static_cast<std::size_t>(object.kind)] = true;
  const bool dumped = !applied && !object.uid.empty();

  if (object.kind == Kind::Node) {
    const model::Symbol& version = static_cast<const model::Node&>(object).kubelet_version;
    if (!is_default_version(version.view())) ++nodes_by_other_version_[version];
    has_dumped_nodes_ |= dumped;
    // A kubelet registers a CSINode, and some pods run on every real node.
    if (dumped && !version.empty()) {
      for (const Kind kind : {Kind::Pod, Kind::CSINode}) need(kind);
    }
  } else if (object.kind == Kind::Namespace) {
    if (const model::Symbol* version = find(object.annotations, model::Symbol(kServerVersionAnnotation)))
      server_version_ = *version;
  } else if (object.kind == Kind::Pod) {
    const model::PodSpec& spec = *static_cast<const model::Pod&>(object).spec;
    if (uses_claims(spec)) need(Kind::CSINode);
    for (const model::PodResourceClaim& entry : spec.resource_claims) {
      need(entry.claim_name.empty() ? Kind::ResourceClaimTemplate : Kind::ResourceClaim);
      for (const Kind kind : {Kind::DeviceClass, Kind::ResourceSlice}) need(kind);
      if (dumped) need(Kind::ResourceClaim);
    }
    if (!dumped) return;
    if (uses_claims(spec)) need(Kind::PersistentVolumeClaim);
    if (!object.controller) return;
    for (const Kind kind :
         {Kind::ReplicaSet, Kind::StatefulSet, Kind::ReplicationController, Kind::DaemonSet}) {
      const model::KindInfo& owner = model::info(kind);
      if (object.controller->kind == owner.name && object.controller->api_version == owner.api_version)
        need(kind);
    }
  } else if (object.kind == Kind::PersistentVolumeClaim) {
    const auto& claim = static_cast<const model::PersistentVolumeClaim&>(object);
    if (dumped && claim.phase == model::PersistentVolumeClaim::Phase::Bound) need(Kind::PersistentVolume);
    if (claim.volume_name.empty() && claim.storage_class_name && !claim.storage_class_name->empty()) {
      need(Kind::StorageClass);
    }
  } else if (object.kind == Kind::StatefulSet && applied) {
    if (!static_cast<const model::Workload&>(object).claim_templates.empty()) need(Kind::CSINode);
  }
}

std::string InputSummary::other_version_shown() const {
  if (!server_version_.empty()) {
    return is_default_version(server_version_.view()) ? ""
                                                      : "the API server is " + quote(server_version_.view());
  }
  if (nodes_by_other_version_.empty()) return "";
  constexpr std::size_t kMostNamed = 3;
  std::string versions;
  std::uint64_t nodes = 0;
  std::size_t named = 0;
  for (const auto& [version, count] : nodes_by_other_version_) {
    nodes += count;
    if (named++ < kMostNamed) versions += (versions.empty() ? "" : ", ") + quote(version.view());
  }
  return fmt::format("{} kubeletVersion {}{}",
                     nodes == 1 ? "1 node has" : fmt::format("{} nodes have", nodes), versions,
                     named > kMostNamed ? " and others" : "");
}

std::vector<std::string> InputSummary::warnings(bool is_version_assumed) const {
  std::vector<std::string> warnings;
  if (const std::string shown = other_version_shown(); is_version_assumed && !shown.empty()) {
    warnings.push_back(
        fmt::format("{}; stowage decides as Kubernetes {} does, and another version may differ; "
                    "name it with --kubernetes-version, or give --kubernetes-version auto",
                    shown, model::kDefaultVersion.str()));
  }

  std::string missing;
  for (std::size_t i = 0; has_dumped_nodes_ && i < model::kKindCount; ++i) {
    const auto kind = static_cast<Kind>(i);
    // Every cluster has the Service `kubernetes`.
    if (in_state_[i] || !(needed_[i] || kind == Kind::Service)) continue;
    missing += (missing.empty() ? "" : ", ") + plural_name(kind);
  }
  if (!missing.empty()) {
    warnings.push_back(
        fmt::format("the state has no {}, which can change the answer; this gets every kind: {}", missing,
                    full_dump_command(needed_[static_cast<std::size_t>(Kind::DeviceClass)])));
  }
  return warnings;
}

std::string full_dump_command(bool with_devices) {
  std::string command = "kubectl get -A -o json ";
  for (std::size_t i = 0; i < model::kKindCount; ++i) {
    const auto kind = static_cast<Kind>(i);
    // kubectl fails on a custom resource that the cluster does not have.
    if (model::is_pod_group(kind) || kind == Kind::DeviceTaintRule) continue;
    if (model::is_device_kind(kind) && !with_devices) continue;
    command.append(i == 0 ? "" : ",").append(model::info(kind).plural);
  }
  return command;
}

}  // namespace stowage::kube
