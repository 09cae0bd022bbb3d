#include "kube/input/block_yaml.h"

#include <algorithm>
#include <array>
#include <cassert>

#include "kube/input/limits.h"
#include "kube/input/yaml_scalar.h"
#include "kube/json/escape.h"

namespace stowage::kube {
namespace {

constexpr std::size_t kNoColon = std::string_view::npos;

// The bytes that the scan of a line passes without a second look.
constexpr std::array<bool, 256> kIsOrdinaryByte = [] {
  std::array<bool, 256> table{};
  for (std::size_t byte = ' '; byte <= '~'; ++byte) table[byte] = byte != ':' && byte != '#';
  return table;
}();

// What is left to read of one line.
struct YamlLine {
  int column = -1;               // Where `text` starts. After the last line it is -1.
  std::string_view text;         // Without the indentation and the line break.
  std::size_t colon = kNoColon;  // The first in `text` that a space or the line's end follows.
  bool has_more_colons = false;  // Of that kind.
  bool has_comment = false;      // Unless it is in quotes or in a literal block.

  bool starts_item() const { return text.starts_with("- "); }
  // Whether it can be a plain scalar, or a line of one.
  bool is_plain_text() const {
    return colon == kNoColon && !has_comment && !text.empty() && text.back() != ' ';
  }
};

bool can_start_plain_scalar(std::string_view text) {
  switch (text[0]) {
    case '-':
      return text.size() > 1 && text[1] != ' ';
    // clang-format off
    case '?': case ':': case ',': case '[': case ']': case '{': case '}': case '#': case '&': case '*':
    case '!': case '|': case '>': case '\'': case '"': case '%': case '@': case '`': case ' ':
      // clang-format on
      return false;
    default:
      return true;
  }
}

// A recursive descent over lines. Each write function returns false for what it does not handle, and
// otherwise leaves `line_` at the first line that it did not take.
class BlockItemConverter {
 public:
  BlockItemConverter(std::string_view text, std::string& json) : text_(text), json_(json) {}

  std::optional<TextExtent> convert() {
    if (!read_line() || !line_.starts_item()) return std::nullopt;
    written_line_ = line_number_;
    const int column = line_.column;
    skip_dash();
    if (!write_mapping(1) || !has_left(column)) return std::nullopt;
    return TextExtent{line_start_, line_number_ - 1};
  }

 private:
  // Fails on a tab, a control character or one above ASCII.
  bool read_line() {
    line_start_ = next_line_;
    ++line_number_;
    line_ = {};
    if (line_start_ == text_.size()) return true;
    const char* const first = text_.data() + line_start_;
    const char* start = first;
    while (*start == ' ') ++start;
    const char* at = start;
    for (;; ++at) {
      while (kIsOrdinaryByte[static_cast<unsigned char>(*at)]) ++at;
      if (*at == '#') {
        line_.has_comment |= at == start || at[-1] == ' ';
      } else if (*at != ':') {
        break;
      } else if (at[1] == ' ' || at[1] == '\n' || at[1] == '\r') {
        line_.has_more_colons = line_.colon != kNoColon;
        if (!line_.has_more_colons) line_.colon = static_cast<std::size_t>(at - start);
      }
    }
    line_.column = static_cast<int>(start - first);
    line_.text = {start, at};
    if (*at == '\r') ++at;
    next_line_ = static_cast<std::size_t>(at + 1 - text_.data());
    return *at == '\n';
  }

  // Whether the line is surely outside a node that this column holds. Blank lines and comments do not tell.
  bool has_left(int column) const {
    return line_.column < 0 || (line_.column <= column && !line_.text.empty() && line_.text[0] != '#');
  }

  void skip_dash() {
    line_.column += 2;
    line_.text.remove_prefix(2);
    if (line_.colon != kNoColon) line_.colon -= 2;
  }

  void start_value() {
    for (; written_line_ < line_number_; ++written_line_) json_ += '\n';
  }

  bool write_mapping(int depth) {
    if (depth > kMaxNesting) return false;
    const int column = line_.column;
    start_value();
    json_ += '{';
    do {
      if (!write_key() || !write_member_value(column, depth) || !has_left(column)) return false;
      json_ += ',';
    } while (line_.column == column && !line_.starts_item());
    json_.back() = '}';
    return true;
  }

  bool write_sequence(int depth) {
    if (depth > kMaxNesting) return false;
    const int column = line_.column;
    start_value();
    json_ += '[';
    do {
      skip_dash();
      if (line_.text.empty()) return false;
      const bool is_mapping = line_.colon != kNoColon && can_start_plain_scalar(line_.text);
      if (!(is_mapping ? write_mapping(depth + 1) : write_scalar(column, depth + 1))) return false;
      if (!has_left(column)) return false;
      json_ += ',';
    } while (line_.column == column && line_.starts_item());
    json_.back() = ']';
    return true;
  }

