#pragma once

#include <yaml.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

#include "kube/input/source.h"

namespace stowage::kube {

// libyaml's events for a stream, with its errors turned into InputErrors that name the likely cause.
class YamlEvents {
 public:
  // The stream is `head`, which starts on `first_line`, and then the rest of `source`.
  YamlEvents(std::string head, Source& source, std::uint64_t first_line);
  ~YamlEvents();
  YamlEvents(const YamlEvents&) = delete;
  YamlEvents& operator=(const YamlEvents&) = delete;

  const yaml_event_t& event() const { return event_; }
  bool at(yaml_event_type_t type) const { return event_.type == type; }
  std::uint64_t line() const { return first_line_ + event_.start_mark.line; }
  void advance();

  std::uint64_t bytes_read() const { return bytes_fed_; }
  // Whether the text on or just before this line has a template's braces.
  bool has_template_near(std::uint64_t line) const;
  [[noreturn]] void fail(std::uint64_t line, std::string_view problem) const;

 private:
  static int feed(void* self, unsigned char* buffer, std::size_t size, std::size_t* count);
  void read_more();
  std::string_view text_near(std::uint64_t line) const;
  void refuse_kubectl_text() const;
  [[noreturn]] void fail_to_parse() const;

  Source& source_;
  std::uint64_t first_line_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::exception_ptr feed_error_;  // It cannot pass through libyaml's C frames.

  std::string raw_;  // Read from the source, and not yet rewritten for libyaml.
  // What libyaml is reading and some text before it, to explain errors with.
  std::string recent_;
  std::uint64_t recent_line_;
  std::size_t fed_ = 0;
  bool source_ended_ = false;
  std::uint64_t bytes_fed_ = 0;
  std::uint64_t bytes_fed_at_event_ = 0;
};

}  // namespace stowage::kube
