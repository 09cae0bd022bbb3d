#include "model/requests.h"

#include <algorithm>
#include <optional>

namespace stowage::model {
namespace {

constexpr Quantity kDefaultCpu = Quantity::from_milli(100);
constexpr Quantity kDefaultMemory = Quantity::from_units(200 << 20);

void add_to(ResourceList& total, const ResourceList& list) {
  if (total.empty()) {
    total = list;
    return;
  }
  for (const Resource& resource : list) entry(total, resource.name) += resource.amount;
}

void raise_to(ResourceList& peak, const ResourceList& list) {
  for (const Resource& resource : list) {
    const bool is_new = find(peak, resource.name) == nullptr;  // A status may hold a negative amount.
    Quantity& amount = entry(peak, resource.name);
    if (is_new || amount < resource.amount) amount = resource.amount;
  }
}

// `amounts(container, runs_on)` gives one container's list.
template <class Amounts>
ResourceList aggregate(const PodSpec& spec, Amounts amounts) {
  ResourceList running;
  for (const Container& container : spec.containers) add_to(running, amounts(container, true));
  ResourceList sidecars;
  ResourceList peak;
  for (const Container& container : spec.init_containers) {
    ResourceList own = amounts(container, container.restart_always);
    if (container.restart_always) {
      add_to(running, own);
      add_to(sidecars, own);
    } else {
      add_to(own, sidecars);
      raise_to(peak, own);
    }
  }
  raise_to(running, peak);
  return running;
}

void replace_by_pod_level(ResourceList& total, const ResourceList& pod_level) {
  for (const Resource& resource : pod_level) {
    if (is_pod_level_resource(resource.name)) entry(total, resource.name) = resource.amount;
  }
}

const ContainerStatus* status_of(const Pod& pod, const Container& container) {
  for (const ContainerStatus& status : pod.status.containers) {
    if (status.name == container.name) return &status;
  }
  return nullptr;
}

// The most that a resize may hold. One that is infeasible never gets what the spec asks for.
ResourceList held_during_resize(const Pod& pod, const ResourceList& spec, const ContainerStatus& status) {
  ResourceList held = pod.status.resize_infeasible ? ResourceList{} : spec;
  raise_to(held, status.requests);
  raise_to(held, status.allocated);
  return held;
}

// Like aggregate(), with the non-zero defaults filled into each container's list.
template <class Amounts>
ResourceList aggregate_requests(const PodSpec& spec, RequestOptions options, Amounts amounts) {
  ResourceList filled;
  return aggregate(spec, [&](const Container& container, bool runs_on) -> const ResourceList& {
    const ResourceList* requests = &amounts(container, runs_on);
    const auto fill_in = [&](const Symbol& name, Quantity amount) {
      if (find(*requests, name) != nullptr) return;
      if (requests != &filled) filled = *requests;
      filled.push_back({name, amount});
      requests = &filled;
    };
    if (options.default_cpu) fill_in("cpu", kDefaultCpu);
    if (options.default_memory) fill_in("memory", kDefaultMemory);
    return *requests;
  });
}

const ResourceList& spec_requests(const Container& container, bool /*runs_on*/) {
  return container.resources.requests;
}

ResourceList resized_by_container(const Pod& pod, RequestOptions options, const Release& release) {
  ResourceList held;
  return aggregate_requests(
      *pod.spec, options, [&](const Container& container, bool runs_on) -> const ResourceList& {
        const bool is_resizable = runs_on && (release.resize_of_sidecars || !container.restart_always);
        const ContainerStatus* status = is_resizable ? status_of(pod, container) : nullptr;
        if (status == nullptr) return container.resources.requests;
        return held = held_during_resize(pod, container.resources.requests, *status);
      });
}

ResourceList resized_as_whole(const Pod& pod, RequestOptions options) {
  const ResourceList wanted = aggregate_requests(*pod.spec, options, spec_requests);
  const ContainerStatus* own = pod.status.pod_level.get();
  if (own != nullptr && !own->requests.empty() && !own->allocated.empty()) {
    return held_during_resize(pod, wanted, *own);
  }
  const ResourceList nothing;
  const auto allocated = [&](const Container& container, bool) -> const ResourceList& {
    const ContainerStatus* status = status_of(pod, container);
    if (status != nullptr && !status->allocated.empty()) return status->allocated;
    return pod.status.resize_infeasible ? nothing : container.resources.requests;
  };
  const auto actuated = [&](const Container& container, bool runs_on) -> const ResourceList& {
    const ContainerStatus* status = status_of(pod, container);
    return status != nullptr && !status->requests.empty() ? status->requests : allocated(container, runs_on);
  };
  return held_during_resize(pod, wanted,
                            {.requests = aggregate_requests(*pod.spec, options, actuated),
                             .allocated = aggregate_requests(*pod.spec, options, allocated)});
}

bool has_pod_level_requests(const PodSpec& spec) {
  return std::any_of(spec.resources.requests.begin(), spec.resources.requests.end(),
                     [](const Resource& resource) { return is_pod_level_resource(resource.name); });
}

ResourceList resized_pod_level(const Pod& pod, const Release& release) {
  const ResourceList& wanted = pod.spec->resources.requests;
  ResourceList held = held_during_resize(pod, wanted, *pod.status.pod_level);
  if (release.resize_compares_whole_pods) return held;
  ResourceList named = wanted;
  for (Resource& resource : named) {
    const Quantity* amount = find(held, resource.name);
    resource.amount = amount != nullptr ? *amount : Quantity();
  }
  return named;
}

// The sum of the containers or, if that is more, what one init container and the sidecars before it ask for.
// The default stands in for the whole of such a sum, and sidecars are not added to the containers.
Quantity non_zero_without_sidecars(const Pod& pod, const Symbol& name, Quantity fallback) {
  const auto request_of = [&](const Container& container) -> std::optional<Quantity> {
    const ContainerStatus* status = status_of(pod, container);
    const ResourceList& wanted = container.resources.requests;
    const ResourceList held = status != nullptr ? held_during_resize(pod, wanted, *status) : wanted;
    const Quantity* amount = find(held, name);
    return amount != nullptr ? std::optional(*amount) : std::nullopt;
  };
  Quantity most;
  for (const Container& container : pod.spec->containers) most += request_of(container).value_or(fallback);
  std::optional<Quantity> sidecars;
  for (const Container& container : pod.spec->init_containers) {
    std::optional<Quantity> sum = sidecars;
    if (const Quantity* own = find(container.resources.requests, name)) sum = sum.value_or(Quantity()) + *own;
    if (container.restart_always) sidecars = sum;
    most = std::max(most, sum.value_or(fallback));
  }
  const Quantity* overhead = find(pod.spec->overhead, name);
  return overhead != nullptr ? most + *overhead : most;
}

}  // namespace

bool is_pod_level_resource(const Symbol& name) {
  return name == "cpu" || name == "memory" || is_huge_pages(name.view());
}

ResourceList pod_requests(const Pod& pod, RequestOptions options, const Release& release) {
  const PodSpec& spec = *pod.spec;
  ResourceList total = !options.use_status                  ? aggregate_requests(spec, options, spec_requests)
                       : release.resize_compares_whole_pods ? resized_as_whole(pod, options)
                                                            : resized_by_container(pod, options, release);
  if (options.use_pod_level && has_pod_level_requests(spec)) {
    const bool is_resized = options.use_status && pod.status.pod_level;
    replace_by_pod_level(total, is_resized ? resized_pod_level(pod, release) : spec.resources.requests);
  }
  if (options.add_overhead) add_to(total, spec.overhead);
  return total;
}

ResourceList pod_limits(const Pod& pod, RequestOptions options) {
  ResourceList total = aggregate(*pod.spec, [](const Container& container, bool) -> const ResourceList& {
    return container.resources.limits;
  });
  if (options.use_pod_level) replace_by_pod_level(total, pod.spec->resources.limits);
  if (!options.add_overhead) return total;
  // No limit stays no limit.
  for (Resource& limit : total) {
    const Quantity* overhead = find(pod.spec->overhead, limit.name);
    if (overhead != nullptr && !limit.amount.is_zero()) limit.amount += *overhead;
  }
  return total;
}

ResourceList pod_non_zero_requests(const Pod& pod, const Release& release) {
  if (!release.non_zero_requests_add_sidecars) {
    return {{"cpu", non_zero_without_sidecars(pod, "cpu", kDefaultCpu)},
            {"memory", non_zero_without_sidecars(pod, "memory", kDefaultMemory)}};
  }
  RequestOptions options{.use_status = true, .default_cpu = true, .default_memory = true};
  if (has_pod_level_requests(*pod.spec)) {
    const ResourceList plain = pod_requests(pod, {.use_status = true}, release);
    options.default_cpu = find(plain, "cpu") == nullptr;
    options.default_memory = find(plain, "memory") == nullptr;
  }
  return pod_requests(pod, options, release);
}

std::vector<ContainerPort> host_ports(const PodSpec& spec, bool with_sidecars) {
  std::vector<ContainerPort> ports;
  const auto collect = [&](const Container& container) {
    for (const ContainerPort& port : container.ports) {
      if (port.host_port <= 0) continue;
      ports.push_back({0, port.host_port, port.protocol, port.host_ip.empty() ? "0.0.0.0" : port.host_ip});
    }
  };
  for (const Container& container : spec.init_containers) {
    if (with_sidecars && container.restart_always) collect(container);
  }
  for (const Container& container : spec.containers) collect(container);
  return ports;
}

}  // namespace stowage::model
