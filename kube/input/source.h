#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace stowage::kube {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// A stream of bytes. Everything here throws InputError.
class Source {
 public:
  explicit Source(std::string name) : name_(std::move(name)) {}
  virtual ~Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  // Gives fewer than `size` bytes only at the end, so pieces do not depend on how a pipe delivers them.
  virtual std::size_t read(char* buffer, std::size_t size) = 0;
  const std::string& name() const { return name_; }

 private:
  std::string name_;
};

// Appends up to `size` bytes to `text`. Returns whether more may follow.
inline bool append_from(Source& source, std::string& text, std::size_t size) {
  const std::size_t kept = text.size();
  text.resize(kept + size);
  text.resize(kept + source.read(text.data() + kept, size));
  return text.size() == kept + size;
}

// "-" is standard input.
std::unique_ptr<Source> open_file(const std::string& path);
// `bytes` must outlive the result.
std::unique_ptr<Source> open_bytes(std::string_view bytes, std::string name);

// What several inputs may hold together, once they are decompressed.
struct ByteBudget {
  std::uint64_t limit = 0;
  std::uint64_t used = 0;
};

// Undoes gzip and turns UTF-16 or UTF-32 into UTF-8, all told by content. Drops a byte order mark.
std::unique_ptr<Source> open_text(std::unique_ptr<Source> bytes, ByteBudget& budget);

}  // namespace stowage::kube
