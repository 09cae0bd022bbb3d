#include "kube/input/yaml_events.h"

#include <fmt/core.h>

#include <algorithm>
#include <new>

#include "kube/input/causes.h"
#include "kube/input/error.h"
#include "kube/input/limits.h"
#include "kube/input/yaml_dialect.h"

namespace stowage::kube {
namespace {

constexpr std::size_t kYamlChunkBytes = std::size_t{32} << 10;

std::uint64_t count_line_breaks(std::string_view text) {
  return static_cast<std::uint64_t>(std::count(text.begin(), text.end(), '\n'));
}

// Lines `first` to `last` of a text that starts on line `start`, as far as it has them.
std::string_view lines_between(std::string_view text, std::uint64_t start, std::uint64_t first,
                               std::uint64_t last) {
  std::size_t begin = 0;
  std::size_t end = 0;
  for (std::uint64_t line = start; line <= last && end < text.size(); ++line) {
    end = std::min(text.find('\n', end), text.size() - 1) + 1;
    if (line < first) begin = end;
  }
  return text.substr(begin, end - begin);
}

// What copying from a web page or an editor's habits may have left near an error.
std::string syntax_hint(std::string_view near) {
  const std::string text = '\n' + std::string(near);
  const auto has = [&](std::string_view mark) { return text.find(mark) != std::string::npos; };
  if (has("\n```")) return "; remove the Markdown fence";
  if (has("\n//") || has(" // ")) return "; a comment starts with #, not //";
  if (has("\xc2\xa0")) return "; there is a no-break space where a space belongs";
  return (has("\n\t") || has(" \t")) && !has("\":") ? "; indent with spaces, not tabs" : "";
}

}  // namespace

YamlEvents::YamlEvents(std::string head, Source& source, std::uint64_t first_line)
    : source_(source), first_line_(first_line), raw_(std::move(head)), recent_line_(first_line) {
  refuse_kubectl_text();
  if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
  yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
  yaml_parser_set_input(&parser_, feed, this);
}

YamlEvents::~YamlEvents() {
  yaml_event_delete(&event_);
  yaml_parser_delete(&parser_);
}

void YamlEvents::advance() {
  yaml_event_delete(&event_);
  if (yaml_parser_parse(&parser_, &event_) == 0) fail_to_parse();
  bytes_fed_at_event_ = bytes_fed_;
}

int YamlEvents::feed(void* self, unsigned char* buffer, std::size_t size, std::size_t* count) {
  YamlEvents& events = *static_cast<YamlEvents*>(self);
  try {
    // libyaml holds a whole scalar before it reports it.
    if (events.bytes_fed_ - events.bytes_fed_at_event_ > kMaxObjectBytes + 2 * kYamlChunkBytes) {
      events.fail(events.first_line_ + events.parser_.mark.line, cause::kTooLarge);
    }
    while (events.fed_ == events.recent_.size() && !events.source_ended_) events.read_more();
  } catch (...) {
    events.feed_error_ = std::current_exception();
    return 0;
  }
  *count = events.recent_.copy(reinterpret_cast<char*>(buffer), size, events.fed_);
  events.fed_ += *count;
  events.bytes_fed_ += *count;
  return 1;
}

void YamlEvents::read_more() {
  const std::size_t forgotten = fed_ - std::min(fed_, kYamlChunkBytes);
  recent_line_ += count_line_breaks(std::string_view(recent_).substr(0, forgotten));
  recent_.erase(0, forgotten);
  fed_ -= forgotten;

  source_ended_ = !append_from(source_, raw_, kYamlChunkBytes);
  const std::size_t size = source_ended_ ? raw_.size() : rewritable_size(raw_);
  recent_ += rewrite_for_libyaml(std::string_view(raw_).substr(0, size));
  raw_.erase(0, size);
}

void YamlEvents::refuse_kubectl_text() const {
  const std::string_view line = std::string_view(raw_).substr(0, raw_.find_first_of("\r\n"));
  const auto is_heading = [](char c) { return c != ':' && (c < 'a' || c > 'z'); };
  if (line.starts_with("NAME") && std::all_of(line.begin(), line.end(), is_heading)) {
    fail(first_line_, cause::kTable);
  }
  if (line.starts_with("Name:  ")) {
    fail(first_line_, "this is the output of `kubectl describe`; run `kubectl get` with -o json");
  }
  constexpr std::size_t kTarMagicOffset = 257;
  if (raw_.find(std::string_view("ustar\0", 6), kTarMagicOffset) == kTarMagicOffset ||
      raw_.find(std::string_view("ustar  \0", 8), kTarMagicOffset) == kTarMagicOffset) {
    fail(0, "this is a tar archive; unpack it or, if it is a Helm chart, pipe it through `helm template`");
  }
}

std::string_view YamlEvents::text_near(std::uint64_t line) const {
  constexpr std::uint64_t kLinesBefore = 2;
  return lines_between(recent_, recent_line_, line - std::min(line, kLinesBefore), line);
}

bool YamlEvents::has_template_near(std::uint64_t line) const {
  return text_near(line).find("{{") != std::string_view::npos;
}

void YamlEvents::fail(std::uint64_t line, std::string_view problem) const {
  throw InputError({source_.name(), line}, std::string(problem));
}

void YamlEvents::fail_to_parse() const {
  if (feed_error_) std::rethrow_exception(feed_error_);
  if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
  const std::string_view text = recent_;
  if (parser_.error == YAML_READER_ERROR) {
    const std::uint64_t behind = std::min<std::uint64_t>(bytes_fed_ - parser_.problem_offset, fed_);
    fail(recent_line_ + count_line_breaks(text.substr(0, fed_ - behind)),
         fmt::format("this is not JSON or YAML text: {}", parser_.problem));
  }
  const std::uint64_t line = first_line_ + parser_.problem_mark.line;
  if (has_template_near(line)) fail(line, cause::kHelmTemplate);

  std::string problem = parser_.problem;
  if (parser_.context != nullptr) {
    problem += fmt::format(" {} from line {}", parser_.context, first_line_ + parser_.context_mark.line);
  }
  const std::uint64_t last_line = recent_line_ + count_line_breaks(text);
  const bool ran_out = parser_.eof != 0 && parser_.unread <= 1;
  if (ran_out && line >= last_line) {
    fail(text.ends_with('\n') ? last_line - 1 : last_line,
         fmt::format("{}, or something is left open: {}", cause::kCutShort, problem));
  }
  fail(line, "this is not valid JSON or YAML: " + problem + syntax_hint(text_near(line)));
}

}  // namespace stowage::kube
