#include "plugins/volumes/attach_limits.h"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace stowage::plugins::volumes {
namespace {

constexpr std::string_view kAttachLimitPrefix = "attachable-volumes-csi-";

}  // namespace

Symbol attach_limit_resource(const Symbol& driver) {
  constexpr std::size_t kTooLong = 63;
  constexpr std::size_t kKeptCharacters = 23;
  constexpr std::size_t kKeptHashBytes = 8;
  const std::string_view name = driver.view();
  if (kAttachLimitPrefix.size() + name.size() < kTooLong)
    return Symbol(fmt::format("{}{}", kAttachLimitPrefix, name));
  std::array<unsigned char, SHA_DIGEST_LENGTH> hash{};
  SHA1(reinterpret_cast<const unsigned char*>(name.data()), name.size(), hash.data());
  return Symbol(fmt::format("{}{}{:02x}", kAttachLimitPrefix, name.substr(0, kKeptCharacters),
                            fmt::join(hash.begin(), hash.begin() + kKeptHashBytes, "")));
}

std::optional<std::int64_t> least_allocatable_limit(const model::Node& node) {
  std::optional<std::int64_t> least;
  for (const auto& [name, amount] : node.allocatable) {
    if (name.view().starts_with(kAttachLimitPrefix) && (!least || amount.units() < *least))
      least = amount.units();
  }
  return least;
}

const model::CSINode::Driver* find_driver(const model::CSINode* node, const Symbol& driver) {
  if (node == nullptr) return nullptr;
  const auto found = std::ranges::find(node->drivers, driver, &model::CSINode::Driver::name);
  return found == node->drivers.end() ? nullptr : &*found;
}

}  // namespace stowage::plugins::volumes
