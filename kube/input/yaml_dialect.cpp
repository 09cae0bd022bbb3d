#include "kube/input/yaml_dialect.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <utf8.h>

#include <iterator>
#include <utility>
#include <vector>

#include "kube/input/source.h"

namespace stowage::kube {
namespace {

// U+FDD0 and U+FDD1 are noncharacters, which Unicode sets aside for a program's internal use.
constexpr std::string_view kMarkPrefix = "\xef\xb7";
constexpr const char* kBackslashMark = "\xef\xb7\x90";  // Stands for the backslash of `\'`.
constexpr const char* kColonMark = "\xef\xb7\x91";      // Stands for the colon of `a:]`, `a:}` or `a:,`.

std::vector<std::pair<std::string, std::string>> fixed_replacements() {
  std::vector<std::pair<std::string, std::string>> replacements = {
      {"\n---#", "\n--- #"},
      {'\n' + std::string(kByteOrderMark), "\n"},  // Joining files leaves these at the start of a line.
      {"\ufffe", "?"},
      {"\uffff", "?"},
      {kBackslashMark, "?"},
      {kColonMark, "?"}};
  constexpr int kNextLine = 0x85;
  for (int control = 0x80; control < 0xa0; ++control) {
    if (control != kNextLine) replacements.emplace_back(std::string{'\xc2', static_cast<char>(control)}, "?");
  }
  return replacements;
}

bool is_one_of(char character, std::string_view set) { return set.find(character) != std::string_view::npos; }

// After anything else, a colon is the one that follows a key, as in `{"a":}`.
bool may_end_in_plain_scalar(std::string_view text) {
  const std::size_t last = text.find_last_not_of(' ');
  return last != std::string_view::npos && !is_one_of(text[last], "\"'\t\r\n,[]{}");
}

std::string with_marks(std::string_view text) {
  std::string marked;
  marked.reserve(text.size());
  bool is_escaped = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char next = at + 1 < text.size() ? text[at + 1] : '\n';
    if (text[at] == '\\' && !is_escaped && next == '\'') {
      marked += kBackslashMark;
    } else if (text[at] == ':' && is_one_of(next, ",]}") && may_end_in_plain_scalar(text.substr(0, at))) {
      marked += kColonMark;
    } else {
      marked += text[at];
    }
    is_escaped = text[at] == '\\' && !is_escaped;
  }
  return marked;
}

}  // namespace

std::size_t rewritable_size(std::string_view text) {
  // Nothing that is rewritten has a letter, a digit or a line break other than at its start.
  for (std::size_t at = text.size(); at-- > 1;) {
    if (absl::ascii_isalnum(text[at]) || text[at] == '\n') return at;
  }
  // Text without any of those is cut before its last UTF-8 character.
  for (std::size_t at = text.size(); at-- > 1;) {
    if ((text[at] & 0xc0) != 0x80) return at;
  }
  return text.size();
}

std::string rewrite_for_libyaml(std::string_view text) {
  static const auto kReplacements = fixed_replacements();
  std::string valid;
  valid.reserve(text.size());
  utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid), '?');
  absl::StrReplaceAll(kReplacements, &valid);
  return with_marks(valid);
}

bool has_dialect_marks(std::string_view text) { return text.find(kMarkPrefix) != std::string_view::npos; }

std::string without_dialect_marks(std::string_view scalar, bool is_double_quoted) {
  return absl::StrReplaceAll({scalar.data(), scalar.size()},
                             {{kBackslashMark, is_double_quoted ? "" : "\\"}, {kColonMark, ":"}});
}

}  // namespace stowage::kube
