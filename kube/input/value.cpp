#include "kube/input/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <functional>

#include "kube/input/causes.h"
#include "kube/json/escape.h"

namespace stowage::kube {
namespace {

// The offset of the token with this ordinal. Every token but ',' and ':' is on the tape.
std::size_t find_json_token(std::string_view text, std::size_t ordinal) {
  constexpr std::string_view kBetween = " \t\r\n,:";
  std::size_t at = text.find_first_not_of(kBetween);
  for (; ordinal > 0 && at < text.size(); --ordinal) {
    if (text[at] == '"') {
      for (++at; text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
      ++at;
    } else {
      at = std::max(at + 1, text.find_first_of(" \t\r\n,[]{}", at));
    }
    at = text.find_first_not_of(kBetween, at);
  }
  return std::min(at, text.size());
}

}  // namespace

Value::Type Value::type() const {
  if (is_string()) return Type::string;
  if (is_object()) return Type::object;
  if (is_array()) return Type::array;
  if (is_number()) return Type::number;
  return is_bool() ? Type::boolean : Type::null;
}

bool Value::boolean(bool fallback) const {
  if (is_null()) return fallback;
  if (!is_bool()) fail_type(Type::boolean);
  return tag() == 't';
}

std::int64_t Value::integer(std::int64_t fallback) const {
  if (is_null()) return fallback;
  if (tag() == 'l') return static_cast<std::int64_t>(tape_->words[index_ + 1]);
  const double value = number();
  if (value != std::trunc(value)) fail(json() + " is not a whole number");
  if (std::abs(value) >= 0x1p63) fail(json() + " does not fit in 64 bits");
  return static_cast<std::int64_t>(value);
}

std::int32_t Value::int32(std::int32_t fallback) const {
  const std::int64_t value = integer(fallback);
  if (value != static_cast<std::int32_t>(value)) fail(json() + " does not fit in 32 bits");
  return static_cast<std::int32_t>(value);
}

double Value::number(double fallback) const {
  if (is_null()) return fallback;
  if (!is_number()) fail_type(Type::number);
  const std::uint64_t bits = tape_->words[index_ + 1];
  if (tag() == 'd') return std::bit_cast<double>(bits);
  return tag() == 'u' ? static_cast<double>(bits) : static_cast<double>(static_cast<std::int64_t>(bits));
}

Value Value::required(std::string_view key) const {
  const Value found = (*this)[key];
  if (found.is_null()) fail_at(key, "is required");
  return found;
}

std::size_t Value::count_children() const {
  std::size_t count = 0;
  if (is_object()) {
    for ([[maybe_unused]] const Member member : members()) ++count;
  } else {
    for ([[maybe_unused]] const Value item : items()) ++count;
  }
  return count;
}

std::string Value::json() const {
  std::string text;
  append_json(text);
  return text;
}

void Value::append_json(std::string& text) const {
  if (is_string()) return append_json_string(text, unchecked_string());
  if (is_object() || is_array()) {
    text += tag();
    if (is_object()) {
      for (const Member& member : distinct_members()) {
        append_json_string(text, member.key);
        text += ':';
        member.value.append_json(text);
        text += ',';
      }
    } else {
      for (const Value item : items()) {
        item.append_json(text);
        text += ',';
      }
    }
    if (text.back() == ',') text.pop_back();
    text += is_object() ? '}' : ']';
  } else if (tag() == 'd') {
    text += fmt::format("{}", number());
  } else if (is_number()) {
    text += tag() == 'l' ? std::to_string(integer()) : std::to_string(tape_->words[index_ + 1]);
  } else {
    text += is_null() ? "null" : tag() == 't' ? "true" : "false";
  }
}

// The tape's tags give the structure. simdjson stores the strings one after another, each with its length.
void Value::write_fingerprint(std::string& bytes, std::span<const Value> ignored) const {
  if (is_null()) return bytes.clear();
  const std::uint64_t* word = tape_->words + index_;
  const std::uint64_t* const end = tape_->words + after();
  const std::uint64_t* first_string = nullptr;
  const std::uint64_t* last_string = nullptr;
  bytes.resize(static_cast<std::size_t>(end - word) * sizeof *word);
  char* out = bytes.data();
  for (; word != end; ++word) {
    const char tag = *out++ = static_cast<char>(*word >> 56);
    if (tag == '"') {
      last_string = word;
      if (first_string == nullptr) first_string = word;
    } else if (tag == 'l' || tag == 'u' || tag == 'd') {
      std::memcpy(out, ++word, sizeof *word);
      out += sizeof *word;
    }
  }
  bytes.resize(static_cast<std::size_t>(out - bytes.data()));
  if (first_string == nullptr) return;

  const auto text_at = [&](const std::uint64_t* at) {
    return Value(tape_, static_cast<std::uint32_t>(at - tape_->words)).unchecked_string();
  };
  const char* from = text_at(first_string).data() - sizeof(std::uint32_t);
  for (const Value string : ignored) {
    const std::string_view text = string.unchecked_string();
    assert(string.is_string() && text.data() > from);
    bytes.append(from, static_cast<std::size_t>(text.data() - sizeof(std::uint32_t) - from));
    bytes.append(sizeof(std::uint32_t), '\xff');  // No string has this length.
    from = text.data() + text.size();
  }
  const std::string_view last = text_at(last_string);
  bytes.append(from, static_cast<std::size_t>(last.data() + last.size() - from));
}

bool Value::may_repeat_keys() const {
  constexpr std::size_t kMostCompared = 32;
  if (size() < 2) return false;
  if (size() > kMostCompared) return true;
  std::uint64_t lengths_seen = 0;
  for (const Member member : members()) {
    const std::uint64_t length = std::uint64_t{1} << member.key.size() % 64;
    if ((lengths_seen & length) != 0) {
      for (auto earlier = members(); (*earlier).value.index_ != member.value.index_; ++earlier) {
        if ((*earlier).key == member.key) return true;
      }
    }
    lengths_seen |= length;
  }
  return false;
}

std::vector<Member> Value::distinct_members() const {
  std::vector<Member> all;
  all.reserve(size());
  for (const Member member : members()) all.push_back(member);
  const auto by_key = [](const Member& a, const Member& b) { return a.key < b.key; };
  if (std::adjacent_find(all.begin(), all.end(), std::not_fn(by_key)) == all.end()) return all;

  std::reverse(all.begin(), all.end());
  std::stable_sort(all.begin(), all.end(), by_key);
  all.erase(std::unique(all.begin(), all.end(), std::not_fn(by_key)), all.end());
  std::sort(all.begin(), all.end(),
            [](const Member& a, const Member& b) { return a.value.index_ < b.value.index_; });
  return all;
}

std::string Value::path() const {
  std::string path;
  if (tape_ == nullptr) return path;
  for (Value parent(*tape_); parent.index_ != index_;) {
    if (parent.is_object()) {
      auto member = parent.members();
      while ((*member).value.after() <= index_) ++member;
      constexpr std::size_t kLongestKey = 320;  // No valid one is longer.
      path += path.empty() ? "" : ".";
      path += (*member).key.size() > kLongestKey ? quote((*member).key) : (*member).key;
      parent = (*member).value;
    } else {
      auto item = parent.items();
      std::size_t position = 0;
      for (; (*item).after() <= index_; ++item) ++position;
      path += fmt::format("[{}]", position);
      parent = *item;
    }
  }
  return path;
}

Origin Value::origin() const {
  if (tape_ == nullptr) return {};
  Origin origin{std::string(tape_->file), tape_->first_line};
  if (origin.line == 0) return origin;
  std::size_t ordinal = 0;
  for (std::uint32_t index = 1; index < index_; index += Value(tape_, index).is_number() ? 2 : 1) ++ordinal;
  const std::string_view before = tape_->text.substr(0, find_json_token(tape_->text, ordinal));
  origin.line += static_cast<std::uint64_t>(std::count(before.begin(), before.end(), '\n'));
  return origin;
}

void Value::fail(std::string problem) const {
  if (is_string() && unchecked_string().find("{{") != std::string_view::npos) {
    problem = fmt::format("{}; {}", problem, cause::kHelmTemplate);
  }
  throw InputError(origin(), {}, path(), std::move(problem));
}

void Value::fail_at(std::string_view key, std::string problem) const {
  std::string field = path();
  field += field.empty() ? "" : ".";
  throw InputError(origin(), {}, field.append(key), std::move(problem));
}

void Value::fail_type(Type wanted) const {
  constexpr std::array<std::string_view, 6> kNames = {"null",     "true or false", "a number",
                                                      "a string", "a list",        "a mapping"};
  const auto name = [&](Type type) { return kNames[static_cast<std::size_t>(type)]; };
  // The value is left out: text where a mapping belongs could be anything, a secret included.
  const bool needs_quotes = wanted == Type::string && (is_bool() || is_number());
  fail(fmt::format("must be {}, not {}{}", name(wanted), name(type()),
                   needs_quotes ? "; put it in quotes" : ""));
}

}  // namespace stowage::kube
