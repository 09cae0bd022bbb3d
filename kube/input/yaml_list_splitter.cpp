#include "kube/input/yaml_list_splitter.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cassert>
#include <optional>
#include <utility>

#include "kube/input/error.h"
#include "kube/input/json_kernels.h"
#include "kube/input/limits.h"

namespace stowage::kube {
namespace {

constexpr std::size_t kNotFound = std::string_view::npos;
// It does not depend on the number of threads, so neither does the order in which faults are found.
constexpr std::size_t kMostChunks = 32;
constexpr std::size_t kMostHeaderBytes = std::size_t{4} << 10;

// The column of the dash, if the text starts with the line of an item.
std::optional<std::size_t> item_indentation(std::string_view text) {
  const std::size_t column = text.find_first_not_of(' ');
  if (column == kNotFound || text.substr(column, 2) != "- ") return std::nullopt;
  return column;
}

// The start of the first line after `from` that cannot belong to the item above it.
std::size_t find_item_end(std::string_view text, std::size_t from, std::size_t indentation) {
  for (std::size_t end = text.find('\n', from); end != kNotFound; end = text.find('\n', end + 1)) {
    const std::string_view margin = text.substr(end + 1, indentation + 1);
    const std::size_t column = margin.find_first_not_of(' ');
    if (column != kNotFound && std::string_view("#\t\r\n").find(margin[column]) == kNotFound) return end + 1;
  }
  return kNotFound;
}

// Adds one item to the batch, if it means the same by itself as in its list.
bool convert_with_libyaml(std::string_view item, std::uint64_t line, Batch& batch) {
  Batch alone;
  try {
    const std::unique_ptr<Source> nothing_more = open_bytes({}, {});
    ListTracker lists(true);
    YamlSplitter splitter(std::string(item), *nothing_more, line, lists);
    // fill() stops early after a large item, and only the next call sees whether the text ends there.
    if (Batch rest; splitter.fill(alone) && (splitter.fill(rest) || !rest.pieces.empty())) return false;
    if (splitter.has_anchors()) return false;
  } catch (const InputError&) {
    return false;
  }
  for (const Piece& piece : alone.pieces) {
    batch.pieces.push_back({.offset = batch.text.size(), .size = piece.size, .line = piece.line});
    batch.text += alone.text_of(piece);
  }
  return true;
}

// Converts items until one is left to the YamlSplitter or the list ends. Lines are counted from 0.
TextExtent convert_items(std::string_view text, std::size_t indentation, Batch& batch) {
  batch.text.clear();
  batch.pieces.clear();
  TextExtent done;
  for (std::string_view rest = text; item_indentation(rest) == indentation; rest = text.substr(done.bytes)) {
    const std::size_t offset = batch.text.size();
    std::optional<TextExtent> item = convert_block_item(rest, batch.text);
    if (item) {
      batch.pieces.push_back({.offset = offset, .size = batch.text.size() - offset, .line = done.lines});
    } else {
      const std::string_view lines = rest.substr(0, find_item_end(rest, 0, indentation));
      if (!convert_with_libyaml(lines, done.lines, batch)) break;
      item = {lines.size(), static_cast<std::uint64_t>(std::ranges::count(lines, '\n'))};
    }
    done.bytes += item->bytes;
    done.lines += item->lines;
  }
  batch.text.append(kJsonPadding, ' ');
  return done;
}

// Without the last item, which may be cut short. The YamlSplitter says so before the object is blamed.
std::size_t size_without_last_item(std::string_view text, std::size_t indentation) {
  std::size_t size = 0;
  for (std::size_t end = 0; (end = find_item_end(text, end, indentation)) != kNotFound;) {
    if (item_indentation(text.substr(end)) == indentation) size = end;
  }
  return size;
}

// The lines from the start of the stream, or from the end of a list's items, up to the next list's first
// item.
struct ListHeader {
  using Field = std::pair<std::string_view, std::string_view>;

