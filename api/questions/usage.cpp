#include "api/questions/usage.h"

#include <algorithm>

#include "api/session/call.h"

namespace stowage {
namespace api {
namespace {

bool is_gpu(const model::Symbol& resource) { return resource.view().ends_with("/gpu"); }

std::int64_t free_of(const Usage::Amount& amount) {
  return std::max<std::int64_t>(amount.allocatable - amount.requested, 0);
}

// The median of each request over some pods.
class TypicalPod {
 public:
  void add(const engine::Requests& requests, std::int64_t gpus) {
    cpu_milli_.push_back(requests.cpu_milli);
    memory_bytes_.push_back(requests.memory_bytes);
    gpus_.push_back(gpus);
  }

  void settle() {
    for (std::vector<std::int64_t>* values : {&cpu_milli_, &memory_bytes_, &gpus_}) {
      if (values->empty()) values->push_back(0);
      const auto middle = values->begin() + static_cast<std::ptrdiff_t>(values->size() / 2);
      std::nth_element(values->begin(), middle, values->end());
      *values = {*middle};
    }
  }

  bool fits(const Usage::NodeUsage& node) const {
    return !node.cordoned && free_of(node.pods) > 0 && free_of(node.cpu_milli) >= cpu_milli_.front() &&
           free_of(node.memory_bytes) >= memory_bytes_.front() && free_of(node.gpus) >= gpus_.front();
  }

 private:
  std::vector<std::int64_t> cpu_milli_;
  std::vector<std::int64_t> memory_bytes_;
  std::vector<std::int64_t> gpus_;
};

Usage::NodeUsage node_usage(const engine::NodeRecord& record) {
  const auto amount = [](const engine::NodeUsage::Amounts& amounts) {
    return Usage::Amount{amounts.allocatable, amounts.requested};
  };
  Usage::NodeUsage node = {.name = record.name.str(),
                           .cordoned = record.node->unschedulable,
                           .cpu_milli = amount(record.usage.cpu_milli),
                           .memory_bytes = amount(record.usage.memory_bytes),
                           .pods = amount(record.usage.pods)};
  for (const char* key : {"failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone"}) {
    if (const model::Symbol* zone = model::find(record.node->labels, key)) node.zone = zone->str();
  }
  for (const engine::NodeUsage::Scalar& scalar : record.usage.scalars) {
    if (!is_gpu(scalar.name)) continue;
    node.gpus.allocatable += scalar.amounts.allocatable;
    node.gpus.requested += scalar.amounts.requested;
  }
  return node;
}

}  // namespace

std::vector<const engine::NodeRecord*> live_nodes(engine::Cluster& cluster) {
  cluster.renumber();
  std::vector<const engine::NodeRecord*> nodes;
  std::ranges::copy_if(cluster.nodes(), std::back_inserter(nodes), &engine::NodeRecord::live);
  return nodes;
}

Usage usage_of(engine::Cluster& cluster) {
  Usage usage;
  TypicalPod any_pod;
  TypicalPod gpu_pod;
  for (const engine::NodeRecord* record : live_nodes(cluster)) {
    usage.nodes.push_back(node_usage(*record));
    for (const engine::PodRecord* pod : record->pods) {
      std::int64_t gpus = 0;
      for (const engine::ScalarRequest& scalar : pod->requests.scalars) {
        if (is_gpu(scalar.name)) gpus += scalar.amount;
      }
      any_pod.add(pod->requests, 0);
      if (gpus > 0) gpu_pod.add(pod->requests, gpus);
    }
  }
  any_pod.settle();
  gpu_pod.settle();
  for (Usage::NodeUsage& node : usage.nodes) {
    if (gpu_pod.fits(node)) node.gpus.usable = free_of(node.gpus);
    if (!any_pod.fits(node)) continue;
    for (Usage::Amount* amount : {&node.cpu_milli, &node.memory_bytes, &node.pods}) {
      amount->usable = free_of(*amount);
    }
  }
  return usage;
}

}  // namespace api

Usage usage(const Session& cluster) {
  return api::usage_of(api::Call(cluster, api::Intent::question).cluster());
}

}  // namespace stowage
