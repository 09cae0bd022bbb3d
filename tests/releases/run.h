#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "stowage/cluster.h"

// Short manifests, and what a release makes of them. Each text is YAML in flow style.
namespace stowage::release_test {

// "1.33", or "1.33 A=true,B=false".
Options options_for(std::string_view release, const std::string& profile = "");

// One with 16 cpus and 16Gi, and its name as host label. The parts are members of the map of that name.
struct NodeParts {
  std::string labels = {}, spec = {}, allocatable = {}, status = {};
};
std::string node(const std::string& name, const NodeParts& parts = {});

// Its spec gets one container that asks for `cpu`, unless that is empty.
struct PodParts {
  std::string cpu = "1", spec = {}, status = {}, metadata = {};
};
std::string pod(const std::string& name, const PodParts& parts = {});

std::string object(const std::string& api_version, const std::string& kind, const std::string& name,
                   const std::string& members);

// Loads a state and what is applied to it, and places every waiting pod.
struct Run {
  Run(const Options& options, const std::string& state, const std::string& applied,
      const PlaceOptions& how = {});
  Run(std::string_view release, const std::string& state, const std::string& applied,
      const PlaceOptions& how = {})
      : Run(options_for(release), state, applied, how) {}

  // As in "one=a two=unschedulable".
  std::string outcome() const;
  std::string message(std::string_view pod) const;
  bool warns_of(std::string_view words) const;

  Cluster cluster;
  Batch batch;
  Placements rows;
};

// A plugin's score for the pod `p` on a node, or 0 if it gives none.
std::int64_t score(const Options& options, const std::string& state, const std::string& applied,
                   std::string_view plugin, std::string_view node);

}  // namespace stowage::release_test
