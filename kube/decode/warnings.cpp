#include "kube/decode/warnings.h"

#include <algorithm>

namespace stowage::kube {
namespace {

// Nobody reads more warnings than this, and input made of nothing but mistakes must not take quadratic time.
constexpr std::size_t kMostWarnings = 100;

}  // namespace

bool Warnings::wants(std::string_view cause) const {
  return warnings_.size() <= kMostWarnings &&
         std::none_of(warnings_.begin(), warnings_.end(),
                      [&](const Warning& warning) { return warning.cause == cause; });
}

void Warnings::add(std::string cause, std::string text) {
  if (wants(cause)) warnings_.push_back({std::move(cause), std::move(text)});
}

void Warnings::merge(Warnings other) {
  for (Warning& warning : other.warnings_) add(std::move(warning.cause), std::move(warning.text));
}

std::vector<std::string> Warnings::texts() const {
  std::vector<std::string> texts;
  texts.reserve(warnings_.size());
  for (const Warning& warning : warnings_) texts.push_back(warning.text);
  if (texts.size() > kMostWarnings) texts.back() = "further warnings are left out";
  return texts;
}

}  // namespace stowage::kube
