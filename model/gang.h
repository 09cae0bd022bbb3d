#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/object.h"
#include "model/pod.h"
#include "model/workload.h"

// The one table of the labels, annotations and objects by which other projects declare gangs.
namespace stowage::model {

// A pod that uses several styles is in the gang of the first.
enum class GangStyle : std::uint8_t {
  native,           // Kubernetes' own, by `spec.schedulingGroup`.
  native_workload,  // The same, by `spec.workloadRef`.
  scheduler_plugins,
  volcano,
  older_scheduler_plugins,
  kai,
  kueue,
  job,  // The pods of one Job whose template asks for a topology domain.
};

struct MetadataKey {
  enum class Place : std::uint8_t { label, annotation };
  Place place;
  std::string_view text;
};
using MetadataKeys = std::vector<MetadataKey>;

struct GangStyleInfo {
  MetadataKeys name_keys;          // None if the pod's spec or controller names the gang.
  std::optional<Kind> group_kind;  // Of the object that has the gang's name.
  MetadataKeys minimum_keys;       // Read where there is no such object.
  MetadataKeys role_keys;
  bool counts_succeeded = false;
};
const GangStyleInfo& info(GangStyle style);
// Every key that names a gang, in order of precedence.
std::span<const MetadataKey> gang_name_keys();

// Its value is the node label of which all members must share one value.
inline constexpr MetadataKey kGangTopologyKey = {MetadataKey::Place::annotation,
                                                 "kueue.x-k8s.io/podset-required-topology"};

// Whether any of the keys above is this annotation.
bool is_gang_annotation(std::string_view key);

// The first of these keys that the object has with a value, or null.
const Symbol* find_value(const Object& object, std::span<const MetadataKey> keys);
const Symbol* find_value(const Object& object, const MetadataKey& key);

struct GangName {
  struct Hash {
    std::size_t operator()(const GangName& gang) const { return gang.ns.hash() * 31 + gang.name.hash(); }
  };

  GangStyle style;
  Symbol ns;
  Symbol name;
  bool operator==(const GangName&) const = default;
};

inline constexpr std::string_view kGangPluginName = "GangScheduling";

constexpr bool is_native(GangStyle style) {
  return style == GangStyle::native || style == GangStyle::native_workload;
}

// Where a native gang is declared.
struct NativeGroupName {
  Symbol object;
  Symbol entry;  // In a Workload's `podGroups`. Empty for a PodGroup.
};
NativeGroupName native_group_name(const GangName& gang);

struct DeclaredGang {
  GangStyle style{};
  const Symbol* name = nullptr;  // Points into the pod. Null if it is in no gang.
};
DeclaredGang declared_gang(const Pod& pod);
std::optional<GangName> gang_of(const Pod& pod);
// Moves a member to another gang of its style.
void rename_gang(Pod& pod, const Symbol& name);

}  // namespace stowage::model
