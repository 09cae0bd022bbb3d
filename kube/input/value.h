#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "kube/input/error.h"

namespace stowage::kube {

// A parsed document, in the layout that simdjson documents as its tape. Reading it here keeps
// simdjson's header out of every file but one.
struct Tape {
  const std::uint64_t* words = nullptr;
  const std::uint8_t* strings = nullptr;
  std::string_view text;  // As JSON, with each value on the line where it was written.
  std::string_view file;
  std::uint64_t first_line = 0;  // Zero if lines mean nothing.
};

struct Member;

// A read-only JSON or YAML value. It is cheap to copy, and valid while its Document lives.
//
// As in Kubernetes, null and absent are the same: both read as the fallback, or as empty.
// Any other wrong type throws an InputError that names the file, the line and the field.
class Value {
 public:
  enum class Type : std::uint8_t { null, boolean, number, string, array, object };
  template <class Element>
  class Range;

  Value() = default;
  explicit Value(const Tape& tape) : Value(&tape, 1) {}

  Type type() const;
  bool is_null() const { return tag() == 'n'; }
  bool is_bool() const { return tag() == 't' || tag() == 'f'; }
  bool is_number() const { return tag() == 'l' || tag() == 'u' || tag() == 'd'; }
  bool is_string() const { return tag() == '"'; }
  bool is_array() const { return tag() == '['; }
  bool is_object() const { return tag() == '{'; }
  explicit operator bool() const { return !is_null(); }

  std::string_view string(std::string_view fallback = {}) const {
    if (is_string()) return unchecked_string();
    if (!is_null()) fail_type(Type::string);
    return fallback;
  }
  bool boolean(bool fallback = false) const;
  std::int64_t integer(std::int64_t fallback = 0) const;
  std::int32_t int32(std::int32_t fallback = 0) const;
  double number(double fallback = 0) const;

  // Whether both stand at one place of one document.
  bool is(Value other) const { return tape_ == other.tape_ && index_ == other.index_ && tag_ == other.tag_; }

  // The member of an object; of several with this key, the last.
  Value operator[](std::string_view key) const;
  // The same, but it must be there and not null.
  Value required(std::string_view key) const;

  // for (const auto [key, value] : object.members()). Repeated keys are all visited.
  Range<Member> members() const;
  // Only the last of each key.
  std::vector<Member> distinct_members() const;
  // A quick test, which is sure only when it says no.
  bool may_repeat_keys() const;
  Range<Value> items() const;
  // The number of members or items.
  std::size_t size() const {
    constexpr std::size_t kSaturated = 0xffffff;
    const std::size_t stated = is_object() || is_array() ? word() >> 32 & kSaturated : kSaturated;
    return is_null() ? 0 : stated < kSaturated ? stated : count_children();
  }

  // Compact JSON.
  std::string json() const;
  void append_json(std::string& text) const;

  // Bytes that are equal only for equal values, made much faster than JSON. Strings in `ignored` count as
  // equal to any other string. They must lie inside this value, in the document's order.
  void write_fingerprint(std::string& bytes, std::span<const Value> ignored = {}) const;

  // These search the document, so they are for messages only. An absent value gives its parent's.
  std::string path() const;  // "spec.containers[0].image"
  Origin origin() const;
  [[noreturn]] void fail(std::string problem) const;
  // Blames a member, which need not be there.
  [[noreturn]] void fail_at(std::string_view key, std::string problem) const;

 private:
  Value(const Tape* tape, std::uint32_t index, bool present = true)
      : tape_(tape), index_(index), tag_(present ? static_cast<char>(tape->words[index] >> 56) : 'n') {}

  char tag() const { return tag_; }
  std::uint64_t word() const { return tape_->words[index_]; }
  // The index of what follows this value.
  std::uint32_t after() const {
    if (is_object() || is_array()) return static_cast<std::uint32_t>(word());
    return index_ + (is_number() ? 2 : 1);
  }
  std::string_view unchecked_string() const {
    const std::uint8_t* at = tape_->strings + static_cast<std::uint32_t>(word());
    std::uint32_t size = 0;
    std::memcpy(&size, at, sizeof size);
    return {reinterpret_cast<const char*>(at + sizeof size), size};
  }
  template <class Element>
  Range<Element> children(char open, Type type) const;
  std::size_t count_children() const;
  [[noreturn]] void fail_type(Type wanted) const;

  const Tape* tape_ = nullptr;
  std::uint32_t index_ = 0;
  char tag_ = 'n';
};

struct Member {
  std::string_view key;
  Value value;
};

// Its own iterator.
template <class Element>
class Value::Range {
 public:
  struct End {};
  Range begin() const { return *this; }
  End end() const { return {}; }
  bool operator==(End) const { return index_ == end_; }
  void operator++() { index_ = value().after(); }
  Element operator*() const {
    if constexpr (kKeyed) {
      return {Value(tape_, index_).unchecked_string(), value()};
    } else {
      return value();
    }
  }

 private:
  friend class Value;
  static constexpr bool kKeyed = std::is_same_v<Element, Member>;
  Range(const Tape* tape, std::uint32_t index, std::uint32_t end) : tape_(tape), index_(index), end_(end) {}
  Value value() const { return {tape_, index_ + (kKeyed ? 1 : 0)}; }

  const Tape* tape_;
  std::uint32_t index_;
  std::uint32_t end_;
};

template <class Element>
[[gnu::always_inline]] inline Value::Range<Element> Value::children(char open, Type type) const {
  if (tag() == open) return {tape_, index_ + 1, static_cast<std::uint32_t>(word()) - 1};
  if (!is_null()) fail_type(type);
  return {tape_, 0, 0};
}

inline Value::Range<Member> Value::members() const { return children<Member>('{', Type::object); }
inline Value::Range<Value> Value::items() const { return children<Value>('[', Type::array); }

// Inlined, the comparison with a literal key becomes a few instructions.
[[gnu::always_inline]] inline Value Value::operator[](std::string_view key) const {
  Value found(tape_, index_, false);
  for (const Member member : members()) {
    if (member.key.size() == key.size() &&
        std::char_traits<char>::compare(member.key.data(), key.data(), key.size()) == 0)
      found = member.value;
  }
  return found;
}

}  // namespace stowage::kube
