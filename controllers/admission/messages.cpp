#include "controllers/admission/messages.h"

#include <algorithm>
#include <set>

namespace stowage::controllers {

Rejection join_problems(const std::vector<std::string>& problems) {
  if (problems.empty()) return std::nullopt;
  std::set<std::string_view> seen;
  std::string text;
  for (const std::string& problem : problems) {
    if (seen.insert(problem).second) text += (text.empty() ? "" : ", ") + problem;
  }
  return seen.size() == 1 ? text : '[' + text + ']';
}

}  // namespace stowage::controllers
