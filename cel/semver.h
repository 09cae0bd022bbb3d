#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace stowage::cel {

// A version of semver 2.0.0, without its build data, which no comparison reads.
struct Semver {
  using Identifier = std::variant<std::uint64_t, std::string>;  // Numbers sort before words.

  std::array<std::uint64_t, 3> numbers{};  // Major, minor, patch.
  std::vector<Identifier> pre_release;

  // The version, or Kubernetes' words for why the text is none.
  static std::variant<Semver, std::string> parse(std::string_view text);
  // The same, but it forgives a leading "v", leading zeros and missing parts.
  static std::variant<Semver, std::string> parse_leniently(std::string_view text);

  std::strong_ordering operator<=>(const Semver& other) const;
  bool operator==(const Semver&) const = default;
};

}  // namespace stowage::cel
