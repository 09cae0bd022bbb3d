#include "frontends/cli/output/document_writer.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace stowage::cli {
namespace {

bool needs_no_escape(char character) {
  return character >= ' ' && character <= '~' && character != '"' && character != '\\';
}

// Whether every YAML reader takes this for a string without quotes. YAML 1.1 reads `no` as false.
bool is_plain_scalar(std::string_view text) {
  const auto is_word = [](char character) {
    return absl::ascii_isalnum(character) || character == '-' || character == '.' || character == '/' ||
           character == '_';
  };
  if (text.empty() || !absl::ascii_isalpha(text[0]) || !std::ranges::all_of(text, is_word)) return false;
  if (text.size() > 5) return true;
  constexpr std::array<std::string_view, 9> kKeywords = {"y",   "n",    "yes",   "no",  "on",
                                                         "off", "true", "false", "null"};
  return std::ranges::find(kKeywords, absl::AsciiStrToLower(std::string(text))) == kKeywords.end();
}

// Of a sequence of up to three bytes.
unsigned code_point(std::string_view sequence) {
  unsigned code = static_cast<unsigned char>(sequence[0]);
  if (sequence.size() > 1) code &= 0xffU >> (sequence.size() + 1);
  for (const char byte : sequence.substr(1)) code = code << 6 | (byte & 0x3f);
  return code;
}

// JSON's escapes, which YAML's double quotes share.
void write_escaped(Output& out, std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    const std::string_view sequence = text.substr(0, std::max<std::size_t>(length, 1));
    if (length == 0) {
      out << "\\ufffd";
    } else if (sequence == "\"" || sequence == "\\") {
      out << '\\' << sequence;
    } else if (length == 4 || needs_no_escape(sequence[0])) {
      out << sequence;
    } else {
      out.print("\\u{:04x}", code_point(sequence));
    }
    text.remove_prefix(sequence.size());
  }
}

}  // namespace

DocumentWriter::DocumentWriter(Syntax syntax, Layout layout) : yaml_(syntax == Syntax::yaml) {
  levels_.push_back({.one_line = layout == Layout::one_line});
  if (!yaml_) out_ << '{';
}

void DocumentWriter::finish() {
  close();
  out_ << '\n';
  out_.flush();
}

DocumentWriter& DocumentWriter::key(std::string_view name) {
  start_member();
  string(name);
  out_ << ':';
  return *this;
}

void DocumentWriter::open(bool is_list, Layout layout) {
  if (!yaml_) {
    start_value();
    out_ << (is_list ? '[' : '{');
  } else if (levels_.back().is_list) {
    start_member();
  }
  levels_.push_back({.is_list = is_list, .one_line = layout == Layout::one_line || levels_.back().one_line});
}

void DocumentWriter::close() {
  const Level level = levels_.back();
  levels_.pop_back();
  if (yaml_) {
    if (level.empty) out_ << (level.is_list ? " []" : " {}");
    return;
  }
  if (!level.empty && !level.one_line) {
    out_ << '\n';
    out_.pad(2 * levels_.size());
  }
  out_ << (level.is_list ? ']' : '}');
}

void DocumentWriter::start_member() {
  Level& level = levels_.back();
  const bool first = std::exchange(level.empty, false);
  if (!yaml_) {
    if (!first) out_ << (level.one_line ? ", " : ",");
    if (level.one_line) return;
    out_ << '\n';
    out_.pad(2 * levels_.size());
    return;
  }
  const bool follows_dash = first && levels_.size() > 1 && levels_[levels_.size() - 2].is_list;
  if (follows_dash) {
    out_ << ' ';
  } else if (!first || levels_.size() > 1) {
    out_ << '\n';
    out_.pad(2 * (levels_.size() - 1));
  }
  if (level.is_list) out_ << '-';
}

void DocumentWriter::start_value() {
  const bool in_list = levels_.back().is_list;
  if (in_list) start_member();
  if (!in_list || yaml_) out_ << ' ';
}

void DocumentWriter::value(std::string_view text) {
  start_value();
  string(text);
}

// Without an exponent, which YAML 1.1 reads as a string unless there is a point too.
void DocumentWriter::value(double number) { literal(fmt::format("{:.9f}", number)); }

void DocumentWriter::literal(std::string_view text) {
  start_value();
  out_ << text;
}

void DocumentWriter::integer(std::int64_t number) {
  std::array<char, 20> digits;
  literal({digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr});
}

void DocumentWriter::string(std::string_view text) {
  if (yaml_ && is_plain_scalar(text)) {
    out_ << text;
    return;
  }
  out_ << '"';
  if (std::ranges::all_of(text, needs_no_escape)) {
    out_ << text;
  } else {
    write_escaped(out_, text);
  }
  out_ << '"';
}

}  // namespace stowage::cli
