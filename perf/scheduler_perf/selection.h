#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace stowage::perf {

// Which workloads to run.
class Selection {
 public:
  // `labels` is a comma list, in which `x` or `+x` requires a label and `-x` forbids it. `pattern` is an
  // extended regular expression. Throws std::invalid_argument.
  Selection(std::string_view labels, const std::string& pattern);

  bool accepts_labels(const std::vector<std::string>& labels) const;
  // The pattern is searched for in the whole name or, as `go test -run` does, part by part between slashes.
  bool accepts_name(const std::string& name) const;

 private:
  class Pattern;
  std::vector<std::string> required_;
  std::vector<std::string> forbidden_;
  std::shared_ptr<const Pattern> whole_;
  std::vector<std::shared_ptr<const Pattern>> parts_;
};

}  // namespace stowage::perf
