#include "model/requests.h"

#include <algorithm>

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
    Quantity& amount = entry(peak, resource.name);
    amount = std::max(amount, resource.amount);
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

}  // namespace

bool is_pod_level_resource(const Symbol& name) {
  return name == "cpu" || name == "memory" || is_huge_pages(name.view());
}

ResourceList pod_requests(const Pod& pod, RequestOptions options) {
  const Symbol cpu = "cpu";
  const Symbol memory = "memory";
  ResourceList adjusted;
  ResourceList total =
      aggregate(*pod.spec, [&](const Container& container, bool runs_on) -> const ResourceList& {
        const ResourceList* requests = &container.resources.requests;
        if (const ContainerStatus* status =
                options.use_status && runs_on ? status_of(pod, container) : nullptr) {
          adjusted = pod.status.resize_infeasible ? ResourceList{} : *requests;
          raise_to(adjusted, status->requests);
          raise_to(adjusted, status->allocated);
          requests = &adjusted;
        }
        const auto fill_in = [&](const Symbol& name, Quantity amount) {
          if (find(*requests, name) != nullptr) return;
          if (requests != &adjusted) adjusted = *requests;
          adjusted.push_back({name, amount});
          requests = &adjusted;
        };
        if (options.default_cpu) fill_in(cpu, kDefaultCpu);
        if (options.default_memory) fill_in(memory, kDefaultMemory);
        return *requests;
      });
  if (options.use_pod_level) replace_by_pod_level(total, pod.spec->resources.requests);
  if (options.add_overhead) add_to(total, pod.spec->overhead);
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

ResourceList pod_non_zero_requests(const Pod& pod) {
  RequestOptions options{.use_status = true, .default_cpu = true, .default_memory = true};
  const ResourceList& pod_level = pod.spec->resources.requests;
  if (std::any_of(pod_level.begin(), pod_level.end(),
                  [](const Resource& resource) { return is_pod_level_resource(resource.name); })) {
    const ResourceList plain = pod_requests(pod, {.use_status = true});
    options.default_cpu = find(plain, "cpu") == nullptr;
    options.default_memory = find(plain, "memory") == nullptr;
  }
  return pod_requests(pod, options);
}

std::vector<ContainerPort> host_ports(const PodSpec& spec) {
  std::vector<ContainerPort> ports;
  const auto collect = [&](const Container& container) {
    for (const ContainerPort& port : container.ports) {
      if (port.host_port <= 0) continue;
      ports.push_back({0, port.host_port, port.protocol, port.host_ip.empty() ? "0.0.0.0" : port.host_ip});
    }
  };
  for (const Container& container : spec.init_containers) {
    if (container.restart_always) collect(container);
  }
  for (const Container& container : spec.containers) collect(container);
  return ports;
}

}  // namespace stowage::model
