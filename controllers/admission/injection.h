#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/pod.h"

namespace stowage::controllers {

// What a running pod has and its template lacks, which only admission can have added: the work of webhooks,
// and of plugins that stowage was not told of.
class Injection {
 public:
  // `expected` is what stowage's own admission makes of the template from which `running` was made.
  Injection(const model::PodSpec& running, const model::PodSpec& expected);

  bool empty() const {
    return containers_.empty() && init_containers_.empty() && requests_.empty() && tolerations_.empty() &&
           node_selector_.empty() && !affinity_ && spread_constraints_.empty();
  }
  // Such as "the container istio-proxy, a larger cpu request of main".
  std::string describe() const;

  // For a pod that is yet to be admitted. What it states itself stays, but for a request that is too small.
  void add_to(model::Pod& pod) const;

 private:
  struct Request {
    model::Symbol container;
    model::Resource amount;
    std::optional<model::Quantity> limit;
    bool only_if_absent = false;  // The template stated none, so this was a default.
  };

  void compare(const std::vector<model::Container>& running, const std::vector<model::Container>& expected,
               std::vector<model::Container>& added);
  void add_requests(model::Container& container) const;

  std::vector<model::Container> containers_;
  std::vector<model::Container> init_containers_;
  std::vector<Request> requests_;
  std::vector<model::Toleration> tolerations_;
  model::Labels node_selector_;
  std::shared_ptr<const model::Affinity> affinity_;
  std::vector<model::TopologySpreadConstraint> spread_constraints_;
  bool init_containers_lead_ = false;  // They run before the template's own, which changes the pod's peak.
};

}  // namespace stowage::controllers
