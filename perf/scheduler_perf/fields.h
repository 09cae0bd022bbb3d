#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "kube/input/value.h"
#include "perf/scheduler_perf/workload.h"

// The pieces that reading a test case and reading an op share. All throw kube::InputError.
namespace stowage::perf {

void allow_only(kube::Value object, std::initializer_list<std::string_view> keys);

// The `params` of one workload.
class Params {
 public:
  explicit Params(kube::Value params) : params_(params) {}

  // `op[key]`, unless `op[key + "Param"]` names a parameter to take its place.
  kube::Value resolve(kube::Value op, const std::string& key);
  void fail_if_any_unused() const;

 private:
  kube::Value params_;
  std::set<std::string, std::less<>> used_;
};

// The files that one configuration names, each read once.
class TemplateFiles {
 public:
  explicit TemplateFiles(const std::string& configuration_path);

  struct File {
    std::string path;
    std::string text;
  };
  // `path` starts from the configuration's folder.
  File read(kube::Value path) const;
  TemplateRef load(kube::Value path, ObjectTemplate::Syntax syntax);

 private:
  std::string folder_;
  std::map<std::pair<std::string, ObjectTemplate::Syntax>, TemplateRef> loaded_;
};

}  // namespace stowage::perf
