#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stowage::kube {

// What a list says of itself. The items of a typed list, such as a PodList, state no kind of their own.
struct ListType {
  std::optional<std::string> api_version;
  std::optional<std::string> kind;
};

// One document, or one item of a list, as JSON that is not yet parsed.
struct Piece {
  std::size_t offset = 0;
  std::size_t size = 0;
  std::uint64_t line = 0;
  const ListType* list = nullptr;
  // With sorted keys `kind` follows `items`. Until the stream ends, read `list` only if this is set.
  bool list_is_known = true;
};

// Pieces that one thread parses. The text has kJsonPadding after the last.
struct Batch {
  std::string text;
  std::vector<Piece> pieces;

  std::string_view text_of(const Piece& piece) const { return {text.data() + piece.offset, piece.size}; }
};

// Small enough to stay in a core's cache from reading to decoding.
inline constexpr std::size_t kBatchBytes = std::size_t{256} << 10;

// Follows the top-level fields of each document, to tell which list an item is in.
class ListTracker {
 public:
  // If `enabled` is not set, no list is split.
  explicit ListTracker(bool enabled) : enabled_(enabled) {}

  void begin_document();
  static bool follows(std::string_view key) { return key == "apiVersion" || key == "kind"; }
  void note(std::string_view key, std::string_view value);

  // Whether an array under `items` would be a list to split.
  bool may_open() const { return enabled_ && (!next_.kind || next_.kind->ends_with("List")); }
  void open();
  // The same for a document that is an array, as `jq .items` prints.
  bool may_open_array() const { return enabled_; }
  void open_array();
  // The last list that this document opened, or null.
  const ListType* list() const { return open_; }
  Piece item(std::size_t offset, std::size_t size, std::uint64_t line) const {
    return {offset, size, line, open_, open_was_known_};
  }

 private:
  bool enabled_;
  std::deque<ListType> lists_;
  ListType next_;
  ListType* open_ = nullptr;
  bool open_was_known_ = false;
};

}  // namespace stowage::kube
