#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>
#include <vector>

#include "frontends/cli/output/output.h"

namespace stowage::cli {

// Streams one JSON or YAML document to standard output, so that a million rows are never held as text.
class DocumentWriter {
 public:
  enum class Syntax : std::uint8_t { json, yaml };
  // In JSON, whether a map or list gives each member a line. All inside a one-line value is on that line.
  enum class Layout : std::uint8_t { lines, one_line };

  // Opens the document's outermost map. finish() closes it.
  explicit DocumentWriter(Syntax syntax, Layout layout = Layout::lines);
  void finish();

  // In a map, each value follows a key.
  DocumentWriter& key(std::string_view name);
  void open_map(Layout layout = Layout::lines) { open(false, layout); }
  void open_list(Layout layout = Layout::lines) { open(true, layout); }
  void close();

  void value(std::string_view text);
  template <std::integral Number>
  void value(Number number) {
    if constexpr (std::same_as<Number, bool>) {
      literal(number ? "true" : "false");
    } else {
      integer(static_cast<std::int64_t>(number));
    }
  }
  void value(double number);
  void null() { literal("null"); }

  template <class T>
  void field(std::string_view name, const T& content) {
    key(name).value(content);
  }
  void field_unless_empty(std::string_view name, std::string_view text) {
    if (!text.empty()) field(name, text);
  }
  template <class Range>
  void list(std::string_view name, const Range& values) {
    key(name).open_list(Layout::one_line);
    for (const auto& each : values) value(each);
    close();
  }

 private:
  struct Level {
    bool is_list = false;
    bool one_line = false;
    bool empty = true;
  };

  void open(bool is_list, Layout layout);
  void start_member();
  void start_value();
  void literal(std::string_view text);
  void integer(std::int64_t number);
  void string(std::string_view text);

  Output out_;
  bool yaml_;
  std::vector<Level> levels_;
};

}  // namespace stowage::cli
