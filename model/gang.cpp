#include "model/gang.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <memory>

namespace stowage::model {
namespace {

constexpr std::size_t kGangStyleCount = static_cast<std::size_t>(GangStyle::job) + 1;

constexpr MetadataKey label_key(std::string_view text) { return {MetadataKey::Place::label, text}; }
constexpr MetadataKey annotation_key(std::string_view text) { return {MetadataKey::Place::annotation, text}; }

// In the order of GangStyle.
const std::array<GangStyleInfo, kGangStyleCount>& gang_styles() {
  static const std::array<GangStyleInfo, kGangStyleCount> kStyles = {{
      {.group_kind = Kind::NativePodGroup},
      {.group_kind = Kind::NativeWorkload},
      {.name_keys = {label_key("scheduling.x-k8s.io/pod-group")}, .group_kind = Kind::PodGroup},
      {.name_keys = {annotation_key("scheduling.k8s.io/group-name"),
                     annotation_key("scheduling.volcano.sh/group-name")},
       .group_kind = Kind::VolcanoPodGroup,
       .role_keys = {annotation_key("volcano.sh/task-spec"), label_key("volcano.sh/task-spec")},
       .counts_succeeded = true},
      {.name_keys = {label_key("pod-group.scheduling.sigs.k8s.io"),
                     label_key("pod-group.scheduling.sigs.k8s.io/name")},
       .group_kind = Kind::OlderPodGroup,
       .minimum_keys = {label_key("pod-group.scheduling.sigs.k8s.io/min-available")}},
      {.name_keys = {annotation_key("pod-group-name")},
       .group_kind = Kind::KaiPodGroup,
       .role_keys = {label_key("kai.scheduler/subgroup-name")}},
      {.name_keys = {label_key("kueue.x-k8s.io/pod-group-name")},
       .minimum_keys = {annotation_key("kueue.x-k8s.io/pod-group-total-count")}},
      {.group_kind = Kind::Job},
  }};
  return kStyles;
}

template <class MaybeConstObject>
auto& entries_at(MaybeConstObject& object, const MetadataKey& key) {
  return key.place == MetadataKey::Place::label ? object.labels : object.annotations;
}

// Every pod is asked for its gang, and few have one. Comparing the hashes of Symbols rules the others out
// without reading their keys' text.
bool may_be_in_gang(const Pod& pod) {
  static const std::vector<Symbol> kLabels = [] {
    std::vector<Symbol> labels;
    for (const MetadataKey& key : gang_name_keys()) {
      if (key.place == MetadataKey::Place::label) labels.emplace_back(key.text);
    }
    return labels;
  }();
  return !pod.annotations.empty() || std::ranges::any_of(pod.labels, [](const Label& label) {
    return std::ranges::find(kLabels, label.key) != kLabels.end();
  });
}

bool is_of_a_job(const Pod& pod) {
  return pod.controller && pod.controller->kind == info(Kind::Job).name &&
         pod.controller->api_version == info(Kind::Job).api_version;
}

}  // namespace

const GangStyleInfo& info(GangStyle style) { return gang_styles()[static_cast<std::size_t>(style)]; }

std::span<const MetadataKey> gang_name_keys() {
  static const MetadataKeys kKeys = [] {
    MetadataKeys keys;
    for (const GangStyleInfo& style : gang_styles()) {
      keys.insert(keys.end(), style.name_keys.begin(), style.name_keys.end());
    }
    return keys;
  }();
  return kKeys;
}

bool is_gang_annotation(std::string_view key) {
  static const std::vector<std::string_view> kAnnotations = [] {
    std::vector<std::string_view> annotations = {kGangTopologyKey.text};
    for (const GangStyleInfo& style : gang_styles()) {
      for (const MetadataKeys* keys : {&style.name_keys, &style.minimum_keys, &style.role_keys}) {
        for (const MetadataKey& each : *keys) {
          if (each.place == MetadataKey::Place::annotation) annotations.push_back(each.text);
        }
      }
    }
    return annotations;
  }();
  return std::ranges::find(kAnnotations, key) != kAnnotations.end();
}

const Symbol* find_value(const Object& object, const MetadataKey& key) {
  for (const Label& entry : entries_at(object, key)) {
    if (entry.key == key.text && !entry.value.empty()) return &entry.value;
  }
  return nullptr;
}

const Symbol* find_value(const Object& object, std::span<const MetadataKey> keys) {
  for (const MetadataKey& key : keys) {
    if (const Symbol* value = find_value(object, key)) return value;
  }
  return nullptr;
}

NativeGroupName native_group_name(const GangName& gang) {
  if (gang.style == GangStyle::native) return {gang.name};
  const std::string_view text = gang.name.view();
  const std::string_view rest = text.substr(text.find('/') + 1);
  return {Symbol(text.substr(0, text.find('/'))), Symbol(rest.substr(0, rest.find('/')))};
}

DeclaredGang declared_gang(const Pod& pod) {
  if (const Symbol& group = pod.spec->pod_group; !group.empty()) {
    return {group.view().find('/') == std::string_view::npos ? GangStyle::native : GangStyle::native_workload,
            &group};
  }
  if (!may_be_in_gang(pod)) return {};
  for (std::size_t i = 0; i < kGangStyleCount; ++i) {
    if (const Symbol* name = find_value(pod, gang_styles()[i].name_keys))
      return {static_cast<GangStyle>(i), name};
  }
  if (find_value(pod, kGangTopologyKey) != nullptr && is_of_a_job(pod)) {
    return {GangStyle::job, &pod.controller->name};
  }
  return {};
}

std::optional<GangName> gang_of(const Pod& pod) {
  const DeclaredGang gang = declared_gang(pod);
  if (gang.name == nullptr) return std::nullopt;
  return GangName{gang.style, pod.ns, *gang.name};
}

void rename_gang(Pod& pod, const Symbol& name) {
  const DeclaredGang gang = declared_gang(pod);
  assert(gang.name != nullptr);
  if (is_native(gang.style)) pod.spec.edit().pod_group = name;
  for (const MetadataKey& key : info(gang.style).name_keys) {
    if (find_value(pod, key) != nullptr) set(entries_at(pod, key), Symbol(key.text), name);
  }
  if (gang.style != GangStyle::job) return;
  auto job = std::make_shared<OwnerReference>(*pod.controller);
  job->name = name;
  pod.controller = std::move(job);
}

}  // namespace stowage::model
