#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/devices.h"

namespace stowage::model {

inline constexpr std::int64_t kMostDevicesPerClaim = 32;
inline constexpr std::size_t kMostUsersPerClaim = 256;
// Stands for the name in `spec.resourceClaims` of the claim that the scheduler makes for extended resources.
inline constexpr const char* kExtendedResourcesClaim = "<extended-resources>";

// What a ResourceQuota calls the number of claims, and what follows a class's name for the number of its
// devices.
inline constexpr std::string_view kClaimCountQuota = "count/resourceclaims.resource.k8s.io";
inline constexpr std::string_view kDeviceQuotaSuffix = ".deviceclass.resource.k8s.io/devices";

// A request's `exactly`, or one entry of its `firstAvailable`.
struct DeviceSubRequest {
  Symbol name;         // Its own.
  Symbol result_name;  // "<request>" for `exactly`, or else "<request>/<subrequest>".
  Symbol class_name;
  std::vector<Symbol> selectors;  // CEL expressions.
  std::int64_t count = 1;         // Unless it wants all.
  bool wants_all = false;
  bool admin_access = false;
  std::vector<Toleration> tolerations;
  ResourceList capacity;
};

struct DeviceRequest {
  Symbol name;
  std::vector<DeviceSubRequest> alternatives;  // In order of preference. `exactly` is the only one.
  bool is_first_available = false;
};

struct DeviceConstraint {
  enum class Rule : std::uint8_t { MatchAttribute, DistinctAttribute, Empty };

  Rule rule = Rule::Empty;
  Symbol domain;
  Symbol id;
  std::vector<Symbol> requests;  // None means all.

  bool covers(const DeviceRequest& request, const DeviceSubRequest& alternative) const;
};

struct DeviceClaimConfig {
  std::vector<Symbol> requests;
  Symbol opaque;  // As JSON. It is only copied into allocations.
};

struct ResourceClaimSpec {
  std::vector<DeviceRequest> requests;
  std::vector<DeviceConstraint> constraints;
  std::vector<DeviceClaimConfig> config;
  const char* needs_gate = nullptr;  // See model/devices.h.

  bool has_admin_access() const;
};
using ResourceClaimSpecRef = std::shared_ptr<const ResourceClaimSpec>;

struct AllocatedDevice {
  Symbol request;  // A `result_name`.
  Symbol driver;
  Symbol pool;
  Symbol device;
  bool admin_access = false;
  bool is_share = false;  // It has a shareID: it takes `consumed_capacity`, and not the whole device.
  ResourceList consumed_capacity;
  std::uint32_t hint = 0;  // Where the allocator had the device in its list, which may have changed since.

  bool operator==(const AllocatedDevice& other) const {
    return request == other.request && driver == other.driver && pool == other.pool &&
           device == other.device && admin_access == other.admin_access && is_share == other.is_share &&
           consumed_capacity == other.consumed_capacity;
  }
};

struct Allocation {
  std::vector<AllocatedDevice> devices;
  NodeSelection nodes;
};

// An entry of `status.reservedFor`.
struct ClaimUser {
  Symbol name;
  Symbol uid;
  Symbol resource = "pods";  // With its group, if it has one: "podgroups.scheduling.k8s.io".
};

struct ResourceClaim : ObjectOf<Kind::ResourceClaim> {
  ResourceClaimSpecRef spec;
  std::optional<Allocation> allocation;
  std::vector<ClaimUser> reserved_for;
  // The entry of `spec.resourceClaims`, or kExtendedResourcesClaim, of the pod that it was made for.
  Symbol pod_claim_name;
  // The finalizer that the scheduler adds. Without it, nothing deallocates the claim when its last user goes.
  bool has_delete_protection = false;
  bool is_made_up = false;  // stowage made it, so the end of its name is not one that a cluster would have.
};
using ResourceClaimRef = std::shared_ptr<const ResourceClaim>;

struct ResourceClaimTemplate : ObjectOf<Kind::ResourceClaimTemplate> {
  ResourceClaimSpecRef spec;
};

// How the name of a claim that is made for a pod's entry begins. Five random characters follow.
std::string generated_claim_prefix(const Symbol& pod_name, const Symbol& entry);

// Files written by hand have no UIDs, so they are compared only if both sides have one.
bool is_user(const ClaimUser& user, const Object& pod);
bool is_owned_by(const ResourceClaim& claim, const Object& pod);

}  // namespace stowage::model
