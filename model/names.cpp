#include "model/names.h"

#include <fmt/core.h>

#include <array>

namespace stowage::model {
namespace {

// Upstream's alphabet for made-up names: without vowels, no word can appear.
constexpr std::string_view kNameAlphabet = "bcdfghjklmnpqrstvwxz2456789";
constexpr std::size_t kSuffixLength = 5;
constexpr std::uint64_t kSuffixCount = 27 * 27 * 27 * 27 * 27;

}  // namespace

Symbol generate_name(std::string_view prefix, std::uint64_t serial, std::uint64_t salt) {
  // From the whole prefix, so that two which differ only past the cut still give different names.
  std::uint64_t start = salt * 0x9e3779b97f4a7c15;
  for (const char letter : prefix) start = (start ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  // A stride that 3 does not divide visits every suffix before it repeats one.
  constexpr std::uint64_t kStride = 8'868'113;
  static_assert(kStride % 3 != 0);
  std::uint64_t suffix = (start % kSuffixCount + serial % kSuffixCount * kStride) % kSuffixCount;

  std::array<char, kLongestNamePrefix + kSuffixLength> name{};
  std::size_t size = prefix.copy(name.data(), kLongestNamePrefix);
  for (std::size_t i = 0; i < kSuffixLength; ++i, suffix /= kNameAlphabet.size()) {
    name[size++] = kNameAlphabet[suffix % kNameAlphabet.size()];
  }
  return Symbol(std::string_view(name.data(), size));
}

std::string template_hash(std::uint64_t template_digest) {
  std::string text = std::to_string(static_cast<std::uint32_t>(template_digest ^ (template_digest >> 32)));
  for (char& digit : text) digit = kNameAlphabet[static_cast<std::size_t>(digit) % kNameAlphabet.size()];
  return text;
}

std::string_view api_group(std::string_view api_version) {
  const std::size_t slash = api_version.find('/');
  return slash == std::string_view::npos ? "" : api_version.substr(0, slash);
}

std::string made_up_uid(const Object& object) {
  const auto kind = static_cast<std::uint64_t>(object.kind);
  const std::uint64_t high = object.ns.hash() * 31 + kind;
  const std::uint64_t low = object.name.hash();
  return fmt::format("{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", (high ^ low) >> 32, (high >> 16) & 0xffff,
                     high & 0xffff, low >> 48, low & 0xffff'ffff'ffff);
}

}  // namespace stowage::model
