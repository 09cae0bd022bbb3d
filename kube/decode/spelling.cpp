#include "kube/decode/spelling.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "kube/input/error.h"

namespace stowage::kube {
namespace {

std::string fold_spelling(std::string_view word) {
  std::string folded;
  for (const char c : word) {
    if (c != '_' && c != '-') folded += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return folded;
}

// The edit distance: how many letters are added, dropped or changed, or swapped with a neighbour.
std::size_t count_slips(std::string_view a, std::string_view b) {
  std::vector<std::size_t> before_last(b.size() + 1);
  std::vector<std::size_t> last(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    before_last.swap(last);
    last.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before_last[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string_view likely_spelling(std::string_view word, std::span<const std::string_view> names) {
  constexpr std::size_t kLongestName = 64;
  constexpr std::size_t kShortestStem = 8;
  if (word.size() > kLongestName) return {};
  const std::string folded = fold_spelling(word);
  const std::size_t allowed = std::clamp<std::size_t>(folded.size() / 4, 1, 4);
  std::size_t fewest = allowed + 1;
  std::string_view best;
  for (const std::string_view name : names) {
    const std::string candidate = fold_spelling(name);
    std::size_t slips = count_slips(folded, candidate);
    // A prefix counts too, as people leave the end off `requiredDuringSchedulingIgnoredDuringExecution`.
    if (folded.size() >= kShortestStem && candidate.starts_with(folded)) slips = std::min(slips, allowed);
    if (slips < fewest && !name.empty()) {
      fewest = slips;
      best = name;
    }
  }
  return best;
}

std::string spelling_hint(std::string_view word, std::span<const std::string_view> names) {
  const std::string_view likely = likely_spelling(word, names);
  return likely.empty() ? "" : "; did you mean " + quote(likely) + "?";
}

}  // namespace stowage::kube
