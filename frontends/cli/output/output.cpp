#include "frontends/cli/output/output.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>

namespace stowage::cli {
namespace {

constexpr std::array<std::string_view, 6> kColourCodes = {"",         "\x1b[1m",  "\x1b[2m",
                                                          "\x1b[31m", "\x1b[32m", "\x1b[33m"};
constexpr std::string_view kColourReset = "\x1b[0m";

bool shows_colour(int descriptor) {
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor) != 0 && (no_colour == nullptr || *no_colour == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char character) { return character >= ' ' && character <= '~'; });
}

void print_notice(std::string_view label, Colour colour, std::string_view message) {
  std::string text(label);
  if (shows_colour(STDERR_FILENO)) {
    text = fmt::format("{}{}{}", kColourCodes[static_cast<std::size_t>(colour)], label, kColourReset);
  }
  // A later line is indented, so that it cannot pass for a notice of its own.
  for (std::string_view lead = " ";; lead = "\n  ") {
    const std::size_t end = message.find('\n');
    text.append(lead).append(printable(message.substr(0, end)));
    if (end == std::string_view::npos) break;
    message.remove_prefix(end + 1);
  }
  text += '\n';
  std::fputs(text.c_str(), stderr);
}

}  // namespace

Output::Output() : coloured_(shows_colour(STDOUT_FILENO)) { buffer_.reserve(2 * kBufferBytes); }

void Output::text(std::string_view text, Colour colour) {
  const bool paint = coloured_ && colour != Colour::none;
  if (paint) *this << kColourCodes[static_cast<std::size_t>(colour)];
  if (is_plain_ascii(text)) {
    *this << text;
  } else {
    *this << printable(text);
  }
  if (paint) *this << kColourReset;
}

void Output::flush() {
  write_standard_output(buffer_);
  buffer_.clear();
}

void write_standard_output(std::string_view text) {
  for (std::string_view left = text; !left.empty();) {
    const ssize_t written = write(STDOUT_FILENO, left.data(), left.size());
    if (written >= 0) {
      left.remove_prefix(written);
    } else if (errno == EPIPE) {
      std::signal(SIGPIPE, SIG_DFL);
      std::raise(SIGPIPE);
      std::_Exit(128 + SIGPIPE);  // The signal is blocked.
    } else if (errno == EAGAIN) {
      pollfd writable = {.fd = STDOUT_FILENO, .events = POLLOUT};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    }
  }
}

void print_warning(std::string_view message) { print_notice("warning:", Colour::yellow, message); }

void print_error(std::string_view message) { print_notice("error:", Colour::red, message); }

}  // namespace stowage::cli
