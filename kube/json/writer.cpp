#include "kube/json/writer.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <charconv>
#include <cmath>
#include <utility>

#include "kube/json/escape.h"

namespace stowage::kube {
namespace {

constexpr std::size_t kSinkBytes = std::size_t{64} << 10;

// Whether every YAML reader takes this for a string without quotes. YAML 1.1 reads `no` as false.
bool is_plain_yaml_string(std::string_view text) {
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

void start_line(std::string& text, std::size_t depth) {
  text += '\n';
  text.append(2 * depth, ' ');
}

}  // namespace

JsonWriter::JsonWriter(Options options) : format_(options.format), sink_(std::move(options.sink)) {
  const bool is_list = options.root == Root::list;
  levels_.push_back({.is_list = is_list, .one_line = options.layout == Layout::one_line});
  if (format_ != Format::yaml) text_ += is_list ? '[' : '{';
}

std::string JsonWriter::str() const {
  assert(levels_.size() == 1 && !sink_);
  std::string text;
  text.reserve(text_.size() + 2);
  append_end(text.append(text_), levels_.front(), 0);
  return text;
}

void JsonWriter::finish() {
  assert(levels_.size() == 1 && sink_);
  append_end(text_, levels_.front(), 0);
  sink_(text_ += '\n');
}

JsonWriter& JsonWriter::add_all(Value object, std::initializer_list<std::string_view> except) {
  for (const auto [name, content] : object.members()) {
    if (std::ranges::find(except, name) == except.end()) key(name).value(content);
  }
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  assert(!levels_.back().is_list);
  start_member();
  append_string(name);
  text_ += ':';
  return *this;
}

JsonWriter& JsonWriter::open(bool is_list, Layout layout) {
  if (format_ != Format::yaml) {
    start_value();
    text_ += is_list ? '[' : '{';
  } else if (levels_.back().is_list) {
    start_member();
  }
  levels_.push_back({.is_list = is_list, .one_line = layout == Layout::one_line || levels_.back().one_line});
  return *this;
}

JsonWriter& JsonWriter::close() {
  assert(levels_.size() > 1);
  append_end(text_, levels_.back(), levels_.size() - 1);
  levels_.pop_back();
  if (text_.size() >= kSinkBytes && sink_) {
    sink_(text_);
    text_.clear();
  }
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  start_value();
  append_string(text);
  return *this;
}

// Without an exponent, which YAML 1.1 reads as a string unless there is a point too.
JsonWriter& JsonWriter::value(double number) {
  if (!std::isfinite(number)) return value(nullptr);
  std::string digits = fmt::format("{:.9f}", number);
  while (digits.ends_with('0') && !digits.ends_with(".0")) digits.pop_back();
  return value(RawJson{digits});
}

JsonWriter& JsonWriter::value(RawJson json) {
  start_value();
  text_ += json.text;
  return *this;
}

JsonWriter& JsonWriter::value(Value parsed) {
  start_value();
  parsed.append_json(text_);
  return *this;
}

JsonWriter& JsonWriter::value(const JsonWriter& inner) {
  assert(inner.levels_.size() == 1 && inner.format_ != Format::yaml && !inner.sink_);
  value(RawJson{inner.text_});
  inner.append_end(text_, inner.levels_.front(), 0);
  return *this;
}

JsonWriter& JsonWriter::integer(std::int64_t number) {
  std::array<char, 20> digits;
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
  return value(RawJson{{digits.data(), end}});
}

// Writes what stands between one member or item and the next.
void JsonWriter::start_member() {
  Level& level = levels_.back();
  const bool is_first = std::exchange(level.empty, false);
  if (format_ == Format::yaml) return start_yaml_member(is_first);
  if (!is_first) text_ += ',';
  if (format_ != Format::indented) return;
  if (!level.one_line) {
    start_line(text_, levels_.size());
  } else if (!is_first) {
    text_ += ' ';
  }
}

void JsonWriter::start_yaml_member(bool is_first) {
  const bool follows_dash = is_first && levels_.size() > 1 && levels_[levels_.size() - 2].is_list;
  if (follows_dash) {
    text_ += ' ';
  } else if (!is_first || levels_.size() > 1) {
    start_line(text_, levels_.size() - 1);
  }
  if (levels_.back().is_list) text_ += '-';
}

void JsonWriter::start_value() {
  const bool in_list = levels_.back().is_list;
  if (in_list) start_member();
  if (format_ == Format::yaml || (format_ == Format::indented && !in_list)) text_ += ' ';
}

void JsonWriter::append_string(std::string_view text) {
  if (format_ == Format::yaml && is_plain_yaml_string(text)) {
    text_ += text;
  } else {
    append_json_string(text_, text);
  }
}

void JsonWriter::append_end(std::string& text, Level level, std::size_t depth) const {
  if (format_ == Format::yaml) {
    if (level.empty) text += level.is_list ? " []" : " {}";
    return;
  }
  if (format_ == Format::indented && !level.empty && !level.one_line) start_line(text, depth);
  text += level.is_list ? ']' : '}';
}

}  // namespace stowage::kube
