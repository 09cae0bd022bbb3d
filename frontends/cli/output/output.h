#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "kube/input/error.h"

namespace stowage::cli {

enum class Colour : std::uint8_t { none, bold, dim, red, green, yellow };

// Standard output, buffered. Call flush() at the end: what is left at destruction is dropped.
class Output {
 public:
  Output();

  Output& operator<<(std::string_view text) {
    buffer_.append(text);
    if (buffer_.size() >= kBufferBytes) flush();
    return *this;
  }
  Output& operator<<(char character) {
    buffer_.push_back(character);
    return *this;
  }
  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    *this << fmt::format(format, std::forward<Args>(args)...);
  }
  void pad(std::size_t spaces) { buffer_.append(spaces, ' '); }
  // Writes text that came from the input, made printable, in colour if this is a terminal.
  void text(std::string_view text, Colour colour = Colour::none);

  void flush();

 private:
  static constexpr std::size_t kBufferBytes = std::size_t{1} << 16;

  std::string buffer_;
  bool coloured_;
};

// Not buffered. A closed pipe ends the program quietly. Any other failure, such as a full disk, throws.
void write_standard_output(std::string_view text);

using kube::printable;

// These two write a line to standard error.
void print_warning(std::string_view message);
void print_error(std::string_view message);

}  // namespace stowage::cli
