#pragma once

#include <string>
#include <vector>

#include "model/pod.h"
#include "model/policy.h"

// What a ResourceQuota reads of a pod or another object.
namespace stowage::controllers {

// Whether its QoS class is BestEffort.
bool is_best_effort(const model::PodSpec& spec);

bool is_in_quota_scope(const model::ResourceQuota& quota, const model::Object& object);

// What one object uses, under the names that quotas give to resources: pods, cpu, limits.memory.
class QuotaUsage {
 public:
  // With `stored`, it is what the object needs beyond that earlier version of itself. Both must outlast it.
  explicit QuotaUsage(const model::Object& object, const model::Object* stored = nullptr);
  model::Quantity of(std::string_view resource) const;

 private:
  model::Quantity of_pod(std::string_view resource) const;

  const model::Object& object_;
  const model::Object* stored_;
  model::ResourceList requests_;
  model::ResourceList limits_;
};

// A quota on cpu or memory makes each container state it. These are the names of those that do not, sorted.
std::vector<std::string> containers_without(std::string_view resource, const model::PodSpec& spec);

}  // namespace stowage::controllers
