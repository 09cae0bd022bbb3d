#include "frontends/cli/output/state_file.h"

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

namespace stowage::cli {

void write_state_file(const std::string& path, std::string_view text) {
  namespace fs = std::filesystem;
  // A pipe, such as the shell's >(gzip), cannot be renamed into place.
  const bool is_file = !fs::exists(path) || fs::is_regular_file(path);
  const fs::path target = is_file ? fs::weakly_canonical(path) : fs::path(path);
  const fs::path draft = is_file ? fs::path(target.string() + ".part" + std::to_string(getpid())) : target;
  std::ofstream file(draft, std::ios::binary);
  if (file && is_file && fs::exists(target)) fs::permissions(draft, fs::status(target).permissions());
  file.write(text.data(), std::ssize(text));
  file.close();
  if (!file) {
    const int cause = errno;
    if (is_file) unlink(draft.c_str());
    throw std::system_error(cause, std::generic_category(), "--save-state " + path);
  }
  if (is_file) fs::rename(draft, target);
}

}  // namespace stowage::cli
