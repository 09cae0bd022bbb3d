#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/framework/rule.h"
#include "model/object_store.h"

namespace stowage::plugins::volumes {

using model::KeyWriter;
using model::Kind;
using model::ObjectName;
using model::ObjectStore;
using model::PersistentVolume;
using model::Pod;
using model::Symbol;
using Claim = model::PersistentVolumeClaim;
using SourceType = model::VolumeSource::Type;

inline constexpr const char* kBindCompletedAnnotation = "pv.kubernetes.io/bind-completed";
inline constexpr const char* kSelectedNodeAnnotation = "volume.kubernetes.io/selected-node";

inline constexpr const char* kZoneLabel = "topology.kubernetes.io/zone";
inline constexpr const char* kRegionLabel = "topology.kubernetes.io/region";
inline constexpr const char* kBetaZoneLabel = "failure-domain.beta.kubernetes.io/zone";
inline constexpr const char* kBetaRegionLabel = "failure-domain.beta.kubernetes.io/region";

struct ObjectNameHash {
  std::size_t operator()(const ObjectName& name) const { return name.ns.hash() * 31 + name.name.hash(); }
};

// Whether it is a `persistentVolumeClaim` volume.
bool names_claim(const model::Volume& volume);
// Whether it is that or a generic ephemeral one.
bool has_claim(const model::Volume& volume);
Symbol claim_name(const Pod& pod, const model::Volume& volume);

// False if the volume is ephemeral and its claim belongs to someone else.
bool may_use(const Pod& pod, const model::Volume& volume, const Claim& claim);
std::string not_owner_message(const Pod& pod, const Claim& claim);
// The words of a lister that misses an object.
std::string not_found_message(std::string_view resource, const Symbol& name);
// A rule that finds the pod unschedulable before any node is seen.
std::unique_ptr<engine::Rule> refuse(std::string message);

// The beta annotation, if there is one, overrides the field.
Symbol class_name(const Claim& claim);
Symbol class_name(const PersistentVolume& volume);

// As Go's strings.Split: empty parts are kept.
std::vector<Symbol> split(const Symbol& text, std::string_view separator);

// Looks without making a Symbol, which for a long key would allocate.
const Symbol* find_label(const model::Labels& labels, std::string_view key);

}  // namespace stowage::plugins::volumes
