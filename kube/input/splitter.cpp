#include "kube/input/splitter.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "kube/input/causes.h"
#include "kube/input/json_kernels.h"
#include "kube/input/limits.h"
#include "kube/input/yaml_list_splitter.h"
#include "kube/input/yaml_splitter.h"

namespace stowage::kube {
namespace {

constexpr int kNoText = -1;
// Most files are small, and clearing a whole batch for each would cost more than reading it.
constexpr std::size_t kFirstReadBytes = std::size_t{16} << 10;

// Without --output-directory, `kubectl cluster-info dump` prints each container's log between its lists.
constexpr std::string_view kLogStart = "==== START logs for ";
constexpr std::string_view kLogEnd = "==== END logs for ";
constexpr std::string_view kDumpEnd = "Cluster info dumped to ";

bool is_json_space(int c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

}  // namespace

Splitter::Splitter(Source& text, Lists lists) : source_(text), lists_(lists == Lists::split) {}
Splitter::~Splitter() = default;

bool Splitter::next(Batch& batch) {
  batch.pieces.clear();
  if (place_ < Place::yaml && !batch.text.empty()) swap_window(batch);
  while (place_ < Place::yaml && batch.pieces.empty()) {
    fill_window();
    for (out_of_text_ = false; !out_of_text_ && place_ < Place::yaml;) step(batch);
    if (out_of_text_ && source_ended_) {
      if (place_ != Place::between_documents) {
        if (place_ == Place::in_log)
          fail(taken_.line, std::string(cause::kCutShort) + ": it ends inside a log");
        const auto line_breaks = std::count(&window_[taken_.at], &window_[filled_], '\n');
        fail(taken_.line + line_breaks, std::string(cause::kCutShort) + ": it ends inside a list");
      }
      // The rest goes to the YAML parser, which names the line where an unfinished document goes wrong,
      // and accepts a last line without a line break.
      place_ = taken_.at == filled_ ? Place::end : Place::yaml;
    }
  }
  if (!batch.pieces.empty()) {
    swap_window(batch);
    return true;
  }
  return place_ != Place::end && next_from_yaml(batch);
}

bool Splitter::next_from_yaml(Batch& batch) {
  if (!yaml_ && !yaml_lists_) {
    yaml_lists_ = std::make_unique<YamlListSplitter>(window_.substr(taken_.at, filled_ - taken_.at), source_,
                                                     taken_.line, lists_);
  }
  if (yaml_lists_) {
    while (yaml_lists_->has_batch()) {
      yaml_lists_->take_batch(batch);
      if (!batch.pieces.empty()) return true;
    }
    if (yaml_lists_->is_in_list()) return false;
    yaml_ = std::exchange(yaml_lists_, nullptr)->hand_over();
  }
  if (!yaml_->fill(batch)) place_ = Place::end;
  return !batch.pieces.empty();
}

bool Splitter::is_drained() const {
  return place_ == Place::end || (yaml_lists_ && yaml_lists_->is_in_list() && !yaml_lists_->has_batch());
}

bool Splitter::convert_more(const parallel::Workers& workers) {
  if (!yaml_lists_) return false;
  yaml_lists_->convert(workers);
  return true;
}

void Splitter::fill_window() {
  filled_ -= taken_.at;
  std::memmove(window_.data(), window_.data() + taken_.at, filled_);
  taken_.at = 0;
  if (filled_ > kMaxObjectBytes + kJsonPadding) fail(taken_.line, std::string(cause::kTooLarge));
  // A step that runs out of text is repeated from its start. Doubling the text each time keeps that linear.
  const std::size_t wanted = std::clamp(2 * filled_, kBatchBytes, kMaxObjectBytes + kBatchBytes);
  for (const std::size_t size : {window_.empty() ? kFirstReadBytes : wanted, wanted}) {
    if (source_ended_ || size <= filled_) continue;
    if (window_.size() < size + kJsonPadding) window_.resize(size + kJsonPadding);
    filled_ += source_.read(window_.data() + filled_, size - filled_);
    source_ended_ = filled_ < size;
  }
}

// Text is cut in the caller's own buffer, which is in its core's cache. Only the remainder is copied.
void Splitter::swap_window(Batch& batch) {
  window_.swap(batch.text);
  filled_ -= taken_.at;
  if (window_.size() < filled_ + kJsonPadding) window_.resize(filled_ + kJsonPadding);
  std::memcpy(window_.data(), batch.text.data() + taken_.at, filled_);
  taken_.at = 0;
}

void Splitter::step(Batch& batch) {
  cursor_ = taken_;
  if (place_ == Place::between_documents) return step_between_documents(batch);
  if (place_ == Place::in_log) return step_in_log();
  const int first = skip_space();
  taken_ = cursor_;
  if (first == kNoText) return;
  if (place_ == Place::after_items) return step_after_items();
  step_in_items(batch);
}

void Splitter::move_to(Place place) {
  if (out_of_text_) return;
  place_ = place;
  if (place != Place::yaml) taken_ = cursor_;
}

void Splitter::step_between_documents(Batch& batch) {
  int first = skip_space();
  // Whole blank lines are consumed. The spaces that start this line are not, as YAML needs them.
  const std::string_view blank(window_.data() + taken_.at, cursor_.at - taken_.at);
  const std::size_t line_start = blank.rfind('\n') + 1;
  const bool only_space = (first == kNoText && source_ended_) || blank.size() - line_start > kFirstReadBytes;
  taken_ = {taken_.at + (only_space ? blank.size() : line_start), cursor_.line};

  if (first == '{') return step_into_document(batch);
  if (first == '[' && lists_.may_open_array()) {
    take('[');
    first = skip_space();
    const Cursor item = cursor_;
    if (first != ']' && !(take('{') && skip_space() == '"')) return move_to(Place::yaml);
    if (out_of_text_) return;
    cursor_ = item;
    in_bare_array_ = true;
    lists_.open_array();
    return move_to(Place::before_item);
  }
  if (take(kByteOrderMark)) return move_to(Place::between_documents);
  if (take(kLogStart)) return move_to(Place::in_log);
  // Comments and `---` may stand between JSON documents too.
  if (take("---") && !is_json_space(peek()) && peek() != '#') return move_to(Place::yaml);
  while (peek() == ' ') ++cursor_.at;
  if (peek() == '#' || take(kDumpEnd)) {
    while (peek() != '\n' && peek() != '\r' && !out_of_text_) ++cursor_.at;
  }
  move_to(peek() == '\n' || peek() == '\r' ? Place::between_documents : Place::yaml);
}

void Splitter::step_into_document(Batch& batch) {
  const Cursor start = cursor_;
  lists_.begin_document();
  take('{');
  while (skip_space() != '}') {
    std::string_view key;
    if (!take_key(key)) return move_to(Place::yaml);
    if (key == "items" && lists_.may_open() && take('[')) {
      in_bare_array_ = false;
      lists_.open();
      return move_to(Place::before_item);
    }
    if (!take_value_of(key) || !(skip_space() == '}' || take(','))) return move_to(Place::yaml);
  }
  take('}');
  if (cursor_.at - start.at > kMaxObjectBytes) fail(start.line, std::string(cause::kTooLarge));
  batch.pieces.push_back({.offset = start.at, .size = cursor_.at - start.at, .line = start.line});
  move_to(Place::between_documents);
}

void Splitter::step_in_items(Batch& batch) {
  if (take(']')) return move_to(in_bare_array_ ? Place::between_documents : Place::after_items);
  if (place_ == Place::after_item) {
    if (!take(',')) fail(cursor_.line, "this is not valid JSON: a ',' or ']' must follow a list's item");
    return move_to(Place::before_item);
  }
  const Cursor start = cursor_;
  if (peek() != '{') {
    if (!take("null") && !out_of_text_) fail(start.line, "a list's item must be a Kubernetes object");
    return move_to(Place::after_item);
  }
  if (!take_container()) {
    if (out_of_text_) return;
    fail(cursor_.line, "this is not valid JSON: a string is not closed at the end of the line");
  }
  if (cursor_.at - start.at > kMaxObjectBytes) fail(start.line, std::string(cause::kTooLarge));
  batch.pieces.push_back(lists_.item(start.at, cursor_.at - start.at, start.line));
  move_to(Place::after_item);
}

void Splitter::step_after_items() {
  if (take('}')) return move_to(Place::between_documents);
  std::string_view key;
  if (take(',')) {
    if (skip_space() == '}') return move_to(Place::after_items);
    if (take_key(key)) {
      if (key == "items" && take('[')) {
        lists_.open();
        return move_to(Place::before_item);
      }
      if (take_value_of(key)) return move_to(Place::after_items);
    }
  }
  if (!out_of_text_)
    fail(cursor_.line, "this is not valid JSON: another field or '}' must follow a list's items");
}

// Takes one line. A log need not end with a line break, so its end mark can follow other text.
void Splitter::step_in_log() {
  const std::string_view rest(window_.data() + cursor_.at, filled_ - cursor_.at);
  const std::size_t line_break = rest.find('\n');
  out_of_text_ = line_break == std::string_view::npos;
  cursor_ = {cursor_.at + line_break + 1, cursor_.line + 1};
  const bool ends_log = rest.substr(0, line_break).find(kLogEnd) != std::string_view::npos;
  move_to(ends_log ? Place::between_documents : Place::in_log);
}

int Splitter::peek() {
  if (cursor_.at < filled_) return static_cast<unsigned char>(window_[cursor_.at]);
  out_of_text_ = true;
  return kNoText;
}

bool Splitter::take(char wanted) {
  if (peek() != static_cast<unsigned char>(wanted)) return false;
  ++cursor_.at;
  return true;
}

bool Splitter::take(std::string_view wanted) {
  const Cursor start = cursor_;
  if (std::all_of(wanted.begin(), wanted.end(), [&](char c) { return take(c); })) return true;
  cursor_ = start;
  return false;
}

int Splitter::skip_space() {
  const char* text = window_.data();
  Cursor cursor = cursor_;
  for (; cursor.at < filled_ && is_json_space(text[cursor.at]); ++cursor.at) {
    cursor.line += text[cursor.at] == '\n' ? 1 : 0;
  }
  cursor_ = cursor;
  return peek();
}

bool Splitter::take_string(std::string_view& text) {
  if (!take('"')) return false;
  const std::size_t start = cursor_.at;
  for (int c = peek(); c != '"'; c = peek()) {
    if (c == kNoText || c == '\n') return false;
    cursor_.at += c == '\\' ? 2 : 1;
  }
  text = {window_.data() + start, cursor_.at++ - start};
  return true;
}

bool Splitter::take_container() {
  const JsonExtent extent = measure_container(window_.data() + cursor_.at, filled_ - cursor_.at);
  cursor_.at += extent.size;
  cursor_.line += extent.line_breaks;
  if (extent.end == JsonExtent::End::too_deep) fail(cursor_.line, std::string(cause::kTooDeep));
  if (extent.end == JsonExtent::End::out_of_text) out_of_text_ = true;
  return extent.end == JsonExtent::End::closed;
}

bool Splitter::take_key(std::string_view& key) {
  return take_string(key) && skip_space() == ':' && take(':') && skip_space() != kNoText;
}

bool Splitter::take_value_of(std::string_view key) {
  if (peek() == '{' || peek() == '[') return take_container();
  if (peek() == '"') {
    std::string_view text;
    if (!take_string(text)) return false;
    if (ListTracker::follows(key)) lists_.note(key, text);
    return true;
  }
  if (take("null") || take("true") || take("false")) return !out_of_text_;
  const std::size_t start = cursor_.at;
  while (std::string_view("+-.0123456789Ee").find(static_cast<char>(peek())) != std::string_view::npos) {
    ++cursor_.at;
  }
  return cursor_.at > start && !out_of_text_;
}

void Splitter::fail(std::uint64_t line, std::string problem) const {
  throw InputError({source_.name(), line}, std::move(problem));
}

}  // namespace stowage::kube
