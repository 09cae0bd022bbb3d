#pragma once

#include <string>
#include <vector>

#include "model/pod.h"
#include "model/policy.h"

// What a ResourceQuota reads of a pod.
namespace stowage::controllers {

bool is_in_quota_scope(const model::ResourceQuota& quota, const model::Pod& pod);

// What one pod uses, under the names that quotas give to resources: pods, cpu, limits.memory.
class QuotaUsage {
 public:
  explicit QuotaUsage(const model::Pod& pod);
  model::Quantity of(std::string_view resource) const;

 private:
  bool finished_;
  model::ResourceList requests_;
  model::ResourceList limits_;
};

// A quota on cpu or memory makes each container state it. These are the names of those that do not, sorted.
std::vector<std::string> containers_without(std::string_view resource, const model::PodSpec& spec);

}  // namespace stowage::controllers
