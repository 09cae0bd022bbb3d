#pragma once

#include <optional>

#include "model/resource_claim.h"

namespace stowage::plugins::devices {

// What one allocation for the request takes of each of the device's capacities. Nothing if the request names
// a capacity that the device lacks, or an amount that its policy rules out.
std::optional<model::ResourceList> capacity_consumed_by(const model::DeviceSubRequest& request,
                                                        const model::Device& device);

}  // namespace stowage::plugins::devices
