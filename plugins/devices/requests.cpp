#include "plugins/devices/requests.h"

#include <cassert>

namespace stowage::plugins::devices {

void Requests::add_claim(model::ResourceClaimSpecRef claim, const model::ObjectStore& objects,
                         SelectorCache& selectors, const std::vector<model::Symbol>& extended_resources) {
  for (std::size_t i = 0; i < claim->requests.size(); ++i) {
    Request& request = requests_.emplace_back(Request{&claim->requests[i]});
    request.extended_resources = extended_resources;
    for (const model::DeviceSubRequest& spec : request.spec->alternatives) {
      Alternative& alternative = request.alternatives.emplace_back(Alternative{&spec, claims_.size()});
      const auto* device_class = objects.find<model::DeviceClass>(spec.class_name);
      assert(device_class != nullptr);
      for (const auto* expressions : {&device_class->selectors, &spec.selectors}) {
        for (const model::Symbol& expression : *expressions)
          alternative.selectors.push_back(selectors.get(expression));
      }
      for (const model::DeviceConstraint& constraint : claim->constraints) {
        if (constraint.covers(*request.spec, spec)) alternative.constraints.push_back(&constraint);
      }
      wants_all_devices_ |= spec.wants_all;
    }
  }
  claims_.push_back(std::move(claim));
}

Requests Requests::without_constraints() const {
  Requests copy = *this;
  for (Request& request : copy.requests_) {
    for (Alternative& alternative : request.alternatives) alternative.constraints.clear();
  }
  return copy;
}

}  // namespace stowage::plugins::devices
