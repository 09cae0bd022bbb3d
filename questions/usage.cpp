#include "questions/usage.h"

#include <algorithm>

#include "model/node_zone.h"
#include "questions/node_selection.h"

namespace stowage::questions {
namespace {

bool is_gpu(const model::Symbol& resource) { return resource.view().ends_with("/gpu"); }

std::int64_t free_of(const Usage::Amount& amount) {
  return std::max<std::int64_t>(amount.allocatable - amount.requested, 0);
}

// 0 if there are no values.
std::int64_t median_of(std::vector<std::int64_t> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

bool fits(const Usage::PodSize& pod, const Usage::NodeUsage& node) {
  return !node.cordoned && free_of(node.pods) > 0 && free_of(node.cpu_milli) >= pod.cpu_milli &&
         free_of(node.memory_bytes) >= pod.memory_bytes && free_of(node.gpus) >= pod.gpus;
}

class RequestSamples {
 public:
  void add(const engine::Requests& requests, std::int64_t gpus) {
    cpu_milli_.push_back(requests.cpu_milli);
    memory_bytes_.push_back(requests.memory_bytes);
    gpus_.push_back(gpus);
  }
  Usage::PodSize median() const {
    return {median_of(cpu_milli_), median_of(memory_bytes_), median_of(gpus_)};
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
  node.zone = model::zone_of(*record.node).str();
  for (const engine::NodeUsage::Scalar& scalar : record.usage.scalars) {
    if (!is_gpu(scalar.name)) continue;
    node.gpus.allocatable += scalar.amounts.allocatable;
    node.gpus.requested += scalar.amounts.requested;
  }
  return node;
}

}  // namespace

Usage usage_of(engine::Cluster& cluster) {
  Usage usage;
  RequestSamples all_pods;
  RequestSamples gpu_pods;
  for (const engine::NodeRecord* record : live_nodes(cluster)) {
    usage.nodes.push_back(node_usage(*record));
    for (const engine::PodRecord* pod : record->pods) {
      std::int64_t gpus = 0;
      for (const engine::ScalarRequest& scalar : pod->requests.scalars) {
        if (is_gpu(scalar.name)) gpus += scalar.amount;
      }
      all_pods.add(pod->requests, 0);
      if (gpus > 0) gpu_pods.add(pod->requests, gpus);
    }
  }
  usage.typical_pod = all_pods.median();
  usage.typical_gpu_pod = gpu_pods.median();
  usage.typical_gpu_pod.gpus = std::max<std::int64_t>(usage.typical_gpu_pod.gpus, 1);
  for (Usage::NodeUsage& node : usage.nodes) {
    if (fits(usage.typical_gpu_pod, node)) node.gpus.usable = free_of(node.gpus);
    if (!fits(usage.typical_pod, node)) continue;
    for (Usage::Amount* amount : {&node.cpu_milli, &node.memory_bytes, &node.pods}) {
      amount->usable = free_of(*amount);
    }
  }
  return usage;
}

}  // namespace stowage::questions
