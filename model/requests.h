#pragma once

#include <vector>

#include "model/pod.h"
#include "model/quantity.h"
#include "model/release.h"

namespace stowage::model {

struct RequestOptions {
  bool use_status = false;    // Count what an in-place resize has not yet given back.
  bool use_pod_level = true;  // Let `spec.resources` replace the containers' aggregate.
  bool add_overhead = true;
  bool default_cpu = false;     // A container that names no cpu counts 100m.
  bool default_memory = false;  // A container that names no memory counts 200Mi.
};

// What a pod asks for as a whole: containers, sidecars and the peak of its init containers.
// The release matters only with `use_status`.
ResourceList pod_requests(const Pod& pod, RequestOptions options = {},
                          const Release& release = default_release());
// The same for limits. The options for status and defaults do not apply.
ResourceList pod_limits(const Pod& pod, RequestOptions options = {});

// The cpu and memory that a pod adds to its node's NonZeroRequested.
ResourceList pod_non_zero_requests(const Pod& pod, const Release& release = default_release());

// Whether `spec.resources` can set this resource.
bool is_pod_level_resource(const Symbol& name);

// The host ports that a pod holds, with an empty IP spelt 0.0.0.0 and no container port.
std::vector<ContainerPort> host_ports(const PodSpec& spec, bool with_sidecars = true);

// Whether two host ports cannot be on one node.
inline bool host_ports_clash(const ContainerPort& a, const ContainerPort& b) {
  return a.host_port == b.host_port && a.protocol == b.protocol &&
         (a.host_ip == b.host_ip || a.host_ip == "0.0.0.0" || b.host_ip == "0.0.0.0");
}

}  // namespace stowage::model
