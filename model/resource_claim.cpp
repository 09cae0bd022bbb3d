#include "model/resource_claim.h"

#include <algorithm>

namespace stowage::model {
namespace {

bool names_pod(const Symbol& name, const Symbol& uid, const Object& pod) {
  return name == pod.name && (uid.empty() || pod.uid.empty() || uid == pod.uid);
}

}  // namespace

bool DeviceConstraint::covers(const DeviceRequest& request, const DeviceSubRequest& alternative) const {
  return requests.empty() || std::any_of(requests.begin(), requests.end(), [&](const Symbol& name) {
           return name == request.name || name == alternative.result_name;
         });
}

bool ResourceClaimSpec::has_admin_access() const {
  return std::any_of(requests.begin(), requests.end(),
                     [](const DeviceRequest& request) { return request.alternatives[0].admin_access; });
}

std::string generated_claim_prefix(const Symbol& pod_name, const Symbol& entry) {
  constexpr std::size_t kLongest = 57;
  const std::string_view pod = pod_name.view();
  const std::string_view claim = entry == kExtendedResourcesClaim ? "extended-resources" : entry.view();
  const std::size_t size = pod.size() + claim.size() + 2;
  const auto cut = [&](std::string_view part) {
    return size <= kLongest ? part : part.substr(0, part.size() * kLongest / size);
  };
  std::string prefix;
  prefix.reserve(kLongest + 8);
  prefix.append(cut(pod)).append("-").append(cut(claim));
  if (size <= kLongest) prefix += '-';
  return prefix;
}

bool is_user(const ClaimUser& user, const Object& pod) {
  return user.resource == "pods" && names_pod(user.name, user.uid, pod);
}

bool is_owned_by(const ResourceClaim& claim, const Object& pod) {
  return claim.controller && claim.controller->kind == "Pod" &&
         names_pod(claim.controller->name, claim.controller->uid, pod);
}

}  // namespace stowage::model
