#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace stowage::live {

// A folder whose files go when it does.
class ScratchFolder {
 public:
  ScratchFolder() {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make a folder");
  }
  ~ScratchFolder() {
    for (const std::string& file : files_) std::remove(file.c_str());
    rmdir(path_.c_str());
  }

  const std::string& path() const { return path_; }
  std::string write(const std::string& name, const std::string& text) {
    std::ofstream(files_.emplace_back(path_ + '/' + name)) << text;
    return files_.back();
  }

 private:
  std::string path_ = "/tmp/stowage-test-XXXXXX";
  std::vector<std::string> files_;
};

class ScratchVariable {
 public:
  ScratchVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  ~ScratchVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

// The text of what `work` throws. Empty if it throws nothing.
template <class Work>
std::string error_from(Work work) {
  try {
    work();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return {};
}

inline bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace stowage::live
