#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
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

bool has_manifest_extension(std::string name) {
  for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  constexpr std::array<std::string_view, 5> kExtensions = {".json", ".jsonl", ".ndjson", ".yaml", ".yml"};
  return std::any_of(kExtensions.begin(), kExtensions.end(),
                     [&](std::string_view extension) { return name.ends_with(extension); });
}

bool is_folder(const std::string& path, decltype(&stat) look_up) {
  struct stat status {};
  return look_up(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

std::vector<std::string> visible_names(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  if (!listing) fail_to_read(folder);
  std::vector<std::string> names;
  while (const dirent* entry = readdir(listing.get())) {
    // Hidden names are editors' locks, macOS's "._" files and a mounted ConfigMap's second copy.
    if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

void add_folder(const std::string& folder, bool recursive, std::vector<std::string>& files) {
  for (const std::string& name : visible_names(folder)) {
    std::string path = folder.ends_with('/') ? folder : folder + '/';
    path += name;
    if (!is_folder(path, stat)) {
      if (has_manifest_extension(name)) files.push_back(std::move(path));
    } else if (recursive && is_folder(path, lstat)) {  // A link to a folder could make a loop.
      add_folder(path, recursive, files);
    }
  }
}

}  // namespace

std::unique_ptr<Source> open_file(const std::string& path) { return std::make_unique<FileSource>(path); }

std::unique_ptr<Source> open_bytes(std::string_view bytes, std::string name) {
  return std::make_unique<MemorySource>(bytes, std::move(name));
}

std::vector<std::string> list_files(const std::string& path, bool recursive) {
  if (path == "-" || !is_folder(path, stat)) return {path};
  std::vector<std::string> files;
  add_folder(path, recursive, files);
  if (files.empty()) {
    throw InputError({path}, std::string("the folder has no .json, .yaml or .yml file") +
                                 (recursive ? "" : "; -R reads the folders inside it too"));
  }
  return files;
}

}  // namespace stowage::kube