  std::vector<Field> before_separator;  // `apiVersion` and `kind`, in order.
  std::optional<std::vector<Field>> after_separator;
  TextExtent extent;
  std::size_t indentation = 0;
};

bool is_simple_word(std::string_view text) {
  const auto is_simple = [](char c) { return absl::ascii_isalnum(c) || c == '.' || c == '/' || c == '-'; };
  return !text.empty() && absl::ascii_isalnum(text[0]) && std::ranges::all_of(text, is_simple);
}

// Such as `  resourceVersion: ""`.
bool is_list_metadata(std::string_view key, std::string_view value) {
  if (value.size() >= 2 && value.starts_with('"') && value.ends_with('"'))
    value = value.substr(1, value.size() - 2);
  if (value.starts_with('/')) value.remove_prefix(1);
  return key.starts_with("  ") && is_simple_word(key.substr(2)) && (value.empty() || is_simple_word(value));
}

// Nothing if the text has anything else than kubectl prints there.
std::optional<ListHeader> read_list_header(std::string_view text) {
  ListHeader header;
  bool in_metadata = false;
  for (std::size_t end = 0; (end = text.find('\n', header.extent.bytes)) != kNotFound;) {
    std::string_view line = text.substr(header.extent.bytes, end - header.extent.bytes);
    if (line.ends_with('\r')) line.remove_suffix(1);
    header.extent = {end + 1, header.extent.lines + 1};
    const std::size_t colon = line.find(": ");
    const std::string_view key = line.substr(0, colon);
    const std::string_view value = colon == kNotFound ? "" : line.substr(colon + 2);
    if (in_metadata && is_list_metadata(key, value)) continue;
    in_metadata = line == "metadata:";

    if (line == "items:") {
      const std::optional<std::size_t> indentation = item_indentation(text.substr(end + 1));
      header.indentation = indentation.value_or(0);
      return indentation ? std::optional(header) : std::nullopt;
    }
    if (ListTracker::follows(key) && is_simple_word(value) && (key != "kind" || value.ends_with("List"))) {
      (header.after_separator ? *header.after_separator : header.before_separator).emplace_back(key, value);
    } else if (line == "---" && !header.after_separator) {
      header.after_separator.emplace();
    } else if (!in_metadata && line != "metadata: {}") {
      break;
    }
  }
  return std::nullopt;
}

// Whether the document that the header's `---` ends is a list that has said so.
bool closes_whole_list(const ListHeader& header, const ListType& list) {
  const auto& fields = header.before_separator;
  return list.kind || std::ranges::find(fields, "kind", &ListHeader::Field::first) != fields.end();
}

}  // namespace

YamlListSplitter::YamlListSplitter(std::string head, Source& source, std::uint64_t first_line,
                                   ListTracker& lists)
    : source_(source), lists_(lists), text_(std::move(head)), line_(first_line) {
  is_in_list_ = lists_.may_open_array() && enter_list();
}

// Returns whether the text is that long.
bool YamlListSplitter::read_until(std::size_t size) {
  if (text_.size() < size && !source_ended_)
    source_ended_ = !append_from(source_, text_, size - text_.size());
  return text_.size() >= size;
}

// Moves to the first item of a list that starts here. Has no effect if none does.
bool YamlListSplitter::enter_list() {
  read_until(position_ + kMostHeaderBytes);
  const auto header = read_list_header(std::string_view(text_).substr(position_, kMostHeaderBytes));
  if (!header) return false;
  if (header->after_separator && !(has_opened_list_ && closes_whole_list(*header, *lists_.list())))
    return false;

  if (!has_opened_list_) lists_.begin_document();
  for (const auto& [key, value] : header->before_separator) lists_.note(key, value);
  if (header->after_separator) {
    lists_.begin_document();
    for (const auto& [key, value] : *header->after_separator) lists_.note(key, value);
  }
  lists_.open();
  has_opened_list_ = true;
  position_ += header->extent.bytes;
  line_ += header->extent.lines;
  indentation_ = header->indentation;
  chunks_wanted_ = 1;  // Chunks past the end of a list are converted in vain, so a short list gets few.
  return true;
}

// The end of an item about one batch further on, or else of the last item before the text ends or grows too
// long.
std::size_t YamlListSplitter::find_chunk_end(std::size_t begin) {
  const std::size_t least = begin + kBatchBytes;
  for (std::size_t beyond = kMostHeaderBytes;; beyond *= 2) {
    const bool has_more = read_until(least + beyond);
    if (const std::size_t end = find_item_end(text_, least, indentation_); end != kNotFound) return end;
    if (!has_more || beyond > kMaxObjectBytes) break;
  }
  return begin + size_without_last_item(std::string_view(text_).substr(begin), indentation_);
}

void YamlListSplitter::convert(const parallel::Workers& workers) {
  assert(is_in_list_ && !has_batch());
  if (position_ > text_.size() / 2) text_.erase(0, std::exchange(position_, 0));
  if (chunks_.size() < chunks_wanted_) chunks_.resize(chunks_wanted_);
  std::size_t count = 0;
  for (std::size_t begin = position_; count < chunks_wanted_; begin = chunks_[count++].end) {
    chunks_[count].begin = begin;
    chunks_[count].end = find_chunk_end(begin);
    if (chunks_[count].end == begin) break;
  }
  workers.for_each_shard(count, 1, [&](std::size_t index, std::size_t /*end*/) {
    Chunk& chunk = chunks_[index];
    const std::string_view items = std::string_view(text_).substr(chunk.begin, chunk.end - chunk.begin);
    chunk.converted = convert_items(items, indentation_, chunk.batch);
  });

  // A chunk counts only if all before it were converted to their ends.
  bool goes_on = count > 0;
  for (taken_ = converted_ = 0; converted_ < count && goes_on; ++converted_) {
    Chunk& chunk = chunks_[converted_];
    for (Piece& piece : chunk.batch.pieces) piece = lists_.item(piece.offset, piece.size, line_ + piece.line);
    position_ += chunk.converted.bytes;
    line_ += chunk.converted.lines;
    goes_on = position_ == chunk.end;
  }
  chunks_wanted_ = std::min(2 * chunks_wanted_, kMostChunks);
  is_in_list_ = goes_on || enter_list();
}

void YamlListSplitter::take_batch(Batch& batch) {
  assert(has_batch());
  std::swap(batch, chunks_[taken_++].batch);  // The caller's buffers serve the next round.
}

std::unique_ptr<YamlSplitter> YamlListSplitter::hand_over() {
  assert(!is_in_list_ && !has_batch());
  if (!has_opened_list_) return std::make_unique<YamlSplitter>(std::move(text_), source_, line_, lists_);
  // Two lines bring libyaml to where it would be after the converted items. A null item counts as absent.
  const std::string lead = "items:\n" + std::string(indentation_, ' ') + "- null\n";
  auto splitter = std::make_unique<YamlSplitter>(lead + text_.substr(position_), source_, line_ - 2, lists_);
  splitter->resume_list();
  return splitter;
}

}  // namespace stowage::kube
