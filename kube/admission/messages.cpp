#include "kube/admission/messages.h"

#include <algorithm>
#include <set>

namespace stowage::kube {

std::string format_amount(const model::Symbol& resource, model::Quantity amount) {
  if (amount.is_zero() || amount.exact_milli() % 1000 != 0) return amount.str();
  std::int64_t units = amount.units();
  std::size_t prefixes = 0;
  for (; units % 1000 == 0; units /= 1000) ++prefixes;
  std::string decimal = std::to_string(units);
  if (prefixes > 0) decimal += "kMGTPE"[prefixes - 1];

  const std::string_view name = resource.view();
  const bool is_bytes = name.ends_with("memory") || name.ends_with("storage") ||
                        name.find("hugepages-") != std::string_view::npos;
  const std::string binary = amount.str();
  return is_bytes && binary.ends_with('i') && binary.size() <= decimal.size() ? binary : decimal;
}

Rejection join_problems(const std::vector<std::string>& problems) {
  if (problems.empty()) return std::nullopt;
  std::set<std::string_view> seen;
  std::string text;
  for (const std::string& problem : problems) {
    if (seen.insert(problem).second) text += (text.empty() ? "" : ", ") + problem;
  }
  return seen.size() == 1 ? text : '[' + text + ']';
}

}  // namespace stowage::kube
