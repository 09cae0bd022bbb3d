#include "cel/semver.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace stowage::cel {
namespace {

struct BadVersion {
  std::string problem;
};

bool is_all_digits(const std::string& text) {
  return std::all_of(text.begin(), text.end(), absl::ascii_isdigit);
}

void require_word(const std::string& text, std::string_view part) {
  if (!std::all_of(text.begin(), text.end(), [](char c) { return absl::ascii_isalnum(c) || c == '-'; }))
    throw BadVersion{fmt::format("Invalid character(s) found in {} \"{}\"", part, text)};
}

std::uint64_t parse_version_number(const std::string& digits, std::string_view part) {
  if (digits.size() > 1 && digits[0] == '0')
    throw BadVersion{fmt::format("{} must not contain leading zeroes \"{}\"", part, digits)};
  std::uint64_t number = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec == std::errc{}) return number;
  throw BadVersion{fmt::format("strconv.ParseUint: parsing \"{}\": {}", digits,
                               digits.empty() ? "invalid syntax" : "value out of range")};
}

// Cuts `text` at the first `mark`, and returns the dotted identifiers that followed it.
std::vector<std::string> cut_identifiers(std::string& text, char mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string::npos) return {};
  std::vector<std::string> identifiers = absl::StrSplit(text.substr(at + 1), '.');
  text.resize(at);
  return identifiers;
}

Semver::Identifier parse_pre_release(const std::string& text) {
  if (text.empty()) throw BadVersion{"Prerelease is empty"};
  if (is_all_digits(text)) return parse_version_number(text, "Numeric PreRelease version");
  require_word(text, "prerelease");
  return text;
}

Semver parse_version(const std::string& text) {
  if (text.empty()) throw BadVersion{"Version string empty"};
  std::vector<std::string> parts = absl::StrSplit(text, absl::MaxSplits('.', 2));
  if (parts.size() != 3) throw BadVersion{"No Major.Minor.Patch elements found"};
  const std::vector<std::string> build = cut_identifiers(parts[2], '+');
  const std::vector<std::string> pre_release = cut_identifiers(parts[2], '-');

  constexpr std::array<std::string_view, 3> kInSentence = {"major", "minor", "patch"};
  constexpr std::array<std::string_view, 3> kAtStart = {"Major number", "Minor number", "Patch number"};
  Semver version;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (!is_all_digits(parts[i]))
      throw BadVersion{
          fmt::format("Invalid character(s) found in {} number \"{}\"", kInSentence[i], parts[i])};
    version.numbers[i] = parse_version_number(parts[i], kAtStart[i]);
  }
  for (const std::string& identifier : pre_release)
    version.pre_release.push_back(parse_pre_release(identifier));
  for (const std::string& identifier : build) {
    if (identifier.empty()) throw BadVersion{"Build meta data is empty"};
    require_word(identifier, "build meta data");
  }
  return version;
}

}  // namespace

std::variant<Semver, std::string> Semver::parse(std::string_view text) {
  try {
    return parse_version(std::string(text));
  } catch (BadVersion& bad) {
    return std::move(bad.problem);
  }
}

std::variant<Semver, std::string> Semver::parse_leniently(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  std::vector<std::string> parts = absl::StrSplit(std::string(text), absl::MaxSplits('.', 2));
  for (std::string& part : parts) {
    if (part.size() <= 1) continue;
    part.erase(0, part.find_first_not_of('0'));
    if (part.empty() || !absl::ascii_isdigit(part[0])) part.insert(0, "0");
  }
  if (parts.size() < 3 && parts.back().find_first_of("+-") != std::string::npos)
    return "short version cannot contain PreRelease/Build meta data";
  parts.resize(3, "0");
  return parse(absl::StrJoin(parts, "."));
}

std::strong_ordering Semver::operator<=>(const Semver& other) const {
  if (numbers != other.numbers) return numbers <=> other.numbers;
  // A release follows all its pre-releases.
  if (pre_release.empty() || other.pre_release.empty())
    return pre_release.empty() <=> other.pre_release.empty();
  return pre_release <=> other.pre_release;
}

}  // namespace stowage::cel
