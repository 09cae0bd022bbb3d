#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "kube/input/error.h"
#include "kube/input/source.h"

namespace stowage::kube {
namespace {

[[noreturn]] void fail_to_read(const std::string& path) {
  const std::string reason = std::generic_category().message(errno);
  throw InputError({path}, "cannot be read: " + reason);
}

class FileSource final : public Source {
 public:
  explicit FileSource(const std::string& path)
      : Source(path == "-" ? "standard input" : path),
        descriptor_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail_to_read(name());
  }
  ~FileSource() override { close(descriptor_); }

  std::size_t read(char* buffer, std::size_t size) override {
    std::size_t filled = 0;
    while (filled < size && !ended_) {
      const ssize_t count = ::read(descriptor_, buffer + filled, size - filled);
      if (count >= 0) {
        filled += static_cast<std::size_t>(count);
        ended_ = count == 0;
      } else if (errno == EAGAIN) {  // The parent left standard input non-blocking.
        pollfd wanted{.fd = descriptor_, .events = POLLIN};
        poll(&wanted, 1, -1);
      } else if (errno != EINTR) {
        fail_to_read(name());
      }
    }
    return filled;
  }

 private:
  int descriptor_;
  bool ended_ = false;  // A terminal reports its end only once.
};

class MemorySource final : public Source {
 public:
  MemorySource(std::string_view bytes, std::string name) : Source(std::move(name)), rest_(bytes) {}

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t count = rest_.copy(buffer, size);
    rest_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view rest_;
};

}  // namespace

std::unique_ptr<Source> open_file(const std::string& path) { return std::make_unique<FileSource>(path); }

std::unique_ptr<Source> open_bytes(std::string_view bytes, std::string name) {
  return std::make_unique<MemorySource>(bytes, std::move(name));
}

}  // namespace stowage::kube
