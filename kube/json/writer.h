#pragma once

#include <absl/container/inlined_vector.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "kube/input/value.h"
#include "model/symbol.h"

namespace stowage::kube {

// Text that is valid JSON already.
struct RawJson {
  std::string_view text;
};

// Writes one JSON document, or the same data as YAML. It starts inside the outermost map.
//
//   JsonWriter().add("kind", "Pod").add("metadata", JsonWriter().add("name", name)).str()
//
// A large document is better written in place, with key(), open_map(), open_list() and close().
class JsonWriter {
 public:
  enum class Format : std::uint8_t {
    compact,
    sparse,  // Compact, and add() and add_list() leave out what is empty, zero or false.
    indented,
    yaml,
  };
  // In the indented format, whether a map or a list gives each member a line.
  enum class Layout : std::uint8_t { lines, one_line };
  enum class Root : std::uint8_t { map, list };
  using Sink = std::function<void(std::string_view)>;

  struct Options {
    Format format = Format::compact;
    Root root = Root::map;
    Layout layout = Layout::lines;
    Sink sink = {};  // Gets the text in pieces, so that a million rows are never held. Call finish().
  };

  JsonWriter() : JsonWriter(Options{}) {}
  explicit JsonWriter(Options options);

  // The whole document, if there is no sink. Each inner map and list must be closed.
  std::string str() const;
  // Closes the outermost map, and gives the sink the rest of the text and a newline.
  void finish();
  bool empty() const { return levels_.front().empty; }

  // ---- Members of the open map. `content` is anything that value() takes.

  template <class T>
  JsonWriter& add(std::string_view name, const T& content) {
    return format_ == Format::sparse && is_empty(content) ? *this : key(name).value(content);
  }
  // As Go's `omitempty`: leaves out what is empty, zero or false.
  template <class T>
  JsonWriter& add_unless_empty(std::string_view name, const T& content) {
    return is_empty(content) ? *this : key(name).value(content);
  }
  // A list of what `convert` makes of each item, on one line.
  template <class Items, class Convert = std::identity>
  JsonWriter& add_list(std::string_view name, const Items& items, Convert convert = {}) {
    if (format_ == Format::sparse && std::empty(items)) return *this;
    key(name).open_list(Layout::one_line);
    for (const auto& item : items) value(std::invoke(convert, item));
    return close();
  }
  template <class Items, class Convert = std::identity>
  JsonWriter& add_list_unless_empty(std::string_view name, const Items& items, Convert convert = {}) {
    return std::empty(items) ? *this : add_list(name, items, convert);
  }
  // A table: a list with a map for each row, each on a line. `add_fields(row)` adds the members of one.
  template <class Rows, class AddFields>
  JsonWriter& add_rows(std::string_view name, const Rows& rows, AddFields add_fields) {
    if (format_ == Format::sparse && rows.size() == 0) return *this;
    return key(name).open_list().add_each(rows, add_fields).close();
  }
  // A map of any pairs of a key and a value.
  template <class Entries>
  JsonWriter& add_map(std::string_view name, const Entries& entries) {
    key(name).open_map();
    for (const auto& [entry_key, content] : entries) key(text_of(entry_key)).value(content);
    return close();
  }
  // Copies the members of an object, but for those with these keys.
  JsonWriter& add_all(Value object, std::initializer_list<std::string_view> except = {});

  // ---- Values, each after a key() or in the open list.

  JsonWriter& key(std::string_view name);
  JsonWriter& open_map(Layout layout = Layout::lines) { return open(false, layout); }
  JsonWriter& open_list(Layout layout = Layout::lines) { return open(true, layout); }
  JsonWriter& close();

  JsonWriter& value(std::string_view text);
  JsonWriter& value(const char* text) { return value(std::string_view(text)); }
  JsonWriter& value(const model::Symbol& text) { return value(text.view()); }
  template <std::integral Number>
  JsonWriter& value(Number number) {
    if constexpr (std::same_as<Number, bool>) {
      return value(RawJson{number ? "true" : "false"});
    } else {
      return integer(static_cast<std::int64_t>(number));
    }
  }
  JsonWriter& value(double number);  // With at most nine decimals.
  JsonWriter& value(std::nullptr_t) { return value(RawJson{"null"}); }
  JsonWriter& value(RawJson json);
  JsonWriter& value(Value parsed);
  JsonWriter& value(const JsonWriter& inner);  // In one of the JSON formats.
  template <class T>
  JsonWriter& value(const std::optional<T>& content) {
    return content ? value(*content) : value(nullptr);
  }
  // The rows of add_rows(), in the open list.
  template <class Rows, class AddFields>
  JsonWriter& add_each(const Rows& rows, AddFields add_fields) {
    for (const auto& row : rows) {
      open_map(Layout::one_line);
      add_fields(row);
      close();
    }
    return *this;
  }

 private:
  // A map or a list that is open.
  struct Level {
    bool is_list = false;
    bool one_line = false;
    bool empty = true;
  };

  static std::string_view text_of(std::string_view text) { return text; }
  static std::string_view text_of(const model::Symbol& text) { return text.view(); }
  static bool is_empty(const char* text) { return *text == '\0'; }
  static bool is_empty(RawJson json) { return json.text.empty(); }
  static bool is_empty(std::nullptr_t) { return true; }
  template <class T>
  static bool is_empty(const T& content) {
    if constexpr (requires { content.empty(); }) {
      return content.empty();
    } else {
      return !content;
    }
  }

  JsonWriter& open(bool is_list, Layout layout);
  JsonWriter& integer(std::int64_t number);
  void start_member();
  void start_yaml_member(bool is_first);
  void start_value();
  void append_string(std::string_view text);
  void append_end(std::string& text, Level level, std::size_t depth) const;

  std::string text_;
  Format format_;
  absl::InlinedVector<Level, 8> levels_;
  Sink sink_;
};

}  // namespace stowage::kube