  // Leaves the rest of the line in `line_`.
  bool write_key() {
    constexpr std::size_t kLongestKey = 1000;  // YAML ends a key without `?` at 1024 characters.
    if (line_.colon == 0 || line_.colon > kLongestKey) return false;
    const std::string_view key = line_.text.substr(0, line_.colon);
    if (!can_start_plain_scalar(key) || key.back() == ' ' || key == "<<") return false;
    if (line_.has_comment && key.find(" #") != std::string_view::npos) return false;
    start_value();
    const std::size_t start = json_.size();
    append_plain_scalar(json_, key);
    json_ += ':';
    line_.text.remove_prefix(std::min(line_.colon + 2, line_.text.size()));
    line_.colon = line_.has_more_colons ? 0 : kNoColon;  // From here on, only whether there is one matters.
    return json_[start] == '"';
  }

  bool write_member_value(int column, int depth) {
    if (!line_.text.empty()) return write_scalar(column, depth + 1);
    if (!read_line()) return false;
    if (line_.column >= column && line_.starts_item()) return write_sequence(depth + 1);
    if (line_.column > column) return write_mapping(depth + 1);
    json_ += "null";
    return true;
  }

  // `column` is that of the key or the dash.
  bool write_scalar(int column, int depth) {
    start_value();
    const std::string_view text = line_.text;
    if (can_start_plain_scalar(text)) return write_plain(column);
    if (text[0] == '"') return write_double_quoted();
    if (text[0] == '\'') return write_single_quoted(column);
    if (text == "|" || text == "|-") return write_literal(column, text == "|");
    json_ += text;
    return (text == "{}" || text == "[]") && depth <= kMaxNesting && read_line();
  }

  bool write_plain(int column) {
    std::string_view text = line_.text;
    if (!line_.is_plain_text() || !read_line()) return false;
    if (line_.column > column) {
      scalar_ = text;
      while (line_.column > column) {
        scalar_.append(1, ' ').append(line_.text);
        if (!line_.is_plain_text() || !read_line()) return false;
      }
      text = scalar_;
    }
    append_plain_scalar(json_, text);
    return true;
  }

  // On one line and with only these escapes, it is a JSON string as it stands.
  bool write_double_quoted() {
    const std::string_view text = line_.text;
    std::size_t at = 1;
    for (; at + 1 < text.size() && text[at] != '"'; ++at) {
      if (text[at] == '\\' && std::string_view("\"\\nrt").find(text[++at]) == std::string_view::npos)
        return false;
    }
    json_ += text;
    return at + 1 == text.size() && text[at] == '"' && read_line();
  }

  bool write_single_quoted(int column) {
    scalar_.clear();
    for (std::string_view text = line_.text.substr(1);; text = line_.text) {
      for (std::size_t quote = 0; (quote = text.find('\'')) != std::string_view::npos;) {
        scalar_ += text.substr(0, quote);
        if (quote + 1 == text.size()) {
          append_json_string(json_, scalar_);
          return read_line();
        }
        if (text[quote + 1] != '\'') return false;
        scalar_ += '\'';
        text.remove_prefix(quote + 2);
      }
      if (text.ends_with(' ') || !read_line() || line_.column <= column || line_.text.empty()) return false;
      scalar_.append(text) += ' ';
    }
  }

  bool write_literal(int column, bool keeps_line_break) {
    if (!read_line() || line_.column <= column || line_.text.empty()) return false;
    const int indentation = line_.column;
    scalar_.clear();
    while (line_.column >= indentation || (line_.column >= 0 && line_.text.empty())) {
      if (line_.column > indentation)
        scalar_.append(static_cast<std::size_t>(line_.column - indentation), ' ');
      scalar_.append(line_.text) += '\n';
      if (!read_line()) return false;
    }
    scalar_.resize(scalar_.find_last_not_of('\n') + (keeps_line_break ? 2 : 1));
    append_json_string(json_, scalar_);
    return true;
  }

  std::string_view text_;
  std::string& json_;
  std::string scalar_;  // One that spans lines or has escapes.
  YamlLine line_;
  std::size_t line_start_ = 0;
  std::size_t next_line_ = 0;
  std::uint64_t line_number_ = 0;
  std::uint64_t written_line_ = 0;  // The line that the JSON has reached.
};

}  // namespace

std::optional<TextExtent> convert_block_item(std::string_view text, std::string& json) {
  assert(text.ends_with('\n'));
  const std::size_t start = json.size();
  const std::optional<TextExtent> extent = BlockItemConverter(text, json).convert();
  if (extent && json.size() - start <= kMaxObjectBytes) return extent;
  json.resize(start);
  return std::nullopt;
}

}  // namespace stowage::kube
