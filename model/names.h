#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/object.h"

namespace stowage::model {

// The API server cuts a longer `generateName` to this.
inline constexpr std::size_t kLongestNamePrefix = 58;

// The suffix in the name of a CronJob's Job. Upstream puts the scheduled time there, in minutes since 1970.
// This one has as many digits, so that name lengths are checked alike, and matches no real run.
inline constexpr std::string_view kCronRunSuffix = "00000000";

// What the API server makes of `generateName`: the prefix and five characters that look random.
// For one prefix and salt, the first 14,348,907 serials give different names.
Symbol generate_name(std::string_view prefix, std::uint64_t serial, std::uint64_t salt = 0);

// A value for `pod-template-hash` or `controller-revision-hash`. It looks like upstream's, and like
// it differs between templates, but is not the same text.
std::string template_hash(std::uint64_t template_digest);

// The part of an `apiVersion` before its slash. Empty for the core group.
std::string_view api_group(std::string_view api_version);

// Stands for the UID that the API server would give. It depends only on the kind, namespace and name.
std::string made_up_uid(const Object& object);

}  // namespace stowage::model
