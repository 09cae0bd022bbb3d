#include "perf/scheduler_perf/fields.h"

#include <algorithm>

#include "kube/input/document.h"

namespace stowage::perf {

void allow_only(kube::Value object, std::initializer_list<std::string_view> keys) {
  for (const auto [key, value] : object.members()) {
    if (std::ranges::find(keys, key) != keys.end()) continue;
    std::string known;
    for (const std::string_view allowed : keys) known.append(known.empty() ? "" : ", ").append(allowed);
    value.fail("unknown field; the fields here are " + known);
  }
}

kube::Value Params::resolve(kube::Value op, const std::string& key) {
  const kube::Value reference = op[key + "Param"];
  if (reference.string().empty()) return op[key];
  if (!reference.string().starts_with('$')) reference.fail("a parameter is written as $name");
  const std::string_view name = reference.string().substr(1);
  const kube::Value value = params_[name];
  if (!value) params_.fail("the parameter " + kube::quote(name) + " is missing");
  used_.emplace(name);
  return value;
}

void Params::fail_if_any_unused() const {
  for (const auto [name, value] : params_.members()) {
    if (!used_.contains(name)) value.fail("no op uses this parameter");
  }
}

TemplateFiles::TemplateFiles(const std::string& configuration_path)
    : folder_(configuration_path.substr(0, configuration_path.rfind('/') + 1)) {}

TemplateFiles::File TemplateFiles::read(kube::Value path) const {
  const std::string written(path.string());
  if (written.empty() || written == "-") path.fail("must name a file");
  File file{.path = written.starts_with('/') ? written : folder_ + written};
  try {
    file.text = kube::read_file(file.path);
  } catch (const kube::InputError& error) {
    path.fail(error.what());
  }
  return file;
}

TemplateRef TemplateFiles::load(kube::Value path, ObjectTemplate::Syntax syntax) {
  TemplateRef& loaded = loaded_[{std::string(path.string()), syntax}];
  if (!loaded) {
    File file = read(path);
    loaded = std::make_shared<const ObjectTemplate>(std::move(file.text), std::move(file.path), syntax);
  }
  return loaded;
}

}  // namespace stowage::perf
