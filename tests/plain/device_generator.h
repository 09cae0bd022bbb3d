#pragma once

#include <vector>

#include "tests/plain/devices.h"
#include "tests/support/seeds.h"

namespace stowage::plain {

// Draws slices, classes and claims from few names, so that they compete and sometimes fail with an error.
class DeviceGenerator {
 public:
  explicit DeviceGenerator(testing::Random& random) : random_(random) {}

  // The classes, and each namespace's templates and shared claims.
  std::vector<ObjectRef> setup(const std::vector<Symbol>& namespaces);
  // Of that node, with up to `most_devices`.
  ObjectRef slice(const Symbol& node, const Symbol& driver, int most_devices);
  // Any one object, of a name that may exist.
  ObjectRef object(const Symbol& ns, const Symbol& node);
  // It never asks for more than `most_devices` by count.
  model::ResourceClaimSpecRef claim_spec(int most_devices);
  std::vector<model::PodResourceClaim> entries();

 private:
  Symbol numbered(const std::string& prefix, int count);
  ObjectRef device_class(const Symbol& name);
  ObjectRef network_slice();
  ObjectRef claim_template(const Symbol& ns, const Symbol& name);
  ObjectRef shared_claim(const Symbol& ns, const Symbol& name, const Symbol& node);
  std::vector<model::Device> devices(const Symbol& driver, int count);
  model::DeviceSubRequest alternative(int most_devices);

  testing::Random& random_;
};

}  // namespace stowage::plain
